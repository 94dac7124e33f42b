import { measureBudget } from '../../claude/budget';
import { findMostCommon } from '../../collections';
import { isUnclosedFence } from '../../markdown/blocks';
import type { MemoryType } from '../../markdown/frontmatter';
import { parseTypeHeading } from '../guess-type';
import type { Memory } from '../memory';
import { RETIRED_KEYWORD } from '../reachability';
import { contains, getIndent, type Span } from '../../text/lines';
import { getOutline, type OutlineNode, type Section } from './outline';
import { getPinnedSections } from './pins';

/** Returns the line at which to insert an entry of `type`: the end of the best-ranked section. */
export function findInsertionLine(memory: Memory, type: MemoryType | undefined): number {
  const [section] = rankSections(memory, type);
  const last = section && listInsertionLines(memory, section).at(-1);
  if (last !== undefined) return last;
  const lastSection = getOutline(memory).sections.at(-1);
  if (lastSection && impliesStatus(memory, lastSection)) return findTopInsertionLine(memory);
  return findEndInsertionLine(memory);
}

/** Returns the last line in the best-ranked section at which `entryText` still loads. */
export function findLoadedInsertionLine(memory: Memory, type: MemoryType | undefined, entryText: string): number {
  const { index, budget } = memory;
  const loadsAtLine = (line: number): boolean =>
    line <= (budget.cutoff?.line ?? Infinity) &&
    !measureBudget(index.withText(`${index.lines.slice({ start: 0, end: line })}${entryText}`), budget.loading).cutoff;
  const defaultLine = findInsertionLine(memory, type);
  const loadedLine = rankSections(memory, type)
    .flatMap((section) => listInsertionLines(memory, section).reverse())
    .find(loadsAtLine);
  return loadedLine ?? (loadsAtLine(defaultLine) ? defaultLine : findTopInsertionLine(memory));
}

/** Returns the end of the index, or the start of a trailing unclosed fence or comment, which would absorb a line. */
export function findEndInsertionLine({ index: { blocks, lines } }: Memory): number {
  const last = blocks.at(-1);
  if (!last) return lines.count;
  const text = lines.slice(last).trim();
  const isUnclosed = isUnclosedFence(lines, last) || (text.startsWith('<!--') && !text.includes('-->'));
  return isUnclosed ? last.start : last.end;
}

/** Returns the line for a new first entry: after the title and any introduction. */
export function findTopInsertionLine(memory: Memory): number {
  const { nodes, sections } = getOutline(memory);
  const root = sections.findLast((section) => section.isRoot);
  const firstEntry = root?.ownNodes.find(
    (node) => node.kind === 'entry' && node.shape === 'item' && isTopLevel(memory, node),
  );
  if (firstEntry && firstEntry.start < (memory.budget.cutoff?.line ?? Infinity)) return firstEntry.start;
  const next = nodes.find((node) => node.start >= (root?.heading?.end ?? 0));
  return next?.start ?? memory.index.lines.count;
}

export function isTopLevel({ index }: Memory, node: OutlineNode): boolean {
  return !/^\s\s|^\t/.test(index.lines.getLine(node.start));
}

/** Returns the sections with entries: those named after `type`, then those where it is most common, then the rest. */
function rankSections(memory: Memory, type: MemoryType | undefined): Section[] {
  const { notes } = memory;
  const getRank = (section: Section): number => {
    const headingType = section.isRoot ? undefined : parseTypeHeading(section.title);
    if (type && headingType === type) return 0;
    const types = section.ownNodes.filter((node) => node.kind === 'entry').map(({ path }) => notes.get(path)?.type);
    if (findMostCommon(types) === type) return 1;
    return section.isRoot ? 2 : headingType ? 4 : 3;
  };
  const hasEntries = (section: Section): boolean =>
    section.ownNodes.some((node) => node.kind === 'entry' && node.shape !== 'row' && node.hookStart);
  return getOutline(memory)
    .sections.filter((section) => hasEntries(section) && !impliesStatus(memory, section))
    .map((section) => ({ section, rank: getRank(section) }))
    .sort((a, b) => a.rank - b.rank || b.section.start - a.section.start)
    .map(({ section }) => section);
}

/** Returns the lines that follow an entry and at which a top-level item does not split a group. */
function listInsertionLines(memory: Memory, { ownNodes }: Section): number[] {
  return ownNodes.flatMap((node, index) => {
    const next = ownNodes[index + 1];
    return node.kind === 'entry' && node.shape !== 'row' && (!next || isTopLevel(memory, next)) ? node.end : [];
  });
}

/** Whether a new entry in `section` would inherit a status from a heading such as "Deprecated" or "Pinned". */
function impliesStatus(memory: Memory, section: Section): boolean {
  return getOutline(memory)
    .sections.filter((ancestor) => !ancestor.isRoot && contains(ancestor, section))
    .some((ancestor) => RETIRED_KEYWORD.test(ancestor.title) || getPinnedSections(memory).includes(ancestor));
}

export function isNestedUnder({ index: { lines } }: Memory, node: Span | undefined, parent: Span): boolean {
  return !!node && getIndent(lines.getLine(node.start)).length > getIndent(lines.getLine(parent.start)).length + 1;
}
