// Operations that are staged in a batch all use the line numbers of one snapshot, and the index is rewritten once.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { extendEdit, type EditResult } from '../change/edit-result';
import { insertItems, isListItem, removeSpans, replaceWithItems } from '../change/index-lines';
import type { Size } from '../claude/budget';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import { findEndInsertionLine, findTopInsertionLine } from '../model/outline/insertion-line';
import { measureSpans } from '../model/outline/items';
import { isSubIndex } from '../model/outline/listings';
import { findNodesInSpan, getOutline } from '../model/outline/outline';
import { isPinned } from '../model/outline/pins';
import { contains, mergeSpans, overlaps, splitLines, toLineSpan, type Span } from '../text/lines';
import { isJapanese } from '../text/strip-markdown';

/** The part of an `EditResult` that a staged operation determines. */
export type StagedResult = Pick<EditResult, 'title' | 'subject' | 'isTypeGuessed'>;

export type Stager<Args> = (batch: Batch, args: Args) => StagedResult;

interface Insertion {
  /** The line before which to insert. */
  line: number;
  /** Evaluated by `finish`, so that it reflects operations staged later. */
  getLines: () => string[];
  /** The lines are entries without bullets among others of that kind, and need no blank lines around them. */
  isBare?: boolean;
}

/** A heading, a group's label or a table's header. */
export interface Parent extends Span {
  kind: 'heading' | 'label' | 'table-header';
  /** The line after the last one that is under it. */
  scopeEnd: number;
}

/** `source` falls back to `topic-list` where the entry would come under a heading that its text was not under. */
export type EntryPosition = 'source' | 'topic-list' | 'top';

interface PendingMove {
  /** The parents of all of the moved text. */
  parents: readonly Parent[];
  /** The parents that the operation selected. They leave if nothing else remains under them. */
  selectedParents: readonly Parent[];
  entry?: { text: string; position: EntryPosition; sourceLine: number; indent: string };
}

const TOPIC_LIST_TITLES = { en: 'Topics', ja: 'トピック' };

/** An operation validates before it stages anything, so a batch remains usable after one throws. */
export class Batch {
  /** For edits outside the index, and for index edits that overlap no removed or rewritten line. */
  readonly builder: EditBuilder;
  /** An estimate of how much the staged operations shrink the index. */
  readonly savedSize: Size = { lines: 0, characters: 0 };
  readonly pinnedSpans: Span[] = [];
  readonly insertions: Insertion[] = [];
  readonly moves: PendingMove[] = [];
  /** Lines that leave the index. */
  readonly removedLines = new Set<number>();
  /** Lines that an insertion writes elsewhere in the index. */
  readonly reorderedLines = new Set<number>();
  /** The replacement of each rewritten line. */
  readonly rewrites = new Map<number, readonly string[]>();

  constructor(readonly memory: Memory) {
    this.builder = new EditBuilder(memory);
  }

  /** Returns the lines of `span`, including staged rewrites. */
  getLines(span: Span): string[] {
    return listLineIndexes(span).flatMap((line) => this.rewrites.get(line) ?? this.memory.index.lines.getLine(line));
  }

  rewriteLines(span: Span, lines: readonly string[]): void {
    for (const line of listLineIndexes(span)) this.rewrites.set(line, line === span.start ? lines : []);
    this.addSaving(span, lines);
  }

  removeLines(span: Span): void {
    for (const line of listLineIndexes(span)) this.removedLines.add(line);
  }

  /** Adds the effect of replacing `span` with `lines` to `savedSize`. */
  addSaving(span: Span, lines: readonly string[]): void {
    const size = measureSpans(this.memory, [span]);
    this.savedSize.lines += size.lines - lines.length;
    this.savedSize.characters += size.characters - lines.join('').length - lines.length;
  }

  /** Throws if an earlier operation has put a line of `spans` in one of `claims`. */
  assertUnclaimed(spans: readonly Span[], ...claims: { has: (line: number) => boolean }[]): void {
    const claimed = spans.find(({ start }) => claims.some((claim) => claim.has(start)));
    if (claimed) throw new UserError('invalid-plan', t('Block {0} is already in an earlier step.', claimed.start + 1));
  }

  /** Throws if a line of `spans` is pinned in the snapshot, or overlaps one of `pinnedSpans`. */
  assertUnpinned(spans: readonly Span[], pinnedSpans: readonly Span[] = []): void {
    const pinned = spans.find((span) => isPinned(this.memory, span) || pinnedSpans.some((pin) => overlaps(pin, span)));
    if (pinned) throw new UserError('pinned', t('Block {0} is pinned, and must stay.', pinned.start + 1));
  }

  finish(): EditResult {
    const { memory, builder } = this;
    const { topicListLines, subIndexLines } = placeEntries(this);
    const vacatedLines = this.removedLines.union(this.reorderedLines);
    for (const [line, lines] of this.rewrites)
      if (!vacatedLines.has(line)) builder.replaceLines(memory.index, toLineSpan(line), lines);

    const gaps = mergeSpans(memory.index.lines, [...vacatedLines].map(toLineSpan));
    const insertionsByGap = Map.groupBy(
      this.insertions.toSorted((a, b) => a.line - b.line),
      ({ line }) => gaps.find((gap) => contains(gap, { start: line, end: line })) ?? line,
    );
    for (const gap of gaps) if (!insertionsByGap.has(gap)) this.closeGap(gap, insertionsByGap.has(gap.start - 1));
    for (const [gap, group] of insertionsByGap)
      this.fillGap(typeof gap === 'number' ? { start: gap, end: gap } : gap, group);

    const withSubIndexes = extendEdit(builder.finish(''), (next) => insertSubIndexEntries(next, subIndexLines));
    return extendEdit(withSubIndexes, (next) => appendToTopicList(next, topicListLines));
  }

