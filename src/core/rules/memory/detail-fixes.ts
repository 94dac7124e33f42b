import { t } from '@vscode/l10n';
import type { Size } from '../../claude/budget';
import { MAX_ENTRY_LENGTH } from '../../limits';
import type { Memory } from '../../model/memory';
import type { Entry } from '../../model/outline/entry';
import {
  getIndexItems,
  getInlineSections,
  getItemTitle,
  isLargerThanEntry,
  measureSpans,
  type IndexItem,
} from '../../model/outline/items';
import { findNodesInSpan, getOutline } from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import type { Operation } from '../../operations';
import { describeDetail, executeExtract, selectDetail } from '../../operations/extract';
import { findWritableTopic } from '../../operations/move';
import { executeReword, isLongEntry, shortenEntryLine } from '../../operations/reword';
import { contains, overlaps, type Span } from '../../text/lines';
import type { Fix } from '../finding';

interface DetailFix extends Fix {
  operations: [Operation & { op: 'extract' | 'reword' }];
}

/** Returns the fixes that move the text in `selection` from the index to a topic. */
export function getDetailFixes(memory: Memory, selection: Span): DetailFix[] {
  const nodes = findNodesInSpan(getOutline(memory), selection);
  const singleNode = nodes.length === 1 ? nodes[0] : undefined;
  if (singleNode?.kind === 'entry') return getEntryFixes(memory, singleNode);
  const detail = selectDetail(memory, selection);
  if (!detail) return [];

  const { title } = describeDetail(memory, detail);
  // The fix for the whole section may have the same title, and the two must be distinguishable.
  const isPartOfSection = getInlineSections(memory).some(
    (section) =>
      contains(section, selection) &&
      section.details.some((node) => !detail.spans.some((span) => overlaps(span, node))),
  );
  let fixTitle = t('Move “{0}” to a new topic file', title);
  if (detail.topic) fixTitle = t('Move “{0}” into {1}', title, detail.topic.path);
  else if (isPartOfSection) fixTitle = t('Move only “{0}” to a new topic file', title);
  // The operation selects the detail again, so what Claude has since added under a selected heading moves too.
  const lines = { start: selection.start, end: Math.min(selection.end, memory.index.lines.count) };
  const locator = singleNode?.kind === 'detail' ? { memory, lines: singleNode } : undefined;
  return [{ title: fixTitle, operations: [{ op: 'extract', selection: { memory, lines }, locator }] }];
}

/** Returns the fixes that move the detail of an entry or an inline section to a topic. */
export function getItemFixes(memory: Memory, item: IndexItem): DetailFix[] {
  return item.kind === 'entry' ? getEntryFixes(memory, item) : getDetailFixes(memory, item);
}

/** Returns the snapshot after `fix`. It bypasses the registry, so that `check` does not load every operation. */
export function simulateFix(memory: Memory, { operations: [operation] }: DetailFix): Memory {
  return (operation.op === 'extract' ? executeExtract(memory, operation) : executeReword(memory, operation)).after;
}

/** Returns the items whose detail can move, largest first by the binding limit. */
export function rankMovableDetails(memory: Memory): IndexItem[] {
  const { bindingLimit } = memory.budget;
  const hasDetail = (item: IndexItem): boolean => {
    if (item.kind !== 'entry') return isLargerThanEntry(item);
    return (item.end > item.start + 1 || isLongEntry(memory, item)) && !!findWritableTopic(memory, item.path);
  };
  return getIndexItems(memory)
    .filter((item) => hasDetail(item) && !isPinned(memory, item))
    .map((item) => ({ item, size: measureDetail(memory, item)[bindingLimit] }))
    .filter(({ size }) => size > 1)
    .sort((a, b) => b.size - a.size)
    .map(({ item }) => item);
}

export function getLargestDetailFixes(memory: Memory): DetailFix[] {
  const largest = rankMovableDetails(memory).find((item) => getItemFixes(memory, item).length > 0);
  if (!largest) return [];
  const title = t('Move the largest detail, “{0}”, out of the index', getItemTitle(memory, largest));
  return getItemFixes(memory, largest).map((fix) => ({ ...fix, title }));
}

export function measureDetail(memory: Memory, item: IndexItem): Size {
  return item.kind === 'entry' ? measureSpans(memory, [item]) : item;
}

function getEntryFixes(memory: Memory, entry: Entry): DetailFix[] {
  const line = findWritableTopic(memory, entry.path) && shortenEntryLine(memory, entry);
  // A fix must clear its finding, so an entry that would stay long is offered one only for its nested lines.
  if (!line || (line.length > MAX_ENTRY_LENGTH && entry.end === entry.hookEnd)) return [];
  const title = isLongEntry(memory, entry)
    ? t('Shorten the line, keeping its full text in {0}', entry.path)
    : t('Move the detail into {0}', entry.path);
  return [{ title, operations: [{ op: 'reword', entry: { memory, lines: entry } }] }];
}
