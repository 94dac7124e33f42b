// Divides the index into the numbered blocks that a plan refers to, and formats them for a model.
// A block's number is that of its first line.
import { t } from '@vscode/l10n';
import { memoize } from '../../collections';
import { UserError } from '../../errors';
import { LIMIT, MAX_ENTRY_LENGTH, TARGET } from '../../limits';
import type { Memory } from '../../model/memory';
import type { Note } from '../../model/note';
import { groupIntoUnits, measureSpans } from '../../model/outline/items';
import { getOutline, getParentHeadings, type OutlineNode } from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import { computeReachability } from '../../model/reachability';
import { extendToChildren } from '../../operations/reorder';
import { maskSecrets } from '../../secrets/detect';
import { Lines, type Span } from '../../text/lines';
import { computeFnvHash } from '../../text/terms';

export interface IndexBlock extends Span {
  node: OutlineNode;
  /** The headings, group labels and table header that the block is under. */
  parents: Span[];
  /** Other blocks are under this one. */
  isParent: boolean;
}

/** Each row of a table with more characters is a block of its own. */
const MAX_TABLE_LENGTH = 2000;

export const getIndexBlocks = memoize((memory: Memory): IndexBlock[] => {
  const { nodes } = getOutline(memory);
  const units = new Map(groupIntoUnits(memory, nodes).map((unit) => [unit[0], unit]));
  let blockEnd = 0;
  const blocks = nodes.flatMap((node): Omit<IndexBlock, 'isParent'>[] => {
    if (node.start < blockEnd) return [];
    const parents = [...getParentHeadings(memory, node)];
    blockEnd = units.get(node)?.at(-1)?.end ?? extendToChildren(memory, node).end;
    const isTable = node.kind === 'detail' && node.block.kind === 'table' && blockEnd === node.end;
    if (!isTable || measureSpans(memory, [node]).characters <= MAX_TABLE_LENGTH)
      return [{ start: node.start, end: blockEnd, node, parents }];
    const header = { start: node.start, end: node.start + 2 };
    const rows = node.block.children
      .slice(1)
      .map(({ start, end }) => ({ start, end, node, parents: [...parents, header] }));
    return [{ ...header, node, parents }, ...rows];
  });
  const parentStarts = new Set(blocks.flatMap(({ parents }) => parents.map(({ start }) => start)));
  return blocks.map((block) => ({ ...block, isParent: parentStarts.has(block.start) }));
});

/** `range` has the form "12-40,52". Throws if a part of it matches no block. */
export function resolveBlockRange(memory: Memory, range: string): [IndexBlock, ...IndexBlock[]] {
  const blocks = getIndexBlocks(memory);
  const selectedBlocks = range.split(',').flatMap((part) => {
    const [first = 0, last = first] = part.split('-').map(Number);
    const matches = blocks.filter(({ start }) => first <= start + 1 && start + 1 <= last);
    if (matches.length === 0) throw new UserError('invalid-plan', t('No block has the number {0}.', part.trim()));
    return matches;
  });
  return [...new Set(selectedBlocks)].sort((a, b) => a.start - b.start) as [IndexBlock, ...IndexBlock[]];
}

/** Identifies the index that a plan's numbers refer to, and the time at which it was read. */
export function computeStateToken({ index, context }: Memory): string {
  return [index.text.length, computeFnvHash(index.text) >>> 0, Math.ceil(context.now)]
    .map((part) => part.toString(36))
    .join('-');
}

/** Returns the time in `state`. Throws if the index has changed, except by appending, which changes no block number. */
export function validateStateToken({ index }: Memory, state: string): number {
  const [length = 0, hash, time] = state.split('-').map((part) => Number.parseInt(part, 36));
  if (time && computeFnvHash(index.text.slice(0, length)) >>> 0 === hash) return time;
  const message = t(
    'The plan’s state token does not match the current MEMORY.md. Nothing was changed. Read the blocks again, and make a new plan.',
  );
  throw new UserError('concurrent-modification', message);
}

/** Secrets are masked per file, because a fragment of one is not detected. */
const getMaskedLines = memoize(({ text }: Note) => new Lines(maskSecrets(text)));

export function formatIndexSize({ budget: { lines, characters, cutoff } }: Memory): string {
  const state = cutoff ? `Claude sees nothing from line ${cutoff.line + 1} on.` : 'It loads whole.';
  return `MEMORY.md has ${lines} lines and ${characters} characters. ${state} The limit is ${LIMIT.lines} lines and ${LIMIT.characters} characters; aim for under ${TARGET.lines} and ${TARGET.characters}.`;
}

export function formatBlock(memory: Memory, block: IndexBlock, maxLength = Infinity): string {
  const section = getOutline(memory).sectionByHeading.get(block.node);
  const size = measureSpans(memory, [section ?? block]);
  const text = getMaskedLines(memory.index).slice(block).trimEnd();
  const annotations = [
    isPinned(memory, block) && 'pinned',
    section && !section.isRoot && `section to ${section.end}`,
    (section ?? size.characters > MAX_ENTRY_LENGTH * 2) && `${size.characters} chars`,
  ].filter(Boolean);
  return `[${[block.start + 1, ...annotations].join(', ')}] ${truncateWithMarker(text, maxLength)}`;
}

export function formatTopicLine(memory: Memory, note: Note): string {
  const date = new Date(note.modified).toISOString().slice(0, 10);
  const orphanMarker = computeReachability(memory).has(note.path) ? '' : ', orphan';
  const description = maskSecrets(note.frontmatter.description ?? '').replace(/\s+/g, ' ');
  return `${note.path} (${note.type ?? 'no type'}, ${date}${orphanMarker}) ${description.slice(0, 200)}`.trimEnd();
}

export function formatBlockListing(memory: Memory): string {
  return [
    `state: ${computeStateToken(memory)}`,
    formatIndexSize(memory),
    '',
    'BLOCKS OF MEMORY.md',
    ...getIndexBlocks(memory).map((block) => formatBlock(memory, block)),
    '',
    'TOPICS',
    ...memory.topics.map((note) => formatTopicLine(memory, note)),
  ].join('\n');
}

export function truncateWithMarker(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).replace(/\p{Surrogate}$/u, '')} […]` : text;
}