  private closeGap(gap: Span, keepsBlankLine: boolean): void {
    const { index } = this.memory;
    const next = index.lines.getLine(gap.end);
    // A paragraph that came to follow an item directly would be parsed as part of it.
    const needsSeparator =
      gap.start > 0 && isListItem(index.lines.getLine(gap.start - 1)) && /^[^\s#]/.test(next) && !isListItem(next);
    if (needsSeparator || keepsBlankLine) this.builder.replaceLines(index, gap, needsSeparator ? [''] : []);
    else removeSpans(this.builder, [gap]);
  }

  private fillGap(gap: Span, insertions: readonly Insertion[]): void {
    const lines: string[] = [];
    for (const insertedLines of insertions.map(({ getLines }) => getLines())) {
      const [first = ''] = insertedLines;
      if (first && isListItem(lines.at(-1) ?? '') && !isListItem(first)) lines.push('');
      lines.push(...insertedLines.flatMap(splitLines));
    }
    if (insertions.every(({ isBare }) => isBare)) this.builder.replaceLines(this.memory.index, gap, lines);
    else replaceWithItems(this.builder, gap, lines);
  }
}

/** Stages one operation in a batch of its own. */
export function executeInBatch<Args>(memory: Memory, stage: Stager<Args>, args: Args): EditResult {
  const batch = new Batch(memory);
  const result = stage(batch, args);
  return { ...batch.finish(), ...result };
}

export function listLineIndexes({ start, end }: Span): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

/** Stages the removal of emptied parents and the entries that replace their text. Returns the other entries. */
function placeEntries(batch: Batch): Record<'topicListLines' | 'subIndexLines', string[]> {
  const { moves, removedLines } = batch;
  const insertions: Insertion[] = [];
  const topicListLines: string[] = [];
  const subIndexLines: string[] = [];
  const removeIfEmpty = (parents: readonly Parent[]): void => {
    // Innermost first, since removing a subsection can empty its section.
    for (const parent of parents.toSorted((a, b) => b.start - a.start))
      if (!removedLines.has(parent.start) && !hasContent(batch, parent, insertions)) batch.removeLines(parent);
  };

  removeIfEmpty(moves.flatMap(({ selectedParents }) => selectedParents));
  for (const { entry, parents } of moves) {
    if (!entry) continue;
    const { text, position, sourceLine } = entry;
    const ownParents = parents.filter(({ start, scopeEnd }) => start <= sourceLine && sourceLine < scopeEnd);
    if (position === 'top') subIndexLines.push(text);
    else if (position === 'topic-list' || !keepsContext(batch, sourceLine, ownParents)) topicListLines.push(text);
    else {
      const losesLabel = ownParents.some(({ kind, start }) => kind === 'label' && removedLines.has(start));
      insertions.push({ line: sourceLine, getLines: () => [(losesLabel ? '' : entry.indent) + text] });
    }
  }
  removeIfEmpty(moves.flatMap(({ parents }) => parents));
  batch.insertions.push(...insertions);
  return { topicListLines, subIndexLines };
}

/** Whether anything but blank lines and horizontal rules remains under `parent`. */
function hasContent({ memory, removedLines }: Batch, parent: Parent, insertions: readonly Insertion[]): boolean {
  for (let line = parent.end; line < parent.scopeEnd; line++) {
    if (removedLines.has(line) || memory.index.lines.isBlank(line)) continue;
    if (findNodesInSpan(getOutline(memory), toLineSpan(line))[0]?.kind !== 'rule') return true;
  }
  return insertions.some(({ line }) => parent.end <= line && line < parent.scopeEnd);
}

/** Whether an entry at `line` would be under no heading but those of `parents`, and would not split a table. */
function keepsContext({ memory, removedLines }: Batch, line: number, parents: readonly Parent[]): boolean {
  if (parents.some(({ kind, start }) => kind === 'table-header' && !removedLines.has(start))) return false;
  const section = getOutline(memory).sections.findLast(({ start }) => start < line && !removedLines.has(start));
  return !section || section.isRoot || parents.some(({ start }) => start === section.start);
}

/** Inserts `lines` after the existing sub-index entries, or at the top. The end stays free for what Claude appends. */
function insertSubIndexEntries(builder: EditBuilder, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const { memory } = builder;
  const lastEntry = getOutline(memory).entries.findLast(({ path }) => isSubIndex(memory.notes.get(path)));
  insertItems(builder, lastEntry?.end ?? findTopInsertionLine(memory), lines);
}

/** Appends `lines` to the section "Topics", which is created unless the index has no sections. */
function appendToTopicList(builder: EditBuilder, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const { memory } = builder;
  const { sections } = getOutline(memory);
  const lastListed = sections.find(({ title }) => Object.values(TOPIC_LIST_TITLES).includes(title))?.ownNodes.at(-1);
  const line = lastListed?.end ?? findEndInsertionLine(memory);
  const firstSection = sections.find(({ isRoot }) => !isRoot);
  if (lastListed || !firstSection) return insertItems(builder, line, lines);
  const title = TOPIC_LIST_TITLES[lines.filter(isJapanese).length * 2 > lines.length ? 'ja' : 'en'];
  builder.insertLines(memory.index, line, ['', `${'#'.repeat(firstSection.level)} ${title}`, '', ...lines]);
}
