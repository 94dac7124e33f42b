import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../errors';
import { mayContainReference } from '../markdown/references';
import { ARCHIVE_INDEX, INDEX } from '../model/paths';
import { splitLines } from '../text/lines';
import { mergeTexts } from '../text/merge';
import { hasWords } from '../text/strip-markdown';
import type { FileChange } from './change';

/** The fraction of a change's lines that must agree on whether it was applied. */
const MIN_AGREEMENT = 0.8;

/** Returns the current content of the changed file, or null if it does not exist. */
type ContentReader = (change: FileChange) => string | null;

/** An undo would overwrite text that was written after the change. */
export class UndoConflictError extends UserError {
  /** @param laterChange The difference between the change's result and the file's current content. */
  constructor(readonly laterChange: FileChange) {
    const { path } = laterChange;
    super('undo-conflict', t('Cannot undo: {0} has changed since, in the same lines. Nothing was changed.', path));
  }
}

/** Returns the changes that revert `changes` and keep later edits. Throws `UndoConflictError` if they overlap. */
export function invertFileChanges(changes: readonly FileChange[], readContent: ContentReader): FileChange[] {
  const newPaths = new Map(changes.map(({ movedFrom, path }) => [movedFrom, path]));
  return changes.toReversed().flatMap((change) => {
    const { path, before, after } = change;
    const current = readContent(change);
    if (current === before) return [];
    const reverted = current === after ? before : revertByMerge(change, current);
    if (reverted === undefined) throw new UndoConflictError({ ...change, before: after, after: current });
    return reverted === current ? [] : { ...change, before: current, after: reverted, movedFrom: newPaths.get(path) };
  });
}

/** Returns `current` without the change, or undefined if later edits cannot be separated from it. */
function revertByMerge({ path, before, after }: FileChange, current: string | null): string | undefined {
  // Index lines are independent, so later lines can remain when the index's creation is reverted.
  const original = before ?? (posix.basename(path) === INDEX ? '' : null);
  if (original === null || after === null || current === null) return undefined;
  const merged = mergeTexts(after, original, current);
  if (merged === undefined) return undefined;
  // A three-way merge mishandles a line that moved twice: it duplicates the line, or does not move it.
  const inputs = [original, current].map(groupEntryLines);
  const hasDuplicate = [...groupEntryLines(merged)].some(([line, copies]) =>
    inputs.every((groups) => copies.length > (groups.get(line)?.length ?? 0)),
  );
  const isUnrevertedMove = merged === current && sortTextLines(original) === sortTextLines(after);
  return hasDuplicate || isUnrevertedMove ? undefined : merged;
}

function groupEntryLines(text: string): Map<string, string[]> {
  return Map.groupBy(splitLines(text).filter(mayContainReference), String);
}

function sortTextLines(text: string): string {
  return splitLines(text).filter(hasWords).sort().join('\n');
}

/** True if later changes have reverted every move, creation and deletion in `changes`, as Restore does for Archive. */
export function isAlreadyReverted(changes: readonly FileChange[], readContent: ContentReader): boolean {
  const createdOrDeleted = changes.filter(
    ({ path, before, after }) => (before === null || after === null) && path !== ARCHIVE_INDEX,
  );
  return (
    createdOrDeleted.some(({ movedFrom }) => movedFrom) &&
    createdOrDeleted.every((change) => (readContent(change) === null) === (change.before === null))
  );
}

/** Whether an interrupted write applied this change. Undefined if `current` differs too much from both versions. */
export function wasApplied({ before, after }: FileChange, current: string | null): boolean | undefined {
  const isPrefix = (text: string | null): boolean =>
    text === null || current === null ? text === current : current.startsWith(text);
  if (isPrefix(before) && isPrefix(after)) return (after?.length ?? 0) > (before?.length ?? 0);
  if (isPrefix(after) || isPrefix(before)) return isPrefix(after);
  if (before === null || after === null || current === null) return undefined;
  const beforeLines = new Set(splitLines(before));
  const afterLines = new Set(splitLines(after));
  const currentLines = new Set(splitLines(current));
  const changedLines = [...beforeLines.symmetricDifference(afterLines)];
  const appliedLines = changedLines.filter((line) => currentLines.has(line) === afterLines.has(line));
  const agreement = appliedLines.length / changedLines.length;
  if (agreement > MIN_AGREEMENT) return true;
  return agreement < 1 - MIN_AGREEMENT ? false : undefined;
}
