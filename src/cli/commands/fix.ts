import { createFitPlanner } from '../../app/fix';
import { changeEachTarget } from '../change-report';
import type { CommandContext } from '../report';

export function runFix(context: CommandContext & { early?: boolean; listOrphans?: boolean }): Promise<number> {
  const fixOptions = { startsEarly: context.early, listsOrphans: context.listOrphans };
  return changeEachTarget(context, (target) => createFitPlanner(target, fixOptions), { requiresFit: true });
}
