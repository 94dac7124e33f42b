// Moves the selected detail to a topic, and derives the title, hook and type from the text.
//
//   ## Weekdays                    →   - [Weekdays](feedback_weekdays.md) — Always check with `date`; Never guess
//   - Always check with `date`
//   - Never guess
import { t } from '@vscode/l10n';
import type { EditResult } from '../change/edit-result';
import { resolveAnchor, type Anchor } from '../change/relocate-span';
import { isLoaded } from '../claude/budget';
import { groupConsecutive } from '../collections';
import { UserError } from '../errors';
import type { Block } from '../markdown/blocks';
import type { MemoryType } from '../markdown/frontmatter';
import { guessType } from '../model/guess-type';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { targetsTopic, type Entry } from '../model/outline/entry';
import { groupIntoUnits } from '../model/outline/items';
import { findNodesInSpan, getOutline, isNumbered, type OutlineNode, type Section } from '../model/outline/outline';
import { isPinned } from '../model/outline/pins';
import { computeReachability } from '../model/reachability';
import { summarizeText, type Summary } from '../model/summary';
import { contains, overlaps, type Span } from '../text/lines';
import { isJapanese } from '../text/strip-markdown';
import { executeInBatch } from './batch';
import type { Wording } from './list';
import { findWritableTopic, formatIndexText, stageMove, type MoveOperation } from './move';
import { MAX_DESCRIPTION_LENGTH } from './new-topic';

interface ExtractOperation {
  selection: Anchor;
  /** The lines that identify `selection` in a later snapshot. Defaults to `selection` itself. */
  locator?: Anchor;
  /** Defaults to words taken from the text. */
  wording?: Wording;
  /** Puts the entry above the cutoff even if the text was past it. */
  loadsEntry?: boolean;
  /** `top` never creates a topic list, which would be left empty if the entry is removed next. */
  entryPosition?: 'source' | 'top';
}

/** Whole blocks of the index that can move to one topic. */
export interface Detail {
  /** The lines that move, in index order. */
  spans: [Span, ...Span[]];
  /** A heading or lead-in that stays in the index, and is copied to the topic. */
  heading?: Span;
  /** The spans are rows of the table with this header. It stays, and is copied to the topic. */
  tableHeader?: Span;
  /** The existing topic to append to. */
  topic?: Note;
  /** The parent section's title, which distinguishes this detail from similar ones in other sections. */
  context?: string;
}

/** The content of the topic that a detail becomes. */
interface TopicDescription extends Summary {
  type: MemoryType;
  body: string;
}

const MAX_QUALIFIED_TITLE_LENGTH = 90;

export function executeExtract(memory: Memory, operation: ExtractOperation): EditResult {
  const { selection, locator = selection, wording, loadsEntry, entryPosition = 'source' } = operation;
  const shift = resolveAnchor(memory, locator).start - locator.lines.start;
  const detail = requireDetail(memory, { start: selection.lines.start + shift, end: selection.lines.end + shift });
  const derived = describeDetail(memory, detail);
  const description = wording ? { ...derived, title: wording.title, getHook: () => wording.hook } : derived;
  const moveTo = (position: 'source' | 'top'): EditResult => ({
    ...executeInBatch(memory, stageMove, createDetailMove(detail, description, { position })),
    isTypeGuessed: !detail.topic,
  });
  const result = moveTo(entryPosition);
  // The topic list is at the end of the index, which may be past the cutoff.
  const mustLoad = loadsEntry || isLoaded(memory.budget, memory.index.lines.getStartOffset(detail.spans[0].start));
  return mustLoad && computeReachability(result.after).get(result.subject ?? '') !== 'loaded' ? moveTo('top') : result;
}

export function requireDetail(memory: Memory, selection: Span): Detail {
  const detail = selectDetail(memory, selection);
  if (detail) return detail;
  throw createNoDetailError();
}

export function createNoDetailError(): UserError {
  const message = t(
    'There is no detail to move here. Select a section, a bullet, a paragraph, a table or a code block.',
  );
  return new UserError('not-applicable', message);
}

export function createDetailMove(
  { spans, heading, topic }: Detail,
  { title, type, getHook }: TopicDescription,
  entryOptions?: Partial<MoveOperation['entry']>,
): MoveOperation {
  return {
    sources: spans,
    leadIn: heading,
    destination: topic?.path ?? { name: title, type, description: getHook(MAX_DESCRIPTION_LENGTH) || title },
    entry: { title, getHook, ...entryOptions },
  };
}

