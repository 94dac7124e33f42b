import { isLoaded, type Size } from '../../claude/budget';
import { memoize, groupConsecutive, sum } from '../../collections';
import { MAX_ENTRY_LENGTH } from '../../limits';
import { maskSecrets } from '../../secrets/detect';
import { splitLines, type Span } from '../../text/lines';
import { isLeadIn } from '../../text/sentences';
import { getLineMarkers, stripMarkdown } from '../../text/strip-markdown';
import { truncateText } from '../../text/truncate';
import type { Memory } from '../memory';
import type { Note } from '../note';
import { getNoteTitle, toTitle } from '../summary';
import { getEntryTitle, type Entry } from './entry';
import { getEntriesByPath, getOutline, getParentHeadings, isNumbered, type OutlineNode, type Section } from './outline';

/** The detail nodes of one section. In a root section, each consecutive group is a separate inline section. */
export interface InlineSection extends Span, Size {
  kind: 'inlineSection';
  section: Section;
  details: OutlineNode[];
}

/** A part of the index that the UI presents as one memory. */
export type IndexItem = Entry | InlineSection;

/** A selected topic or, if `lines` is set, a selected inline section. `note` is the version at selection time. */
export interface TopicOrSection {
  note: Note;
  lines?: Span;
}

const MAX_EXCERPT_LENGTH = 60;

export const getInlineSections = memoize((memory: Memory): InlineSection[] =>
  getOutline(memory).sections.flatMap((section) => {
    const groups = section.isRoot ? groupConsecutive(section.ownNodes, isDetail) : [section.ownNodes.filter(isDetail)];
    return groups.flatMap((details): InlineSection[] => {
      const first = details[0];
      const last = details.at(-1);
      if (!first || !last) return [];
      const start = section.isRoot ? first.start : section.start;
      return [{ kind: 'inlineSection', section, details, start, end: last.end, ...measureSpans(memory, details) }];
    });
  }),
);

export const getIndexItems = memoize((memory: Memory): IndexItem[] =>
  [...getOutline(memory).entries, ...getInlineSections(memory)].sort((a, b) => a.start - b.start),
);

/** Returns the items that do not load completely, excluding entries that duplicate a loaded line. */
export const getUnloadedItems = memoize((memory: Memory): IndexItem[] => {
  const { budget } = memory;
  if (!budget.cutoff && budget.droppedSpans.length === 0) return [];
  // Most entries differ in this fingerprint, which avoids hashing or comparing their text on every keystroke.
  const getFingerprint = (text: string): number => text.length * 256 + (text.charCodeAt(text.length >> 1) & 255);
  const loadedLines = splitLines(budget.loadedText).map((line) => line.trim());
  const loadedByFingerprint = Map.groupBy(loadedLines, getFingerprint);
  const isDuplicate = (item: IndexItem): boolean => {
    const text = memory.index.lines.slice(item).trim();
    return item.kind === 'entry' && !!loadedByFingerprint.get(getFingerprint(text))?.includes(text);
  };
  return getIndexItems(memory).filter((item) => !isItemLoaded(memory, item) && !isDuplicate(item));
});

/** Whether a leading `---` causes Claude Code to drop items as frontmatter. */
export function hidesItemsAsFrontmatter(memory: Memory): boolean {
  const hasFrontmatter = memory.budget.droppedSpans[0]?.kind === 'frontmatter';
  return hasFrontmatter && getUnloadedItems(memory).some((item) => isParsedAsFrontmatter(memory, item));
}

export function isItemLoaded(memory: Memory, item: IndexItem): boolean {
  const { budget, index } = memory;
  if (item.kind === 'entry' && !isLoaded(budget, item.reference.start)) return false;
  if (isParsedAsFrontmatter(memory, item)) return false;
  return index.lines.toOffsetSpan(item).end <= (budget.cutoff?.offset ?? Infinity);
}

/** Whether `item` is between a leading `---` and the next, which Claude Code parses as frontmatter. */
export function isParsedAsFrontmatter({ budget, index }: Memory, item: IndexItem): boolean {
  const [first] = budget.droppedSpans;
  if (first?.kind !== 'frontmatter') return false;
  return index.text.slice(index.lines.getStartOffset(item.start), first.end).trim() !== '';
}

