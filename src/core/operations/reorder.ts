// Moves entries within the index, each with the lines nested under it.
import { t } from '@vscode/l10n';
import { composeEdits, type EditResult } from '../change/edit-result';
import { outdentLines } from '../change/index-lines';
import { resolveAnchor, resolveEntryAnchor, type Anchor } from '../change/relocate-span';
import { groupConsecutive } from '../collections';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import { getEntryTitle, type Entry } from '../model/outline/entry';
import { findLoadedInsertionLine, findTopInsertionLine, isNestedUnder } from '../model/outline/insertion-line';
import { getNodeTitle, isDetail, isItemLoaded } from '../model/outline/items';
import { findNodesInSpan, getOutline, type OutlineNode } from '../model/outline/outline';
import { contains, getIndent, toLineSpan } from '../text/lines';
import { executeInBatch, listLineIndexes, type Batch, type StagedResult } from './batch';

interface ReorderOperation {
  entries: Anchor<Entry>[];
  /** `up` and `down` pass one entry, one run of detail or one heading. */
  to: 'top' | 'up' | 'down' | 'above-cutoff' | { before: Anchor } | { after: Anchor<Entry> };
}

export function stageReorder(batch: Batch, { entries: anchors, to }: ReorderOperation): StagedResult {
  const { memory } = batch;
  const entries = resolveOutermostEntries(memory, anchors);
  const [first] = entries;
  if (!first) return { title: '' };
  if (entries.some(({ shape }) => shape === 'row'))
    throw new UserError('not-applicable', t('A row of a table cannot be moved out of it.'));
  batch.assertUnclaimed(entries, batch.removedLines, batch.reorderedLines);
  if (to === 'up') return moveOneStep(batch, entries, first, true);
  if (to === 'down') return moveOneStep(batch, entries, entries.at(-1) ?? first, false);

  let line: number;
  if (to === 'top') line = findTopInsertionLine(memory);
  else if (to === 'above-cutoff')
    line = findLoadedInsertionLine(memory, memory.notes.get(first.path)?.type, memory.index.lines.slice(first));
  else if ('before' in to) line = resolveAnchor(memory, to.before).start;
  else line = extendToChildren(memory, resolveEntryAnchor(memory, to.after)).end;
  moveBefore(batch, entries, line);
  if (entries.length === 1) return { title: t('Moved “{0}” in the index', getEntryTitle(memory, first)) };
  return { title: t('Moved {0} entries in the index', entries.length) };
}

/** Extends `edit` by moving the entry on `line` above the cutoff, unless it is loaded or is not a list entry. */
export function loadEntry(edit: EditResult, line: number): EditResult {
  const { after: memory, title, subject } = edit;
  const [node] = findNodesInSpan(getOutline(memory), toLineSpan(line));
  if (node?.kind !== 'entry' || node.shape === 'row' || !memory.budget.cutoff || isItemLoaded(memory, node))
    return edit;
  const moved = executeInBatch(memory, stageReorder, { entries: [{ memory, lines: node }], to: 'above-cutoff' });
  return { ...composeEdits(edit, () => moved), title, subject };
}

/** Returns `parent` with its span extended over the nodes that are nested under it. */
export function extendToChildren<Parent extends OutlineNode>(memory: Memory, parent: Parent): Parent {
  if (parent.kind !== 'entry') return parent;
  const following = findNodesInSpan(getOutline(memory), { start: parent.end, end: Infinity });
  const childCount = following.findIndex((node) => !isNestedUnder(memory, node, parent));
  return { ...parent, end: following.slice(0, childCount < 0 ? undefined : childCount).at(-1)?.end ?? parent.end };
}

/** Returns the entries in index order, extended to their children, without those nested under another. */
function resolveOutermostEntries(memory: Memory, anchors: readonly Anchor<Entry>[]): Entry[] {
  const extended = [...new Set(anchors.map((anchor) => resolveEntryAnchor(memory, anchor)))]
    .map((entry) => extendToChildren(memory, entry))
    .sort((a, b) => a.start - b.start);
  return extended.filter((entry) => !extended.some((other) => other !== entry && contains(other, entry)));
}

function moveBefore(batch: Batch, entries: readonly Entry[], line: number): void {
  if (entries.some(({ start, end }) => start < line && line < end)) return;
  const { memory } = batch;
  const { lines } = memory.index;
  // An entry that leaves its group is outdented, so that it does not become the child of another.
  const outdent = (entry: Entry): string[] => outdentLines(batch.getLines(entry));
  for (const entry of entries) {
    if (getIndent(lines.getLine(entry.start))) batch.builder.allowRemoval(memory.index, entry);
    for (const entryLine of listLineIndexes(entry)) batch.reorderedLines.add(entryLine);
  }
  // A line without a bullet would be parsed as part of a preceding item or paragraph, unless that is such an entry too.
  const [previous] = findNodesInSpan(getOutline(memory), toLineSpan(line - 1));
  const followsBareEntry = previous?.kind === 'entry' && previous.shape === 'line';
  const needsGap = entries[0]?.shape === 'line' && line > 0 && !lines.isBlank(line - 1) && !followsBareEntry;
  batch.insertions.push({
    line,
    getLines: () => [...(needsGap ? [''] : []), ...entries.flatMap(outdent)],
    isBare: followsBareEntry && entries.every(({ shape }) => shape === 'line'),
  });
}

/** `edge` is the entry of `entries` that is nearest to the destination. */
function moveOneStep(batch: Batch, entries: readonly Entry[], edge: Entry, isUp: boolean): StagedResult {
  const { memory } = batch;
  const { nodes, sectionByHeading } = getOutline(memory);
  const ahead = isUp
    ? nodes.filter(({ end }) => end <= edge.start).reverse()
    : nodes.filter(({ start }) => start >= edge.end);
  const [next, ...further] = ahead.filter((node) => !isNestedUnder(memory, node, edge));
  const title = getEntryTitle(memory, edge);
  if (!next || sectionByHeading.get(next)?.isRoot || isNestedUnder(memory, edge, next) || next.kind === 'structure')
    throw new UserError('not-applicable', t('“{0}” is already at that end of its list.', title));

  const detailRun = next.kind === 'detail' ? groupConsecutive([next, ...further], isDetail)[0] : undefined;
  const passed = detailRun?.at(-1) ?? extendToChildren(memory, next);
  if (next.kind === 'entry' && next.shape === edge.shape && entries.length === 1) {
    // A swap leaves every line between and around the two entries unchanged.
    const edgeLines = batch.getLines(edge);
    batch.rewriteLines(edge, batch.getLines(passed));
    batch.rewriteLines(passed, edgeLines);
  } else {
    const neighbor = isUp
      ? nodes.findLast(({ end }) => end <= passed.start)
      : nodes.find(({ start }) => start >= passed.end);
    if (next.kind !== 'entry' && neighbor?.kind === 'entry')
      moveBefore(batch, entries, isUp ? neighbor.end : neighbor.start);
    else moveBefore(batch, entries, isUp ? passed.start : passed.end);
  }
  const nextTitle = getNodeTitle(memory, next);
  if (isUp) return { title: t('Moved “{0}” above “{1}”', title, nextTitle) };
  return { title: t('Moved “{0}” below “{1}”', title, nextTitle) };
}
