// What a front end needs before it builds a rename, delete or edit-hook operation.
import { posix } from 'node:path';
import { EditBuilder } from '../core/change/edit-builder';
import { MAX_ENTRY_LENGTH } from '../core/limits';
import type { Memory } from '../core/model/memory';
import type { Note } from '../core/model/note';
import type { Entry } from '../core/model/outline/entry';
import type { Operation } from '../core/operations';
import { getHookSpan } from '../core/operations/reword';
import { needsTemporaryName } from '../core/operations/rename';

export { describeDeletion } from '../core/operations/archive';
export { validateTopicName } from '../core/operations/rename';

/**
 * Returns the operations that rename `note` to `name`. Apply each as a separate change: on a case-insensitive file
 * system, a case-only rename goes through a temporary name.
 */
export function getRenameOperations(memory: Memory, note: Note, name: string): Operation[] {
  if (!needsTemporaryName(memory, note, name)) return [{ op: 'rename', topic: note.path, name }];
  const temporaryPath = new EditBuilder(memory).allocatePath(note.path);
  return [
    { op: 'rename', topic: note.path, name: posix.basename(temporaryPath) },
    { op: 'rename', topic: temporaryPath, name },
  ];
}

/** Returns the hook of `entry` on one line, and the length at which the entry would exceed `MAX_ENTRY_LENGTH`. */
export function getEditableHook(memory: Memory, entry: Entry): { text: string; maxLength: number } {
  const { start, end } = getHookSpan(memory, entry);
  const prefixLength = start - memory.index.lines.getStartOffset(entry.start);
  return {
    text: memory.index.text.slice(start, end).replace(/\s*\n\s*/g, ' '),
    maxLength: MAX_ENTRY_LENGTH - prefixLength,
  };
}
