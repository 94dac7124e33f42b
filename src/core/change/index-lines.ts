// Line edits that keep the blank lines around a list valid.
import type { Note } from '../model/note';
import { getIndent, mergeSpans, splitLines, type Span } from '../text/lines';
import type { EditBuilder } from './edit-builder';

/** Replaces `span` of the index with list items, and adds the blank lines that the adjacent text requires. */
export function replaceWithItems(builder: EditBuilder, span: Span, items: readonly string[]): void {
  const { index } = builder.memory;
  const previous = span.start > 0 ? index.lines.getLine(span.start - 1) : '';
  const next = index.lines.getLine(span.end);
  const isInsertion = span.start === span.end;
  const needsGapBefore = isInsertion && /^[^\s*+\d[-]/.test(previous) && !isListItem(next);
  // A paragraph directly after an item would be parsed as part of it.
  const needsGapAfter = next.trim() !== '' && !isListItem(next) && (isInsertion || !next.startsWith('#'));
  const lines = [...(needsGapBefore ? [''] : []), ...items.flatMap(splitLines), ...(needsGapAfter ? [''] : [])];
  builder.replaceLines(index, span, lines);
}

export function insertItems(builder: EditBuilder, line: number, items: readonly string[]): void {
  replaceWithItems(builder, { start: line, end: line }, items);
}

export function isListItem(line: string): boolean {
  return /^\s*([-*+]|\d+[.)])\s/.test(line);
}

/** Removes `spans` from `note`, each with any blank line that would be left doubled or at the end of the file. */
export function removeSpans(builder: EditBuilder, spans: readonly Span[], note: Note = builder.memory.index): void {
  for (const { start, end } of mergeSpans(note.lines, spans)) {
    const isBetweenBlankLines = start > 0 && note.lines.isBlank(start - 1) && note.lines.isBlank(end);
    builder.replaceLines(note, { start: isBetweenBlankLines ? start - 1 : start, end }, []);
  }
}

/** Removes the indent of the first line from every line that starts with it. */
export function outdentLines(lines: readonly string[]): string[] {
  const indent = getIndent(lines[0] ?? '');
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}