export function describeDetail(memory: Memory, detail: Detail): TopicDescription {
  const { spans, heading, tableHeader, topic, context } = detail;
  const body = formatIndexText(memory, [heading ?? [], tableHeader ?? [], spans].flat());
  // A line that only links to the topic is excluded from the summary.
  const text = topic ? body.replace(/^(?!#).*\.md\b.*$/gm, '') : body;
  const fallbackTitle = findEnclosingSection(memory, spans[0])?.title ?? (isJapanese(memory.index.text) ? 'メモ' : '');
  const summary = summarizeText(text, fallbackTitle);
  const qualifiedTitle = context ? `${context}: ${summary.title}` : summary.title;
  const title = qualifiedTitle.length <= MAX_QUALIFIED_TITLE_LENGTH ? qualifiedTitle : summary.title;
  return { ...summary, title, body, type: guessType(qualifiedTitle, body) };
}

/** Returns the detail in `selection`, extended to blocks that must stay together. A heading alone selects its section. */
export function selectDetail(memory: Memory, selection: Span): Detail | undefined {
  const outline = getOutline(memory);
  const selectedNodes = findNodesInSpan(outline, selection);
  const [first] = selectedNodes;
  if (!first || isPinned(memory, selection)) return undefined;
  if (selectedNodes.length === 1 && first.kind === 'detail' && selection.start > first.start) {
    const nested = findNestedItems(first.block, selection);
    if (nested) return { spans: [nested] };
  }
  const section = outline.sectionByHeading.get(first);
  if (section && selectedNodes.length === 1)
    return isPinned(memory, section) ? undefined : getMovableDetail(memory, findNodesInSpan(outline, section));

  const units = groupIntoUnits(memory, outline.nodes, false).filter((unit) =>
    unit.some((node) => overlaps(node, selection)),
  );
  const [leadIn] = units[0] ?? [];
  const isPlainItem = (node: OutlineNode): boolean =>
    node.kind === 'detail' && node.block.kind === 'item' && !isNumbered(memory.index.lines, node);
  // A bullet can leave its list, since its entry replaces it under the lead-in. A step cannot leave its procedure.
  if (selectedNodes.every(isPlainItem) && leadIn && !isPlainItem(leadIn))
    return { spans: [getCoveringSpan(selectedNodes)], heading: leadIn };
  const fullSpan = getCoveringSpan([...selectedNodes, ...units.flat()].sort((a, b) => a.start - b.start));
  return isPinned(memory, fullSpan) ? undefined : getMovableDetail(memory, findNodesInSpan(outline, fullSpan));
}

/** Returns the part of `nodes` that can move. Entries stay, as does any heading with content left under it. */
export function getMovableDetail(memory: Memory, nodes: readonly OutlineNode[]): Detail | undefined {
  const [first] = nodes;
  if (!first || !nodes.some((node) => node.kind === 'detail')) return undefined;
  const fullSpan = getCoveringSpan(nodes);
  const topic = findNamedTopic(memory, nodes);
  const mustStay = (node: OutlineNode): boolean =>
    node.kind === 'structure' || (node.kind === 'entry' && !(node.path === topic?.path && isBareLink(node)));
  const canMove = (node: OutlineNode): boolean => {
    if (node.kind !== 'heading') return !mustStay(node);
    const section = getSection(memory, node);
    const isRetained = (own: OutlineNode): boolean =>
      mustStay(own) || (own.kind !== 'rule' && !contains(fullSpan, own));
    if (section.isRoot || section.ownNodes.some(isRetained)) return false;
    return !(contains(fullSpan, section) && findNodesInSpan(getOutline(memory), section).some(mustStay));
  };

  const [span, ...otherSpans] = groupConsecutive(nodes, canMove)
    .filter((run) => run.some((node) => node.kind !== 'rule'))
    .map(getCoveringSpan);
  if (!span) return undefined;
  const keepsHeading = first.kind === 'heading' && span.start > first.start && !getSection(memory, first).isRoot;
  return { spans: [span, ...otherSpans], heading: keepsHeading ? first : undefined, topic };
}

/** Returns the single topic that a section names in its heading, or in a first line such as "See x.md. In short:". */
function findNamedTopic(memory: Memory, [heading, ...rest]: readonly OutlineNode[]): Note | undefined {
  if (heading?.kind !== 'heading' || rest.some((node) => node.kind === 'heading')) return undefined;
  const references = getOutline(memory).getLineReferences(heading.start);
  const paths = references.filter(targetsTopic).map(({ target }) => target.path);
  const [leadNode] = rest;
  if (leadNode?.kind === 'entry' && leadNode.shape === 'line' && isBareLink(leadNode)) paths.push(leadNode.path);
  return new Set(paths).size === 1 ? findWritableTopic(memory, paths[0]) : undefined;
}

function isBareLink(entry: Entry): boolean {
  return !entry.hookStart && !entry.referencesOtherTopics;
}

export function findEnclosingSection(memory: Memory, span: Span): Section | undefined {
  return getOutline(memory).sections.findLast((section) => !section.isRoot && contains(section, span));
}

function getSection(memory: Memory, heading: OutlineNode): Section {
  return getOutline(memory).sectionByHeading.get(heading) as Section;
}

function getCoveringSpan(run: readonly OutlineNode[]): Span {
  return { start: run[0]?.start ?? 0, end: run.at(-1)?.end ?? 0 };
}

/** Returns the lines of the deepest list items in `block` that cover `selection`. */
function findNestedItems(block: Block, selection: Span): Span | undefined {
  const children = block.children.filter((child) => overlaps(child, selection));
  const [first] = children;
  const last = children.at(-1);
  if (block.kind !== 'item' || first?.kind !== 'item' || !last) return undefined;
  const deeper = first === last && selection.start > first.start ? findNestedItems(first, selection) : undefined;
  return deeper ?? { start: first.start, end: last.end };
}
