// Moves text from the index to a topic, verbatim and under copies of its headings, and leaves one entry for it.
// Quick fixes, Make It Fit and plans all move text through this operation.
//
//   ## Hosts                  →   ## Hosts
//   - alpha is primary            - [Primary](primary.md) — which host is primary
//   - Never restart beta          - Never restart beta
import { t } from '@vscode/l10n';
import { getUnwritableReason, type EditBuilder } from '../change/edit-builder';
import { requireNote } from '../change/relocate-span';
import { isLoaded } from '../claude/budget';
import { UserError } from '../errors';
import { SUB_INDEX, type MemoryType } from '../markdown/frontmatter';
import { guessType } from '../model/guess-type';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { isTopLevel } from '../model/outline/insertion-line';
import { isSubIndex } from '../model/outline/listings';
import { findNodesInSpan, getOutline, getParentHeadings, type OutlineNode } from '../model/outline/outline';
import { detectIndexStyle, formatEntryLine } from '../model/outline/style';
import { getIndent, mergeSpans, toLineSpan, type Span } from '../text/lines';
import { isJapanese } from '../text/strip-markdown';
import type { Batch, EntryPosition, Parent, StagedResult } from './batch';
import { allocateTopicPath, createTopic } from './new-topic';

export interface MoveOperation {
  /** In index order. A heading, label or table header among them leaves only if nothing remains under it. */
  sources: readonly Span[];
  /** Text that stays in the index and is copied above the moved text. */
  leadIn?: Span;
  /** The path of a topic to append to, or a topic to create. */
  destination: string | NewDestination;
  /** Undefined if the index already has an entry for `destination`. */
  entry?: {
    title: string;
    /** Returns a hook of about `capacity` characters at most. */
    getHook: (capacity: number) => string;
    maxLength?: number;
    position?: EntryPosition;
  };
}

interface NewDestination {
  /** The words of the file name. */
  name: string;
  description: string;
  /** Inferred from `name` and the text if undefined. */
  type?: MemoryType;
  isSubIndex?: boolean;
  /** In milliseconds. Defaults to the modification time of the index. */
  modified?: number;
}

/** The selected lines of one outline node. */
interface Fragment extends Span {
  node: OutlineNode;
}

/** The two blank lines and the heading that the first entry of a topic list may add. */
const TOPIC_LIST_HEADING = ['', '## Topics', ''];

export function stageMove(batch: Batch, { sources, leadIn, destination, entry }: MoveOperation): StagedResult {
  const { memory } = batch;
  const fragments = sources.flatMap((span) => splitIntoFragments(memory, span));
  const selectedParents = fragments.flatMap((fragment) => toParent(memory, fragment) ?? []);
  const content = fragments.filter((fragment) => !toParent(memory, fragment));
  const first = content.find(({ node }) => node.kind !== 'rule') ?? fragments[0];
  if (!first) throw createNoContentError();
  batch.assertUnpinned(content, batch.pinnedSpans);
  batch.assertUnclaimed(content, batch.removedLines, batch.reorderedLines, batch.rewrites);

  const parents = [...findParents(memory, fragments), ...selectedParents];
  const body = formatIndexText(memory, [...parents, ...(leadIn ? [leadIn] : []), ...content]);
  const path = writeDestination(batch.builder, destination, body);
  for (const fragment of content) batch.removeLines(fragment);
  const text = entry && formatEntryLine(detectIndexStyle(memory), entry.title, path, entry.getHook, entry.maxLength);
  estimateSaving(batch, fragments, text);
  const placement = { position: entry?.position ?? 'source', sourceLine: first.start };
  const pendingEntry = text ? { text, ...placement, indent: getEntryIndent(memory, first) } : undefined;
  batch.moves.push({ parents, selectedParents, entry: pendingEntry });
  return { title: t('Moved “{0}” to {1}', entry?.title ?? path, path), subject: path };
}

/** Joins `spans` of the index in order. A blank line separates non-adjacent ones, except within a table or an entry list. */
export function formatIndexText(memory: Memory, spans: readonly Span[]): string {
  const { lines } = memory.index;
  const { lineEnd } = detectIndexStyle(memory);
  const findNode = (line: number): OutlineNode | undefined => findNodesInSpan(getOutline(memory), toLineSpan(line))[0];
  const continuesBlock = (previous: Span, { start }: Span): boolean => {
    const node = findNode(start);
    if (node?.kind !== 'entry') return !!node && isTable(node) && start > node.start;
    return node.shape === 'row' || (node.shape === 'item' && findNode(previous.end - 1)?.kind !== 'detail');
  };
  return mergeSpans(lines, spans)
    .map((span, index, merged) => {
      const previous = merged[index - 1];
      const text = lines.slice(span);
      return (previous && !continuesBlock(previous, span) ? lineEnd : '') + text + (text.endsWith('\n') ? '' : lineEnd);
    })
    .join('');
}

