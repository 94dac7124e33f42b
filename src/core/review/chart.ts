// Computes the position and size of each section and item of the index, excluding text that Claude Code drops.
import type { Size } from '../claude/budget';
import { getRetainedText } from '../claude/loading';
import { LIMIT } from '../limits';
import type { MemoryType } from '../markdown/frontmatter';
import type { Memory } from '../model/memory';
import { getIndexItems, getItemTitle, isItemLoaded, measureSpans } from '../model/outline/items';
import { getOutline, type Section } from '../model/outline/outline';
import type { Task } from '../task';
import { countLineEnds, type Span } from '../text/lines';

/** `start` and `end` are in the chart's `unit`: lines or characters. */
export interface ChartSegment extends Span {
  title: string;
  line: number;
  size: Size;
}

export interface ItemSegment extends ChartSegment {
  type: MemoryType | 'inline' | undefined;
  isLoaded: boolean;
}

interface BudgetChart {
  unit: keyof Size;
  /** The end of the axis, at most `MAX_EXTENT_RATIO` times the limit. */
  extent: number;
  sections: ChartSegment[];
  items: ItemSegment[];
}

const MAX_EXTENT_RATIO = 1.5;

export function* buildBudgetChart(memory: Memory): Task<BudgetChart> {
  const { budget, index } = memory;
  const unit = budget.bindingLimit;
  const extent = Math.max(LIMIT[unit], Math.min(budget[unit], LIMIT[unit] * MAX_EXTENT_RATIO));
  const measurePrefix = (lineCount: number): Size => {
    const offset = index.lines.getStartOffset(lineCount);
    const dropped = budget.droppedSpans.filter(({ start }) => start < offset);
    const text = getRetainedText(index.text.slice(0, offset), dropped).trimStart();
    return { lines: countLineEnds(text), characters: text.length };
  };
  const createSegment = (span: Span, title: string): ChartSegment => {
    const before = measurePrefix(span.start);
    const after = measurePrefix(span.end);
    const size = { lines: after.lines - before.lines, characters: after.characters - before.characters };
    return { title, line: span.start, size, start: before[unit], end: Math.min(after[unit], extent) };
  };
  function* collectSegments<Part, Segment extends Span>(
    parts: readonly Part[],
    toSegment: (part: Part) => Segment,
  ): Task<Segment[]> {
    const segments: Segment[] = [];
    for (const part of parts) {
      const segment = toSegment(part);
      if (segment.start >= extent) break;
      if (segment.end > segment.start) segments.push(segment);
      yield;
    }
    return segments;
  }

  const topSections = listTopSections(getOutline(memory).sections.slice(0, 1));
  const sections = yield* collectSegments(topSections, (section) => createSegment(section, section.title));
  const items = yield* collectSegments(getIndexItems(memory), (item): ItemSegment => {
    // An inline section's size counts only its details, not its heading or the entries between them.
    const spans = item.kind === 'inlineSection' ? item.details : [item];
    return {
      ...createSegment({ start: spans[0]?.start ?? item.start, end: item.end }, getItemTitle(memory, item)),
      size: measureSpans(memory, spans),
      type: item.kind === 'inlineSection' ? 'inline' : memory.notes.get(item.path)?.type,
      isLoaded: isItemLoaded(memory, item),
    };
  });
  return { unit, extent, sections, items };
}

function listTopSections(sections: readonly Section[]): Section[] {
  return sections.flatMap((section) => (section.isRoot ? listTopSections(section.subsections) : section));
}
