import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { getGuardStatus, installGuard, removeGuard, updateGuard } from '../../app/guard';
import { describeGuardInstallation, describeGuardRemoval, describeGuardStatus } from '../../core/guard/plugin';
import { addDisposable, addListener } from '../disposables';
import type { Explorer } from '../explorer';
import { registerCommand, showNotification } from '../ui/commands';
import { onDidChangeWorkspace } from '../workspace/host';
import { coalesceCalls } from '../workspace/scheduling';

const UPDATE_DELAY_MS = 5000;

export function registerGuard({ store: { host }, context }: Explorer): void {
  const distDirectory = context.asAbsolutePath('dist');
  // A failed update is not reported, because the installed version keeps working.
  const scheduleUpdate = coalesceCalls(() => updateGuard(host, distDirectory).catch(() => undefined), UPDATE_DELAY_MS);
  scheduleUpdate();
  addDisposable(scheduleUpdate);
  addListener(onDidChangeWorkspace, scheduleUpdate);
  registerCommand('guard', async () => {
    const status = await getGuardStatus(host);
    if (status.state === 'not-installed') {
      if (await confirmAction(t('Install the guard in Claude Code?'), t('Install')))
        showNotification(describeGuardInstallation(await installGuard(host, distDirectory)));
    } else if (await confirmAction(describeGuardStatus(status), t('Remove'))) {
      showNotification(describeGuardRemoval(removeGuard(host)));
    }
  });
}

async function confirmAction(message: string, action: string): Promise<boolean> {
  const detail = t(
    'The guard is a Claude Code plugin that needs no editor. At the start of a session it makes room in an index that is cut off. It records each change to the memory, and tells Claude when a write loses text. It makes no request of its own.',
  );
  return (await vscode.window.showInformationMessage(message, { modal: true, detail }, action)) === action;
}
