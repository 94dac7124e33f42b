import { groupConsecutive, memoize } from '../../collections';
import { isUnclosedFence, type Block } from '../../markdown/blocks';
import { contains, toLineSpan, type Lines, type Span } from '../../text/lines';
import { isLeadIn } from '../../text/sentences';
import type { Memory, ResolvedReference } from '../memory';
import { getHeadingText } from '../summary';
import { targetsTopic, readEntry, type Entry } from './entry';

/**
 * - `detail`: a block with its own content, which could move to a topic.
 * - `structure`: a block that groups entries (a table header, a group label, a link definition) or never loads.
 */
interface BlockNode extends Span {
  kind: 'heading' | 'detail' | 'structure' | 'rule';
  block: Block;
}

/** The index is a sequence of nodes, separated only by blank lines. */
export type OutlineNode = Entry | BlockNode;

/** A heading with its content and subsections. The content before the first heading is a section of level 0. */
export interface Section extends Span {
  title: string;
  level: number;
  heading?: BlockNode;
  /** The nodes between the heading and the first subsection. */
  ownNodes: OutlineNode[];
  subsections: Section[];
  /** True for the level 0 section, and for the section whose heading is the title of the index. */
  isRoot: boolean;
}

interface Outline {
  nodes: OutlineNode[];
  entries: Entry[];
  sections: Section[];
  sectionByHeading: ReadonlyMap<OutlineNode | undefined, Section>;
  getLineReferences: (line: number) => ResolvedReference[];
}

type EntryReader = (span: Span, shape: Entry['shape']) => Entry | undefined;

/** A numbered list with more links than this is a list of entries, not a procedure. */
export const MAX_PROCEDURE_STEPS = 20;

export const getOutline = memoize((memory: Memory): Outline => {
  const { lines, blocks } = memory.index;
  const referencesByLine: (ResolvedReference[] | undefined)[] = [];
  for (const resolved of memory.getReferences(memory.index))
    (referencesByLine[resolved.reference.line] ??= []).push(resolved);
  const getLineReferences = (line: number): ResolvedReference[] => referencesByLine[line] ?? [];
  const readSpan: EntryReader = (span, shape) => readEntry(memory, span, shape, getLineReferences(span.start));

  const nodesByBlock = blocks.map((block) => parseBlockNodes(memory, block, readSpan));
  reclassifyLists(lines, blocks, nodesByBlock);
  // `flat` is several times slower, and this runs on every keystroke.
  const nodes: OutlineNode[] = [];
  for (const blockNodes of nodesByBlock) for (const node of blockNodes) nodes.push(node);
  const entries = nodes.filter((node) => node.kind === 'entry');
  const sections = buildSections(lines, nodes);
  const sectionByHeading = new Map(sections.map((section) => [section.heading, section]));
  return { nodes, entries, sections, sectionByHeading, getLineReferences };
});

export const getEntriesByPath = memoize((memory: Memory) =>
  Map.groupBy(getOutline(memory).entries, (entry) => entry.path),
);

/** Returns the nodes that overlap the line span `span`. */
export function findNodesInSpan({ nodes }: Outline, span: Span): OutlineNode[] {
  let low = 0;
  for (let high = nodes.length; low < high;) {
    const middle = (low + high) >> 1;
    if ((nodes[middle]?.end ?? 0) <= span.start) low = middle + 1;
    else high = middle;
  }
  let end = low;
  while ((nodes[end]?.start ?? Infinity) < span.end) end++;
  return nodes.slice(low, end);
}

/** Returns the topic links on the lines of `entry`, excluding nested lines. One line may link to several topics. */
export function getLinkedTopics(memory: Memory, entry: Entry): ResolvedReference[] {
  return Array.from({ length: entry.hookEnd - entry.start }, (_, index) => entry.start + index)
    .flatMap(getOutline(memory).getLineReferences)
    .filter((resolved) => targetsTopic(resolved) && resolved.reference.form === entry.reference.form);
}

export function isNumbered(lines: Lines, { start }: Span): boolean {
  return lines.text[lines.getStartOffset(start)] !== '-' && /^\s*\d+[.)]\s/.test(lines.getLine(start));
}

/** Reclassifies the links in a numbered procedure as detail, and the lead-in of a list of entries as structure. */
function reclassifyLists(lines: Lines, blocks: readonly Block[], nodesByBlock: OutlineNode[][]): void {
  const isEntry = ({ index }: { index: number }): boolean => nodesByBlock[index]?.[0]?.kind === 'entry';
  const indexedBlocks = blocks.map((block, index) => ({ block, index }));
  for (const list of groupConsecutive(indexedBlocks, ({ block }) => block.kind === 'item')) {
    for (const steps of groupConsecutive(list, ({ block }) => isNumbered(lines, block))) {
      const linkCount = steps.filter(isEntry).length;
      if (linkCount < steps.length && linkCount <= MAX_PROCEDURE_STEPS)
        for (const { block, index } of steps) nodesByBlock[index] = [createNode('detail', block)];
    }
    const previous = indexedBlocks[(list[0]?.index ?? 0) - 1];
    if (previous?.block.kind !== 'paragraph' || isEntry(previous) || !list.some(isEntry)) continue;
    const { block, index } = previous;
    const end = list.at(-1)?.block.end ?? 0;
    if (isLeadIn(lines.slice(block))) nodesByBlock[index] = [createNode('structure', { ...block, end }, block)];
  }
}

