// Make It Fit: makes the repairs that need no judgement, then shrinks a full index by moving as little as possible.
import { t } from '@vscode/l10n';
import { assertWritable } from '../../change/edit-builder';
import { composeEdits, type EditResult, type ProposalStep } from '../../change/edit-result';
import { verifyEdit, type Proposal } from '../../change/proposal';
import { VerificationError } from '../../change/verify';
import { FALLBACK_TARGET, LIMIT, NEAR_LIMIT, TARGET } from '../../limits';
import type { Memory } from '../../model/memory';
import { describeBulkEffect } from '../../model/outline/describe-effect';
import { preloadMemory } from '../../model/preload';
import { findOrphans } from '../../model/reachability';
import type { Task } from '../../task';
import { foldOldEntries, formatFoldTitle } from './fold';
import { moveLeftovers, moveLogs } from './move-bulk';
import { moveDetail, shortenEntries } from './move-detail';
import { isWithinGoal, type FitOptions, type FitPass, type Phase } from './phase';
import { Priorities, PRIORITY } from './priorities';
import {
  listOrphans,
  quoteFrontmatter,
  removeBlankLines,
  removeDuplicates,
  removeOpeningRule,
  retargetLinks,
} from './repairs';

/** The combined result of the phases so far. */
interface Progress extends EditResult {
  steps: ProposalStep[];
  /** The reason for each phase that failed verification and was left out. Undefined if phases are not verified. */
  failures?: string[];
}

const REPAIR_PHASES = [removeOpeningRule, quoteFrontmatter, retargetLinks];
/** In ascending order of how much each removes from Claude's view. */
const SHRINKING_PHASES = [
  removeDuplicates,
  removeBlankLines,
  moveLogs,
  moveDetail,
  shortenEntries,
  moveLeftovers,
  foldOldEntries,
];
/** Tried in order if moving ordinary text cannot reach `TARGET`. */
const FALLBACKS = [
  { goal: FALLBACK_TARGET, maxPriority: PRIORITY.ordinary },
  { goal: FALLBACK_TARGET, maxPriority: PRIORITY.unloadedRule },
  { goal: FALLBACK_TARGET, maxPriority: PRIORITY.rule },
  { goal: { lines: LIMIT.lines + 1, characters: LIMIT.characters + 1 }, maxPriority: PRIORITY.newest },
];
const MAX_RESTARTS = 40;

export function* planMakeItFit(memory: Memory, options: FitOptions = {}): Task<Proposal> {
  assertWritable(memory.index);
  yield* preloadMemory(memory);
  const start = { title: '', after: memory, steps: [] };
  try {
    return yield* runPasses(start, options);
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    // Verifying every phase is slow, so it is done only to find the one that fails.
    return yield* runPasses({ ...start, failures: [] }, options);
  }
}

function* runPasses(start: Progress, options: FitOptions): Task<Proposal> {
  const memory = start.after;
  const priorities = new Priorities(memory, options.lastRead);
  const pass: FitPass = { ...options, goal: TARGET, maxPriority: PRIORITY.ordinary, priorities };
  const repaired = yield* runPhases(start, REPAIR_PHASES, pass);
  const { cutoff, usage } = repaired.after.budget;
  const mustShrink = cutoff !== undefined || (!!options.startsEarly && usage >= NEAR_LIMIT);
  let progress = mustShrink ? yield* runPhases(repaired, SHRINKING_PHASES, pass) : repaired;
  const missesTarget = mustShrink && !isWithinGoal(progress.after, TARGET);
  if (missesTarget) {
    // Starts over, so that no more text leaves than the fallback goal requires.
    progress = repaired;
    for (const fallback of FALLBACKS) progress = yield* runPhases(progress, SHRINKING_PHASES, { ...pass, ...fallback });
  }
  const hasShrunk = progress.steps.length > repaired.steps.length;
  if (options.listsOrphans) progress = yield* runPhases(progress, [listOrphans], pass);

  const proposal = yield* verifyEdit(memory, { ...progress, steps: mergeSteps(progress.steps) });
  const { after } = proposal;
  const isStillTruncated = after.budget.cutoff !== undefined;
  const messages = [
    ...(hasShrunk || isStillTruncated ? describeBulkEffect(memory, after) : []),
    ...(missesTarget && !isWithinGoal(after, TARGET) ? [explainMissedTarget(after, options)] : []),
    ...[...new Set(progress.failures)].map((reason) => t('A step was left out: {0}', reason)),
  ];
  yield;
  const orphanCount = findOrphans(after).length;
  if (orphanCount > 0)
    messages.push(t('Topics that the index does not lead to, and that were left alone: {0}.', orphanCount));
  let title = t('Repaired the index');
  if (hasShrunk) title = isStillTruncated ? t('Made some room in the index') : t('Made the index fit');
  return { ...proposal, change: { ...proposal.change, title }, messages };
}

/** Restarts `phases` after each one that makes progress, since an earlier phase may then have more to do. */
function* runPhases(start: Progress, phases: readonly Phase[], pass: FitPass): Task<Progress> {
  let edit: EditResult = start;
  let { failures } = start;
  let restartCount = 0;
  for (let index = 0; restartCount < MAX_RESTARTS;) {
    const phase = phases[index++];
    if (!phase || (phases === SHRINKING_PHASES && isWithinGoal(edit.after, pass.goal))) break;
    yield* preloadMemory(edit.after);
    const result = yield* phase(edit.after, pass);
    yield;
    if (!result) continue;
    try {
      if (failures) yield* verifyEdit(edit.after, result);
    } catch (error) {
      if (!(error instanceof VerificationError)) throw error;
      failures = failures?.concat(error.reason);
      continue;
    }
    edit = composeEdits(edit, () => ({ ...result, subject: undefined }));
    index = 0;
    restartCount++;
  }
  return { steps: [], ...edit, failures };
}

function explainMissedTarget({ budget }: Memory, { skippedStepIds, keptPaths }: FitOptions): string {
  if (skippedStepIds?.size || keptPaths?.size)
    return t('With the selected steps, the index stays over the target of 140 lines and 17,500 characters.');
  if (budget.cutoff) return t('The index is still cut off: the rest is pinned, or cannot be moved.');
  return t(
    'The index loads whole, but stays over the target of 140 lines and 17,500 characters. Reaching that would cost rules, pinned text or the newest entries.',
  );
}

/** Merges the steps that several passes produced under one id. */
function mergeSteps(steps: readonly ProposalStep[]): ProposalStep[] {
  return [...Map.groupBy(steps, ({ id }) => id)].map(([id, group]) => {
    const entries = group.flatMap((step) => step.entries ?? []);
    const paths = [...new Set(group.flatMap((step) => step.paths))];
    if (entries.length > 0) return { id, title: formatFoldTitle(entries.length), paths, entries };
    return { id, title: group[0]?.title ?? '', paths };
  });
}
