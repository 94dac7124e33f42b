import type { FileChange } from '../change/change';
import { EditBuilder } from '../change/edit-builder';
import { diffSnapshots } from '../change/edit-result';
import type { Memory } from '../model/memory';
import { Note } from '../model/note';
import { getRole, isAbsolutePath, isMarkdown } from '../model/paths';
import { retargetAll } from '../operations/retarget';
import type { HistoryRecord } from './record';

/** Returns the record that Undo reverts by default. `records` are ordered newest first. */
export function findLatestCommand(records: Iterable<HistoryRecord>): HistoryRecord | undefined {
  return Iterator.from(records).find((record) => !record.source && canUndo(record));
}

/** Returns the record that Redo reverts. As in an editor, a new command clears the redo stack. */
export function findLatestUndo(records: Iterable<HistoryRecord>): HistoryRecord | undefined {
  for (const record of records) {
    if (record.undoes && record.state === 'done') return record;
    if (!record.source && !record.undoes && !record.redoes) break;
  }
  return undefined;
}

/** False for an undo or a redo, so that repeating Undo reaches older changes. */
export function canUndo({ state, undoes, redoes, source, steps }: HistoryRecord): boolean {
  const isApplied = state === 'done' || state === 'interrupted';
  return isApplied && !undoes && !redoes && source !== 'transfer' && steps.length > 0;
}

/** Where `undoChanges` revert a rename, adds the edits that retarget links written since to the topic's old path. */
export function addLinkRetargets(memory: Memory, undoChanges: FileChange[]): FileChange[] {
  const isTopic = (path = ''): boolean => isMarkdown(path) && !isAbsolutePath(path) && getRole(path) === 'topic';
  const renames = undoChanges.filter(({ path, movedFrom }) => isTopic(path) && isTopic(movedFrom));
  if (renames.length === 0) return undoChanges;
  // Only edits are applied here, not the renames, so that links to the current paths still resolve.
  const editedNotes = undoChanges.flatMap(({ path, before, after }) =>
    before !== null && after !== null && memory.notes.has(path) ? [[path, Note.fromSource(path, after)] as const] : [],
  );
  const builder = new EditBuilder(memory.withNotes(new Map(editedNotes)));
  for (const { path, movedFrom = '' } of renames) retargetAll(builder, movedFrom, path);
  const retargets = diffSnapshots(memory, builder.finish('').after).filter(
    ({ path }) => !undoChanges.some((change) => change.path === path && change.after === null),
  );
  return [...undoChanges.filter(({ path }) => !retargets.some((change) => change.path === path)), ...retargets];
}
