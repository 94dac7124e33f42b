// Selects the entries that move to sub-indexes when one-line entries alone do not fit.
import { t } from '@vscode/l10n';
import { composeEdits } from '../../change/edit-result';
import type { Size } from '../../claude/budget';
import { formatEntryCount } from '../../format';
import type { Memory } from '../../model/memory';
import { getEntryTitle, type Entry } from '../../model/outline/entry';
import { isNestedUnder } from '../../model/outline/insertion-line';
import { isDetail, measureSpans } from '../../model/outline/items';
import { isSubIndex } from '../../model/outline/listings';
import { getOutline, isNumbered, MAX_PROCEDURE_STEPS } from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import { preloadMemory } from '../../model/preload';
import { mapIncrementally, type Task } from '../../task';
import { computeExcess, isWithinGoal, type FitPass, type Phase } from './phase';
import { foldEntries, getSubIndexEntries, type FoldResult } from './sub-index';

const STEP_ID = 'fold';
/** If the entries of sub-indexes exceed this size, the oldest of them move to a sub-index of their own. */
const MAX_SUB_INDEX_ENTRIES_SIZE: Size = { lines: 24, characters: 6500 };

/** Searches for the smallest number of entries whose folding reaches the goal. */
export const foldOldEntries: Phase = function* (memory, pass) {
  const { goal } = pass;
  const candidates = yield* sortForFolding(memory, pass);
  if (candidates.length === 0) return undefined;
  let best = yield* foldRecursively(memory, candidates, pass);
  const oldExcess = computeExcess(memory, goal);
  const newExcess = computeExcess(best.after, goal);
  if (newExcess.lines >= oldExcess.lines && newExcess.characters >= oldExcess.characters) return undefined;

  // If folding every candidate misses the goal, the search aims at the size that this reaches.
  const { lines, characters } = best.after.budget;
  const reachableGoal = {
    lines: Math.max(goal.lines, lines + 1),
    characters: Math.max(goal.characters, characters + 1),
  };
  // At most `goal.lines` entries can stay.
  let low = Math.max(1, candidates.length - goal.lines);
  let high = candidates.length;
  for (let count = high, attempt = best; low < high;) {
    const estimate = estimateFoldCount(memory, candidates, count, attempt.after.budget, reachableGoal);
    count = Math.min(high - 1, Math.max(low, estimate));
    attempt = yield* foldRecursively(memory, candidates.slice(0, count), pass);
    if (isWithinGoal(attempt.after, reachableGoal)) {
      best = attempt;
      high = count;
    } else low = count + 1;
  }
  const entries = yield* mapIncrementally(candidates.slice(0, high), (entry) => ({
    path: entry.path,
    title: getEntryTitle(memory, entry),
  }));
  return { ...best, steps: [{ id: STEP_ID, title: formatFoldTitle(high), paths: best.paths, entries }] };
};

export function formatFoldTitle(count: number): string {
  return t('Fold {0} into sub-indexes', formatEntryCount(count));
}

/** Returns the entries that may leave in `pass`, in ascending priority and then oldest first. */
export function* sortForFolding(memory: Memory, pass: FitPass): Task<Entry[]> {
  const { keptPaths, skippedStepIds, priorities, maxPriority } = pass;
  if (skippedStepIds?.has(STEP_ID)) return [];
  const movable = findStandaloneEntries(memory).filter(
    ({ path }) => !keptPaths?.has(path) && !isSubIndex(memory.notes.get(path)),
  );
  yield;
  const ranked = yield* mapIncrementally(priorities.sortOldestFirst(memory, movable), (entry) => ({
    entry,
    priority: priorities.getEntryPriority(memory, entry),
  }));
  return ranked
    .filter(({ priority }) => priority <= maxPriority)
    .sort((a, b) => a.priority - b.priority)
    .map(({ entry }) => entry);
}

/** Extrapolates from `size`, which folding `count` candidates reached, by the sizes of the adjacent candidates. */
function estimateFoldCount(memory: Memory, candidates: Entry[], count: number, size: Size, goal: Size): number {
  const fits = (estimate: number): boolean => {
    const sign = Math.sign(count - estimate);
    const between = candidates.slice(Math.min(estimate, count), Math.max(estimate, count));
    const { lines, characters } = measureSpans(memory, between);
    return size.lines + sign * lines < goal.lines && size.characters + sign * characters < goal.characters;
  };
  let estimate = count;
  while (estimate > 0 && fits(estimate - 1)) estimate--;
  while (estimate < candidates.length && !fits(estimate)) estimate++;
  return estimate;
}

/** Excludes entries that other lines depend on: a step of a procedure, a parent entry, and a "See x.md" within prose. */
function findStandaloneEntries(memory: Memory): Entry[] {
  const { lines } = memory.index;
  return getOutline(memory).sections.flatMap(({ ownNodes }) => {
    const isProcedure = ownNodes.filter((node) => isNumbered(lines, node)).length <= MAX_PROCEDURE_STEPS;
    const hasProse = ownNodes.some(isDetail);
    return ownNodes.filter((node, index): node is Entry => {
      if (node.kind !== 'entry' || (isProcedure && isNumbered(lines, node))) return false;
      const isInlineReference = hasProse && node.shape === 'line' && !node.hookStart;
      return !isNestedUnder(memory, ownNodes[index + 1], node) && !isInlineReference;
    });
  });
}

/** Folds `entries`, and then the oldest sub-indexes if their entries exceed `MAX_SUB_INDEX_ENTRIES_SIZE`. */
function* foldRecursively(memory: Memory, entries: readonly Entry[], { keptPaths }: FitPass): Task<FoldResult> {
  const first = yield* foldEntries(memory, entries);
  yield;
  const { after } = first;
  const movable = getSubIndexEntries(after).filter((entry) => !keptPaths?.has(entry.path) && !isPinned(after, entry));
  const { lines, characters } = measureSpans(after, movable);
  if (lines <= MAX_SUB_INDEX_ENTRIES_SIZE.lines && characters <= MAX_SUB_INDEX_ENTRIES_SIZE.characters) return first;
  yield* preloadMemory(after);
  const keptCount = Math.min(MAX_SUB_INDEX_ENTRIES_SIZE.lines / 2, movable.length >> 1);
  const second = yield* foldEntries(after, movable.slice(0, -keptCount));
  return { ...composeEdits(first, () => second), paths: [...first.paths, ...second.paths] };
}
