import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { createFitPlanner } from '../../app/fix';
import { formatUsage } from '../../core/format';
import { NEAR_LIMIT } from '../../core/limits';
import { INDEX } from '../../core/model/paths';
import type { Explorer } from '../explorer';
import { registerDirectoryCommand } from '../ui/choose';
import { showNotification } from '../ui/commands';

export function registerMakeItFit({ store, preview }: Explorer): void {
  registerDirectoryCommand(store, 'makeItFit', async (directory) => {
    const { memory } = directory;
    const planner = createFitPlanner(directory.target, { startsEarly: true });
    // From `NEAR_LIMIT` up, the preview is shown even if it has no steps.
    const proposal = memory.budget.usage < NEAR_LIMIT ? await planner(memory, {}) : undefined;
    if (proposal && !proposal.steps?.length) {
      const status = memory.hasIndex
        ? t('There is nothing to repair or move ({0}).', formatUsage(memory.budget))
        : t('No MEMORY.md yet.');
      return showNotification([status, ...proposal.messages].join(' '));
    }
    if (await preview.show({ title: t('Make It Fit'), directory, planner, showsBudget: true }))
      await vscode.window.showTextDocument(directory.getUri(INDEX));
  });
}
