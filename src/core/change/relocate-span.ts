// A fix is offered on one snapshot and executed on a later one, in which its text may have moved.
import { t } from '@vscode/l10n';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import type { Entry } from '../model/outline/entry';
import { findNodesInSpan, getOutline } from '../model/outline/outline';
import type { Span } from '../text/lines';

/** Lines of the index in the snapshot where they were selected. */
export interface Anchor<Lines extends Span = Span> {
  memory: Memory;
  lines: Lines;
}

/** Finds the lines `span` of `oldNote` in `newNote`. Throws if their text or its number of occurrences has changed. */
export function relocateLines(oldNote: Note, span: Span, newNote: Note): Span {
  if (oldNote.text === newNote.text) return span;
  const text = oldNote.lines.slice(span).replace(/\r?\n$/, '');
  const oldStarts = findOccurrences(oldNote, text);
  const newStarts = findOccurrences(newNote, text);
  const start = oldStarts.length === newStarts.length ? newStarts[oldStarts.indexOf(span.start)] : undefined;
  if (start === undefined) throw createStaleError(oldNote.path);
  return { start, end: start + span.end - span.start };
}

export function resolveAnchor(memory: Memory, anchor: Anchor): Span {
  return relocateLines(anchor.memory.index, anchor.lines, memory.index);
}

export function resolveEntryAnchor(memory: Memory, anchor: Anchor<Entry>): Entry {
  const [node] = findNodesInSpan(getOutline(memory), resolveAnchor(memory, anchor));
  if (node?.kind === 'entry' && node.end - node.start === anchor.lines.end - anchor.lines.start) return node;
  throw createStaleError(memory.index.path);
}

export function requireNote(memory: Memory, path: string): Note {
  const note = memory.notes.get(path);
  if (!note) throw new UserError('not-found', t('{0} no longer exists. Nothing was changed.', path));
  return note;
}

export function createStaleError(path: string): UserError {
  return new UserError(
    'concurrent-modification',
    t('That part of {0} has changed in the meantime. Nothing was written; please try again.', path),
  );
}

/** Returns the first line of each occurrence of `needle` that consists of whole lines. */
function findOccurrences({ text, lines }: Note, needle: string): number[] {
  const startLines: number[] = [];
  for (let offset = text.indexOf(needle); offset >= 0 && needle; offset = text.indexOf(needle, offset + 1)) {
    const line = lines.getLineIndex(offset);
    const end = offset + needle.length;
    if (lines.getStartOffset(line) === offset && lines.getEndOffset(lines.getLineIndex(end)) === end)
      startLines.push(line);
  }
  return startLines;
}
