import { t } from '@vscode/l10n';
import { applyChange, type ChangeResult, type Planner } from '../app/apply-change';
import type { MemoryTarget } from '../app/target';
import { joinMoves, type FileChange } from '../core/change/change';
import { formatUnifiedDiff } from '../core/change/unified-diff';
import { formatShortList } from '../core/format';
import { formatBudgetLine, toBudgetJson } from './budget';
import { applyStyle, type Text } from './output';
import { EXIT_CODE, type CommandContext, type Report } from './report';
import { forEachTarget } from './targets';

const MAX_STEPS_SHOWN = 100;
const DIFF_STYLES = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

/** Applies and reports one change for each target. With `requiresFit`, an index that stays truncated exits with 1. */
export function changeEachTarget(
  context: CommandContext,
  createPlanner: (target: MemoryTarget) => Planner,
  { requiresFit = false } = {},
): Promise<number> {
  return forEachTarget(context, { totals: ['changed'] }, async (target) => {
    const result = await applyChange(target, createPlanner(target), context);
    const exitCode = requiresFit && result.proposal.after.budget.cutoff ? EXIT_CODE.problems : EXIT_CODE.ok;
    return { ...buildChangeReport(target, result), exitCode };
  });
}

/** Renders a written change, or a dry run, whose standard output is only the diff so that `patch` can read it. */
export function buildChangeReport({ location }: MemoryTarget, { proposal, record, isDryRun }: ChangeResult): Report {
  const { change, before, after, steps = [], messages, warnings } = proposal;
  const isChanged = change.steps.length > 0;
  const outcome = isDryRun ? t('Dry run: nothing was written.') : t('{0}.', change.title);
  const headline = isChanged ? outcome : t('Nothing to change.');
  const stepLines = steps
    .slice(0, MAX_STEPS_SHOWN)
    .map(({ title, reason }) => (reason ? `${title} (${reason})` : title));
  if (steps.length > MAX_STEPS_SHOWN) stepLines.push(t('…and {0} more', steps.length - MAX_STEPS_SHOWN));
  const [budgetBefore = '', budgetAfter = ''] = [before, after].map((memory) => formatBudgetLine(memory, location));
  const resultLines = [
    ...messages,
    ...(isChanged ? [t('Before: {0}', budgetBefore), t('After: {0}', budgetAfter)] : [budgetBefore]),
  ];
  const details =
    isDryRun && isChanged
      ? [
          ...describeFileChanges(change.steps),
          ...(steps.length > 0 ? [t('Would take these steps:'), ...stepLines.map(indentLine)] : []),
          t('The result would be:'),
          ...resultLines.map(indentLine),
        ]
      : [...stepLines.map(indentLine), ...resultLines];
  const summary = [
    applyStyle('bold', location.path),
    headline,
    ...warnings.map((warning) => applyStyle('yellow', warning)),
    ...details,
  ];
  const diff = isDryRun ? change.steps.map(formatUnifiedDiff).join('') : undefined;
  const json = {
    written: !!record,
    entry: record && Number(record.id),
    summary: headline,
    steps: steps.map(({ title, reason }) => ({ title, reason })),
    files: change.steps.map(toFileJson),
    messages,
    warnings,
    before: toBudgetJson(before),
    after: toBudgetJson(after),
    diff,
  };
  const counts = { changed: Number(isChanged) };
  if (diff === undefined) return { json, lines: summary, counts };
  return { json, lines: styleDiff(diff), stderrLines: summary, counts };
}

/** Returns a "Would …" line for each kind of file change. */
function describeFileChanges(changes: readonly FileChange[]): string[] {
  const descriptions = joinMoves(changes).map(({ path, before, after, movedFrom }) => {
    if (movedFrom) return { verb: t('Would move:'), text: `${movedFrom} → ${path}` };
    return {
      verb: before === null ? t('Would create:') : after === null ? t('Would delete:') : t('Would edit:'),
      text: path,
    };
  });
  return [...Map.groupBy(descriptions, ({ verb }) => verb)].map(
    ([verb, group]) => `${verb} ${formatShortList(group.map(({ text }) => text))}`,
  );
}

function indentLine(line: string): string {
  return `  ${line}`;
}

export function toFileJson({ path, before, after }: Pick<FileChange, 'path' | 'before' | 'after'>): object {
  return { file: path, change: before === null ? 'added' : after === null ? 'deleted' : 'edited' };
}

/** Splits a unified diff into coloured lines. */
export function styleDiff(diff: string): Text[] {
  const lines = diff.split('\n').slice(0, -1);
  return lines.map((line) => {
    const style = DIFF_STYLES[line[0] as keyof typeof DIFF_STYLES];
    // The CR of a CRLF is escaped unless it directly precedes its LF.
    return style && !line.endsWith('\r') ? applyStyle(style, line) : line;
  });
}