function parseBlockNodes({ index: { lines }, budget }: Memory, block: Block, readSpan: EntryReader): OutlineNode[] {
  switch (block.kind) {
    case 'heading':
    case 'rule':
      return [createNode(block.kind, block)];
    case 'definition':
      return [createNode('structure', block)];
    case 'item':
      return parseItemNodes(block, readSpan);
    case 'table':
      return parseTableNodes(block, readSpan);
    case 'html': {
      const offsets = lines.toOffsetSpan(block);
      const isDropped = budget.droppedSpans.some((span) => span.kind === 'comment' && contains(span, offsets));
      return isDropped ? [createNode('structure', block)] : parseLineNodes(block, readSpan);
    }
    case 'code':
      if (isUnclosedFence(lines, block)) return [createNode('structure', block)];
      // An accidentally indented list is a code block in Markdown, but Claude reads it as a list.
      if (!/^\s+[-*+] /.test(lines.getLine(block.start))) return [createNode('detail', block)];
  }
  return parseLineNodes(block, readSpan);
}

function parseItemNodes(item: Block, readSpan: EntryReader): OutlineNode[] {
  if (item.end > item.start + 1) {
    const nested = item.children
      .filter((child) => child.start > item.start)
      .flatMap((child) => (child.kind === 'item' ? parseItemNodes(child, readSpan) : createNode('detail', child)));
    // A single child such as "see x.md" does not make the item a group of entries.
    const isGroup =
      nested.some((node) => node.kind === 'entry' && node.hookStart) ||
      (nested.length > 0 && nested.every((node) => node.kind === 'entry'));
    if (isGroup) {
      const end = item.children.findLast((child) => child.start === item.start)?.end ?? item.start + 1;
      const label = { start: item.start, end };
      return [readSpan(label, 'item') ?? createNode('structure', item, label), ...nested];
    }
  }
  return [readSpan(item, 'item') ?? createNode('detail', item)];
}

function parseTableNodes(table: Block, readSpan: EntryReader): OutlineNode[] {
  const rows = table.children.slice(1).map((row) => readSpan(row, 'row') ?? createNode('structure', row));
  const isEntryTable = rows.filter((row) => row.kind === 'entry').length * 2 > rows.length;
  const header = { start: table.start, end: table.start + 2 };
  return isEntryTable ? [createNode('structure', table, header), ...rows] : [createNode('detail', table)];
}

/** Supports indexes that list one topic per line without bullets. */
function parseLineNodes(block: Block, readSpan: EntryReader): OutlineNode[] {
  const nodes: OutlineNode[] = [];
  for (let line = block.start; line < block.end; line++)
    nodes.push(readSpan(toLineSpan(line), 'line') ?? createNode('structure', block, toLineSpan(line)));
  const entries = nodes.filter((node) => node.kind === 'entry');
  const isList =
    entries.length === nodes.length || entries.filter((entry) => entry.hookStart).length * 2 >= nodes.length;
  return isList ? nodes : [createNode('detail', block)];
}

function createNode(kind: BlockNode['kind'], block: Block, { start, end }: Span = block): BlockNode {
  return { kind, block, start, end };
}

function buildSections(lines: Lines, nodes: readonly OutlineNode[]): Section[] {
  const headings = nodes.filter((node): node is BlockNode => node.kind === 'heading');
  const hasSingleTitle = headings.filter(({ block }) => block.level === 1).length === 1;
  const top = nodes[0]?.start ?? 0;
  const root: Section = { title: '', level: 0, start: top, end: top, ownNodes: [], subsections: [], isRoot: true };
  const sections = [root];
  const stack = [root];
  for (const node of nodes) {
    const { start, end } = node;
    if (node.kind === 'heading') {
      const { level } = node.block;
      while ((stack.at(-1)?.level ?? 0) >= level) stack.pop();
      const title = getHeadingText(lines, node.block);
      const isRoot = level === 1 && node === headings[0] && (hasSingleTitle || /memory|index|メモリ/i.test(title));
      const section = { title, level, heading: node, start, end, ownNodes: [], subsections: [], isRoot };
      stack.at(-1)?.subsections.push(section);
      stack.push(section);
      sections.push(section);
    } else stack.at(-1)?.ownNodes.push(node);
    for (const section of stack) section.end = end;
  }
  return sections;
}

/** Returns the ancestors of `node`, outermost first: headings below the title, group labels and table headers. */
export function getParentHeadings(memory: Memory, node: OutlineNode): readonly OutlineNode[] {
  return getParentsByNode(memory).get(node) ?? [];
}

const getParentsByNode = memoize((memory: Memory) => {
  const { nodes, sectionByHeading } = getOutline(memory);
  const parents = new Map<OutlineNode, readonly OutlineNode[]>();
  let stack: { parent: OutlineNode; end: number }[] = [];
  let ancestors: OutlineNode[] = [];
  for (const node of nodes) {
    if (stack.some(({ end }) => end <= node.start)) {
      stack = stack.filter(({ end }) => end > node.start);
      ancestors = stack.map(({ parent }) => parent);
    }
    parents.set(node, ancestors);
    const section = sectionByHeading.get(node);
    const groupEnd = node.kind === 'structure' && node.start === node.block.start ? node.block.end : 0;
    const end = section?.isRoot === false ? section.end : groupEnd;
    if (end <= node.end) continue;
    stack.push({ parent: node, end });
    ancestors = [...ancestors, node];
  }
  return parents;
});