export function getItemTitle(memory: Memory, item: IndexItem): string {
  if (item.kind === 'entry') return getEntryTitle(memory, item);
  return (item.section.isRoot ? '' : toTitle(item.section.title)) || getExcerpt(memory, item);
}

/** Returns the display name of `node` for messages. */
export function getNodeTitle(memory: Memory, node: OutlineNode): string {
  return node.kind === 'entry' ? getEntryTitle(memory, node) : getExcerpt(memory, node);
}

function getExcerpt({ index }: Memory, { start }: Span): string {
  return truncateText(stripMarkdown(maskSecrets(index.lines.getLine(start))).replace(/^📌 ?/u, ''), MAX_EXCERPT_LENGTH);
}

/** Returns the title of the first entry for `note`, falling back to the title in the note. */
export function getTopicTitle(memory: Memory, note: Note): string {
  const [entry] = getEntriesByPath(memory).get(note.path) ?? [];
  return entry && !entry.referencesOtherTopics ? getEntryTitle(memory, entry) : getNoteTitle(note);
}

export function measureSpans({ index: { lines } }: Memory, spans: readonly Span[]): Size {
  return {
    lines: sum(spans, ({ start, end }) => end - start),
    characters: sum(spans, ({ start, end }) => lines.getStartOffset(end) - lines.getStartOffset(start)),
  };
}

/** Whether replacing content of this size with an entry would shrink the index. */
export function isLargerThanEntry({ lines, characters }: Size): boolean {
  return lines > 1 || characters > MAX_ENTRY_LENGTH;
}

export function isDetail(node: OutlineNode): boolean {
  return node.kind === 'detail';
}

/**
 * Groups the detail in `nodes` into units that must move together: a lead-in with its list, or numbered steps. With
 * `includesCode`, a code block also joins the preceding text, which explains it.
 */
export function groupIntoUnits(memory: Memory, nodes: readonly OutlineNode[], includesCode = true): OutlineNode[][] {
  const { lines } = memory.index;
  const units: OutlineNode[][] = [];
  const getBlockKind = (node?: OutlineNode): string | undefined =>
    node?.kind === 'detail' ? node.block.kind : undefined;
  for (const [index, node] of nodes.entries()) {
    if (node.kind !== 'detail') continue;
    const unit = units.at(-1);
    const previous = nodes[index - 1];
    const continuesUnit = (first: OutlineNode, last: OutlineNode): boolean => {
      if (isLeadIn(lines.slice(last)) && (getBlockKind(last) !== 'item' || getBlockKind(node) !== 'item')) return true;
      if (getBlockKind(node) === 'code' && includesCode) return true;
      const isInProcedure = isNumbered(lines, node) && unit?.some((step) => isNumbered(lines, step));
      const hasLeadIn = getBlockKind(first) === 'paragraph' && isLeadIn(lines.slice(first));
      return isInProcedure || (hasLeadIn && getBlockKind(node) === 'item' && getBlockKind(last) === 'item');
    };
    if (unit?.[0] && previous && previous === unit.at(-1) && continuesUnit(unit[0], previous)) unit.push(node);
    else units.push([node]);
  }
  return units;
}

/**
 * Maps each duplicate entry to its original. A duplicate under a different heading may be intentional, so automatic
 * removal passes `requiresSameHeading`.
 */
export function findDuplicateEntries(memory: Memory, requiresSameHeading = false): Map<Entry, Entry> {
  const duplicates = new Map<Entry, Entry>();
  for (const entries of getEntriesByPath(memory).values()) {
    if (entries.length < 2) continue;
    const originalByKey = new Map<string, Entry>();
    // Skips lines such as "See x.md", which may validly end several sections.
    for (const entry of entries.filter(({ hookStart }) => hookStart)) {
      const text = memory.index.lines.slice(entry);
      const headingLine = requiresSameHeading && getParentHeadings(memory, entry).at(-1)?.start;
      const key = `${headingLine} ${text.slice(getLineMarkers(text).length).replace(/\s+/g, ' ').trim()}`;
      const original = originalByKey.get(key);
      if (original && (isItemLoaded(memory, original) || !isItemLoaded(memory, entry))) duplicates.set(entry, original);
      else originalByKey.set(key, entry);
    }
  }
  return duplicates;
}
