import { t } from '@vscode/l10n';
import { applyChange, type Planner } from '../../app/apply-change';
import { createArchivePlanner, createPinPlanner, requireTopic } from '../../app/named-topics';
import { createPromotePlanner, resolvePromoteProject } from '../../app/promote';
import { resolveNamedTarget } from '../../app/target';
import { bringIn } from '../../app/transfer';
import { UserError } from '../../core/errors';
import type { DestinationKind } from '../../core/planners/promote/destination';
import { buildChangeReport, changeEachTarget } from '../change-report';
import type { CommandContext } from '../report';
import { forEachTarget, splitNamesAndDirectory } from '../targets';

export function runPin(context: CommandContext): Promise<number> {
  return changeNamedTopics(context, (names) => createPinPlanner('pin', names));
}

export function runUnpin(context: CommandContext): Promise<number> {
  return changeNamedTopics(context, (names) => createPinPlanner('unpin', names));
}

export function runArchive(context: CommandContext): Promise<number> {
  return changeNamedTopics(context, createArchivePlanner);
}

function changeNamedTopics(context: CommandContext, createPlanner: (names: string[]) => Planner): Promise<number> {
  const { names, directories } = splitNamesAndDirectory(context);
  return changeEachTarget({ ...context, directories }, () => createPlanner(names));
}

export function runPromote(context: CommandContext & { to: DestinationKind; yes?: boolean }): Promise<number> {
  const { to, yes, dryRun } = context;
  const { names, directories } = splitNamesAndDirectory(context);
  return changeEachTarget({ ...context, directories }, ({ host, location }) => {
    const planner = createPromotePlanner(host, {
      project: resolvePromoteProject(host, location.project ?? context.cwd),
      selectSources: (memory) =>
        [...new Set(names.map((name) => requireTopic(memory, name)))].map((note) => ({ note })),
      destination: { kind: to },
      trusted: true,
    });
    return async (memory, exclusions) => {
      const proposal = await planner(memory, exclusions);
      if (proposal.warnings.length === 0 || yes || dryRun) return proposal;
      const advice = t('Nothing was changed. Pass --yes to accept these warnings.');
      throw new UserError('confirmation-required', [...proposal.warnings, advice].join('\n'));
    };
  });
}

/** Without `--into`, the operands are `FROM [FOLDER]`. */
export function runBringIn(context: CommandContext & { into?: string }): Promise<number> {
  const { host, cwd, operands, into, dryRun } = context;
  if (into === undefined && operands.length > 2) {
    const message = t(
      'Received {0} operands. To merge several folders, name the destination with --into.',
      operands.length,
    );
    throw new UserError('invalid-argument', message);
  }
  const sourcePaths = into === undefined ? operands.slice(0, 1) : [...new Set(operands)];
  const directories = into === undefined ? operands.slice(1) : [into];
  return forEachTarget({ ...context, directories }, {}, async (target) => {
    const sources = sourcePaths.map((path) => resolveNamedTarget(host, cwd, path));
    const result = await bringIn(sources, target, (planner) => applyChange(target, planner, { dryRun }));
    return buildChangeReport(target, result);
  });
}
