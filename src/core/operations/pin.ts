// Pins an entry, a block or a section, so that no operation moves it out of the index.
//
//   - [Deploy](deploy.md) — never on Fridays   →   - 📌 [Deploy](deploy.md) — never on Fridays
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { composeEdits, type EditResult } from '../change/edit-result';
import { requireNote, resolveAnchor, type Anchor } from '../change/relocate-span';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import type { Entry } from '../model/outline/entry';
import { getNodeTitle } from '../model/outline/items';
import { findNodesInSpan, getLinkedTopics, getOutline, type OutlineNode } from '../model/outline/outline';
import { getPinnedSections, hasPin, isPinned, PIN } from '../model/outline/pins';
import { INDEX } from '../model/paths';
import { createFix, type Fix } from '../rules/finding';
import { contains, toLineSpan } from '../text/lines';
import { getLineMarkers } from '../text/strip-markdown';
import { executeInBatch, type Batch, type StagedResult } from './batch';
import { executeList } from './list';
import { loadEntry } from './reorder';

/** `target` is the path of a topic, which selects its entry, or lines of the index. */
interface PinOperation {
  target: string | Anchor;
}

/** Adds the pin. Also lists a topic that has no entry, and moves an entry that is past the cutoff above it. */
export function executePin(memory: Memory, operation: PinOperation): EditResult {
  const { target } = operation;
  if (typeof target === 'string' && findTargetLine(memory, target) < 0) {
    const listed = executeList(memory, { topics: [target] });
    return composeEdits(listed, (after) => executeInBatch(after, stagePin, operation));
  }
  return loadEntry(executeInBatch(memory, stagePin, operation), findTargetLine(memory, target));
}

export function stagePin(batch: Batch, { target }: PinOperation): StagedResult {
  const { memory } = batch;
  const node = findPinnableNode(memory, findTargetLine(memory, target));
  if (!node)
    throw new UserError('not-applicable', t('Only an entry, a bullet, a paragraph or a heading can be pinned.'));
  batch.assertUnclaimed([node], batch.removedLines);
  const firstLine = toLineSpan(node.start);
  batch.builder.allowRemoval(memory.index, firstLine);
  batch.rewriteLines(firstLine, batch.getLines(firstLine).map(addPin));
  batch.pinnedSpans.push(node);
  return { title: t('Pinned “{0}”', getNodeTitle(memory, node)) };
}

export function executeUnpin(memory: Memory, { target }: PinOperation): EditResult {
  const line = findTargetLine(memory, target);
  const node = findPinnableNode(memory, line);
  if (!node || !hasPin(memory, node)) {
    const section = getPinnedSections(memory).find((candidate) => contains(candidate, toLineSpan(line)));
    const name = typeof target === 'string' ? target : node ? getNodeTitle(memory, node) : INDEX;
    if (!section) throw new UserError('not-applicable', t('“{0}” is not pinned.', name));
    const message = t('“{0}” is pinned by the heading “{1}”. Move it, or change the heading.', name, section.title);
    throw new UserError('pinned', message);
  }
  const builder = new EditBuilder(memory);
  const { lines, text } = memory.index;
  const start = lines.getStartOffset(node.start) + getLineMarkers(lines.getLine(node.start)).length;
  builder.reword(memory.index, { start, end: start + PIN.length + Number(text[start + PIN.length] === ' ') }, '');
  return builder.finish(t('Unpinned “{0}”', getNodeTitle(memory, node)));
}

/** Returns `line` with a pin after its list or heading markers. */
export function addPin(line: string): string {
  const markers = getLineMarkers(line);
  return line.startsWith(PIN, markers.length) ? line : `${markers}${PIN} ${line.slice(markers.length)}`;
}

/** Returns Pin or Unpin, whichever applies to `line` of the index. */
export function getPinFixes(memory: Memory, line: number): Fix[] {
  const node = findPinnableNode(memory, line);
  if (!node) return [];
  const target = { memory, lines: node };
  if (hasPin(memory, node)) return [createFix(t('Unpin'), { op: 'unpin', target })];
  return isPinned(memory, node) ? [] : [createFix(t('Pin, so that it stays in the index'), { op: 'pin', target })];
}

/** Returns the node on `line` if it can take a pin. A pin before a table or a fence would break its syntax. */
function findPinnableNode(memory: Memory, line: number): OutlineNode | undefined {
  const outline = getOutline(memory);
  const [node] = findNodesInSpan(outline, toLineSpan(line));
  if (node?.kind === 'entry') return node.shape === 'row' ? undefined : node;
  if (node?.kind === 'heading') return outline.sectionByHeading.get(node)?.isRoot ? undefined : node;
  return node?.kind === 'detail' && ['item', 'paragraph', 'quote'].includes(node.block.kind) ? node : undefined;
}

/** Returns -1 if `target` is a topic without an entry. */
function findTargetLine(memory: Memory, target: string | Anchor): number {
  if (typeof target !== 'string') return resolveAnchor(memory, target).start;
  const { path } = requireNote(memory, target);
  const linksToTopic = (entry: Entry): boolean =>
    getLinkedTopics(memory, entry).some((link) => link.target.path === path);
  return getOutline(memory).entries.find(linksToTopic)?.start ?? -1;
}
