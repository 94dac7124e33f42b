// Reinserts lost text at its former position, and keeps everything written since.
//   loss: "- b" from "- a / - b"; current: "- a / - c"  →  "- a / - b / - c"
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { editEach, type EditResult } from '../change/edit-result';
import { formatShortList } from '../format';
import {
  findContentLines,
  findOpenLosses,
  flattenLosses,
  formatLossTitle,
  type Loss,
  type RecordedLoss,
} from '../history/losses';
import { getLeafBlocks } from '../markdown/blocks';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { contains, splitLines, toLineSpan } from '../text/lines';
import { computeHunks } from '../text/merge';

/** `losses` may come from an older snapshot. Lines that are present again are skipped. */
export function executeRestoreLost(memory: Memory, operation: { losses: readonly Loss[] }): EditResult {
  const losses = findOpenLosses(memory, flattenLosses(operation.losses));
  // Newest first, so that a deleted file is recreated before the lines that it lost earlier are inserted.
  const mergedLosses = [...Map.groupBy(flattenLosses(losses), ({ before }) => before).values()]
    .map((group) => ({ ...(group[0] as RecordedLoss), lines: group.flatMap(({ lines }) => lines) }))
    .sort((a, b) => b.time.localeCompare(a.time));
  const lossTitles = losses.map((loss) => formatLossTitle(memory, loss));
  const title = t('Restored {0}', formatShortList(lossTitles, 3));
  return { ...editEach(memory, mergedLosses, restoreLoss), title, allowsBrokenLinks: true };
}

function restoreLoss(memory: Memory, { before, lines, isDeleted }: RecordedLoss): EditResult {
  const builder = new EditBuilder(memory);
  const note = memory.notes.get(before.path);
  const selectedLines = addContextLines(before, lines);
  const getOldText = (line: number): string => before.lines.getLine(line);
  if (!note) {
    const source = isDeleted ? before.file.source : `${selectedLines.map(getOldText).join('\n')}\n`;
    builder.create(before.path, source, before.file.mtimeMs);
    return builder.finish('');
  }
  const getLines = ({ text, lines: { count } }: Note): string[] => splitLines(text).slice(0, count);
  let lineOffset = 0;
  for (const { start, end, lines: addedLines } of computeHunks(getLines(before), getLines(note))) {
    const texts = selectedLines.filter((line) => start <= line && line < end).map(getOldText);
    // Added lines at the top of the file may be its title or frontmatter, which must stay first.
    const skippedCount = start + lineOffset <= note.bodyLine ? addedLines.length : 0;
    const insertionLine = Math.max(note.bodyLine, start + lineOffset + skippedCount);
    if (texts.length > 0) builder.insertLines(note, insertionLine, texts);
    lineOffset += addedLines.length - (end - start);
  }
  return builder.finish('');
}

/** Extends `lostLines` with adjacent headings and blank lines, an enclosing code block, and a table's header. */
function addContextLines(note: Note, lostLines: readonly number[]): number[] {
  const { lines, blocks, bodyLine } = note;
  const contentLines = new Set(findContentLines(note));
  const isContext = (line: number): boolean =>
    line >= bodyLine && line < lines.count && !contentLines.has(line) && !/^\s*(?:```|~~~)/.test(lines.getLine(line));
  const containers = [...blocks, ...getLeafBlocks(blocks)].filter(({ kind }) => kind === 'code' || kind === 'table');
  const selectedLines = new Set<number>();
  for (const lostLine of lostLines) {
    const container = containers.find((block) => contains(block, toLineSpan(lostLine)));
    let { start, end } = container?.kind === 'code' ? container : toLineSpan(lostLine);
    if (container?.kind === 'table') selectedLines.add(container.start).add(container.start + 1);
    while (isContext(start - 1)) start--;
    while (isContext(end) && !lines.getLine(end).startsWith('#')) end++;
    for (let line = start; line < end; line++) selectedLines.add(line);
  }
  return [...selectedLines].sort((a, b) => a - b);
}