/** Returns the topic at `path` if text can be appended to it. */
export function findWritableTopic(memory: Memory, path: string | undefined): Note | undefined {
  const note = memory.notes.get(path ?? '');
  return note?.role === 'topic' && !getUnwritableReason(note) ? note : undefined;
}

/** False for text that never loads, such as a comment. */
export function usesBudget({ budget, index }: Memory, { start }: Span): boolean {
  return isLoaded({ ...budget, cutoff: undefined }, index.lines.getStartOffset(start));
}

/** Appends `text` to `topic`, under a heading that names the index as its source unless it has one of its own. */
export function appendFromIndex(builder: EditBuilder, topic: Note, text: string): void {
  const heading = isJapanese(topic.body + text) ? '## インデックスから移動' : '## From the index';
  const hasHeading = text.startsWith('#') || topic.text.startsWith(heading, topic.text.lastIndexOf('\n#') + 1);
  const needsHeading = !hasHeading && !isSubIndex(topic) && !builder.hasAppendedTo(topic);
  builder.append(topic, needsHeading ? `${heading}\n\n${text}` : text);
}

function writeDestination(builder: EditBuilder, destination: MoveOperation['destination'], body: string): string {
  const { memory } = builder;
  if (typeof destination === 'string') {
    appendFromIndex(builder, requireNote(memory, destination), body);
    return destination;
  }
  const { name, description, type = guessType(name, body), modified = memory.index.file.mtimeMs } = destination;
  const role = destination.isSubIndex ? SUB_INDEX : undefined;
  const path = role ? allocateTopicPath(builder, `index ${name}`) : allocateTopicPath(builder, name, type);
  createTopic(builder, path, { type, body, description, modified, role });
  return path;
}

function splitIntoFragments(memory: Memory, span: Span): Fragment[] {
  return findNodesInSpan(getOutline(memory), span).map((node) => ({
    node,
    start: Math.max(node.start, span.start),
    end: Math.min(node.end, span.end),
  }));
}

function isTable(node: OutlineNode): boolean {
  return node.kind !== 'entry' && node.block.kind === 'table';
}

/** Returns undefined unless other lines of the index are under `fragment`. */
function toParent(memory: Memory, { node, start, end }: Fragment): Parent | undefined {
  if (node.kind === 'entry' || start !== node.block.start) return undefined;
  const section = getOutline(memory).sectionByHeading.get(node);
  if (section) return section.isRoot ? undefined : { kind: 'heading', start, end, scopeEnd: section.end };
  if (end >= node.block.end || (node.kind !== 'structure' && !isTable(node))) return undefined;
  return { kind: isTable(node) ? 'table-header' : 'label', start, end, scopeEnd: node.block.end };
}

function findParents(memory: Memory, fragments: readonly Fragment[]): Parent[] {
  const parentNodes = new Set(fragments.flatMap(({ node }) => getParentHeadings(memory, node)));
  const tableRows = fragments.filter(({ node, start }) => isTable(node) && start > node.start);
  // A table's header is its first two lines.
  return [...parentNodes, ...new Set(tableRows.map(({ node }) => node))].flatMap(
    (node) => toParent(memory, { node, start: node.start, end: isTable(node) ? node.start + 2 : node.end }) ?? [],
  );
}

/** The entry for a nested item stays nested under the same parent. */
function getEntryIndent(memory: Memory, { node, start }: Fragment): string {
  const isCode = node.kind !== 'entry' && node.block.kind === 'code';
  const isNested = !isCode && (start > node.start || !isTopLevel(memory, node));
  return isNested ? getIndent(memory.index.lines.getLine(start)) : '';
}

function estimateSaving(batch: Batch, fragments: readonly Fragment[], entryText: string | undefined): void {
  const { lines } = batch.memory.index;
  // The entry that replaces a section usually goes to the topic list.
  const isListed = fragments[0]?.node.kind === 'heading';
  const startsList = isListed && !batch.moves.some(({ selectedParents }) => selectedParents.length > 0);
  for (const [index, { start, end }] of mergeSpans(lines, fragments).entries()) {
    const freesBlankLine = (isListed || index > 0) && start > 0 && lines.isBlank(start - 1) && lines.isBlank(end);
    batch.addSaving({ start: freesBlankLine ? start - 1 : start, end }, []);
  }
  batch.addSaving({ start: 0, end: 0 }, [...(startsList ? TOPIC_LIST_HEADING : []), ...(entryText ? [entryText] : [])]);
}

export function createNoContentError(): UserError {
  return new UserError('invalid-plan', t('The blocks are only headings. Include the blocks under them.'));
}
