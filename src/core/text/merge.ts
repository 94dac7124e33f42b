import type * as ArrayDiff from 'diff/lib/diff/array.js';
import { detectLineEnd, type Span } from './lines';

/** Replaces a line span of the old text with `lines`, which include their line endings. */
export interface Hunk extends Span {
  lines: string[];
}

/** Above this edit distance a diff takes seconds, so the whole text becomes one hunk. */
const MAX_EDIT_DISTANCE = 1500;

export function splitLinesKeepingEnds(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function computeHunks(oldLines: string[], newLines: string[]): Hunk[] {
  // A line that occurs on only one side cannot match. Omitting such lines makes large moves cheap.
  const oldSet = new Set(oldLines);
  const newSet = new Set(newLines);
  const oldIndexes = [...oldLines.keys()].filter((index) => newSet.has(oldLines[index] ?? ''));
  const newIndexes = [...newLines.keys()].filter((index) => oldSet.has(newLines[index] ?? ''));
  const { diffArrays } = require('diff/lib/diff/array.js') as typeof ArrayDiff;
  const oldShared = oldIndexes.map((index) => oldLines[index]);
  const newShared = newIndexes.map((index) => newLines[index]);
  const parts = diffArrays(oldShared, newShared, { maxEditLength: MAX_EDIT_DISTANCE }) ?? [];

  const hunks: Hunk[] = [];
  let start = 0;
  let newStart = 0;
  const closeHunk = (end: number, newEnd: number): void => {
    if (end > start || newEnd > newStart) hunks.push({ start, end, lines: newLines.slice(newStart, newEnd) });
    start = end + 1;
    newStart = newEnd + 1;
  };
  let oldCursor = 0;
  let newCursor = 0;
  for (const { added, removed, count } of parts) {
    if (added) newCursor += count;
    else if (removed) oldCursor += count;
    else
      for (let index = 0; index < count; index++) closeHunk(oldIndexes[oldCursor++] ?? 0, newIndexes[newCursor++] ?? 0);
  }
  closeHunk(oldLines.length, newLines.length);
  return hunks;
}

/** Performs a three-way merge. Returns undefined if `ours` and `theirs` change the same lines. */
export function mergeTexts(base: string, ours: string, theirs: string): string | undefined {
  if (theirs === base) return ours;
  if (theirs.startsWith(base) && base.endsWith('\n') && ours.endsWith('\n')) return ours + theirs.slice(base.length);
  // Without a trailing line ending, the last line would count as changed once a line is appended.
  const toTerminatedLines = (text: string): string[] =>
    splitLinesKeepingEnds(text === '' || text.endsWith('\n') ? text : text + detectLineEnd(base));
  const lines = toTerminatedLines(base);
  const hunks = [ours, theirs].flatMap((text) => computeHunks(lines, toTerminatedLines(text)));
  hunks.sort((a, b) => a.start - b.start || a.end - b.end);
  const merged = applyHunks(lines, hunks);
  return theirs.endsWith('\n') ? merged : merged?.replace(/\r?\n$/, '');
}

/** Returns `edited` with the line endings of `original` restored on unchanged lines. */
export function restoreLineEnds(original: string, edited: string): string {
  const normalizeLineEnd = (line: string): string => line.replace(/\r\n?$/, '\n');
  const splitAtAnyLineEnd = (text: string): string[] => text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [];
  const lines = splitAtAnyLineEnd(original);
  const lineEnd = detectLineEnd(edited);
  const hunks = computeHunks(lines.map(normalizeLineEnd), splitAtAnyLineEnd(edited).map(normalizeLineEnd));
  for (const hunk of hunks) hunk.lines = hunk.lines.map((line) => line.replace('\n', lineEnd));
  return applyHunks(lines, hunks) ?? edited;
}

function applyHunks(lines: readonly string[], hunks: readonly Hunk[]): string | undefined {
  let text = '';
  let index = 0;
  for (const hunk of hunks) {
    if (hunk.start < index) return undefined;
    text += lines.slice(index, hunk.start).join('') + hunk.lines.join('');
    index = hunk.end;
  }
  return text + lines.slice(index).join('');
}
