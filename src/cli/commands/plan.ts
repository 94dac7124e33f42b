import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { applyChange } from '../../app/apply-change';
import { createPlanPlanner, listBlocks, readPlan } from '../../app/plan';
import { addConversations, describeRequests, findClaude, readTidyInput, requestTidy } from '../../app/tidy';
import { buildChangeReport, changeEachTarget } from '../change-report';
import { printLines } from '../output';
import { showProgress } from '../progress';
import { EXIT_CODE, type CommandContext } from '../report';
import { forEachTarget } from '../targets';

export function runBlocks(context: CommandContext): Promise<number> {
  return forEachTarget(context, {}, (target) => {
    const listing = listBlocks(target);
    return { json: { listing }, lines: context.directories.length > 1 ? [target.location.path, listing] : [listing] };
  });
}

export async function runApply(context: CommandContext): Promise<number> {
  const [planPath = '', ...directories] = context.operands;
  const planner = createPlanPlanner(await readPlan(planPath === '-' ? process.stdin : resolve(context.cwd, planPath)));
  return changeEachTarget({ ...context, directories }, () => planner, { requiresFit: true });
}

export function runTidy(context: CommandContext & { transcripts?: boolean }): Promise<number> {
  const { host, cwd } = context;
  return forEachTarget(context, {}, async (target) => {
    let input = readTidyInput(target);
    const command = { program: findClaude(host), cwd, env: host.env };
    if (context.transcripts) input = await addConversations(target, input);
    printLines([target.location.path, ...describeRequests(input)], process.stderr);
    // A request can take minutes, so it is reported even if standard error is not a terminal.
    const onProgress = (message: string): void => {
      printLines([message], process.stderr);
      showProgress(t('Working…'));
    };
    const { planner, findings, planPath } = await requestTidy(target, input, { command, onProgress });
    const result = await applyChange(target, planner, context);
    const { json, lines, stderrLines = [] } = buildChangeReport(target, result);
    const applyCommand = `memory-explorer apply "${planPath}" "${target.location.path}"`;
    return {
      json: { ...json, findings, plan: planPath },
      lines,
      stderrLines: [
        ...stderrLines,
        ...(findings.length > 0 ? [t('Findings: {0}. “memory-explorer review” shows them.', findings.length)] : []),
        ...(context.dryRun ? [t('To apply this plan: {0}', applyCommand)] : []),
      ],
      exitCode: result.proposal.after.budget.cutoff ? EXIT_CODE.problems : EXIT_CODE.ok,
    };
  });
}
