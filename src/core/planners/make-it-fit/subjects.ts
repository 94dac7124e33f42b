// Divides the index's inline detail into subjects, each of which can move to one topic.
import type { Size } from '../../claude/budget';
import { sum } from '../../collections';
import { FALLBACK_TARGET } from '../../limits';
import type { Memory } from '../../model/memory';
import { groupIntoUnits, isDetail, measureSpans } from '../../model/outline/items';
import { findNodesInSpan, getOutline, type OutlineNode, type Section } from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import { toTitle } from '../../model/summary';
import { describeDetail, getMovableDetail, type Detail } from '../../operations/extract';
import type { Task } from '../../task';
import { mergeSpans, type Span } from '../../text/lines';
import { hasRuleKeyword } from '../../text/sentences';
import { isUnderRuleHeading, PRIORITY, type Priorities } from './priorities';

export interface Subject {
  priority: number;
  /** Returns the detail to move in order to save `excess`. Of a large section, it selects no more than that. */
  selectDetail: (excess: Size) => Detail & {
    /** The detail is a whole top-level section, so no heading remains for its entry. */
    isTopSection?: boolean;
  };
}

/** The number of characters of a section's rules that its entry may repeat. */
export const MAX_RULE_CHARACTERS = 600;
const LARGE_SIZE: Size = { lines: 60, characters: 6000 };
const MIN_UNIT_COUNT = 5;
/** A heading over more subsections than this does not distinguish them. */
const MAX_SIBLINGS_QUALIFIED = 8;
const UPCOMING_WORK = /^\W*(?:next|todo|current|in progress|次|現在)/i;

export function* findSubjects(memory: Memory, priorities: Priorities): Task<Subject[]> {
  const subjects: Subject[] = [];
  function* visitSection(section: Section, parent?: Section): Task<void> {
    yield;
    const isNamedByParent = parent && parent.subsections.length <= MAX_SIBLINGS_QUALIFIED;
    const context = parent?.isRoot !== false ? undefined : isNamedByParent ? toTitle(parent.title) : '';
    const sectionSubject = createSectionSubject(memory, section, context, priorities);
    if (sectionSubject && !sectionSubject.isDivisible) subjects.push(sectionSubject);
    else {
      subjects.push(...createBlockSubjects(memory, section, context, priorities, sectionSubject));
      for (const subsection of section.subsections) yield* visitSection(subsection, section);
    }
  }
  const [root] = getOutline(memory).sections;
  if (root) yield* visitSection(root);
  return subjects;
}

function createSectionSubject(
  memory: Memory,
  section: Section,
  context: string | undefined,
  priorities: Priorities,
): (Subject & { isDivisible: boolean }) | undefined {
  const nodes = findNodesInSpan(getOutline(memory), section);
  const hasEntriesBelow = section.subsections.length > 0 && nodes.some(({ kind }) => kind === 'entry');
  const movableDetail =
    section.isRoot || hasEntriesBelow || isPinned(memory, section) ? undefined : getMovableDetail(memory, nodes);
  if (!movableDetail) return undefined;
  const [{ start, end }] = movableDetail.spans;
  const isTopSection = context === undefined && start === section.start && end === section.end;
  const detail = { ...movableDetail, context, isTopSection };

  const hasRuleHeading = nodes.some((node) => node.kind === 'heading' && isUnderRuleHeading(memory, node));
  const size = measureSpans(memory, nodes.filter(isDetail));
  const hasManyRules =
    priorities.wasLoaded(memory, section) &&
    sum(describeDetail(memory, detail).rules, ({ length }) => length + 2) >
      Math.min(MAX_RULE_CHARACTERS, size.characters / 2);
  const isRule = hasRuleHeading || hasManyRules;
  const isNewest = priorities.isAtEnd(memory, section) && size.characters < LARGE_SIZE.characters / 4;
  const contentPriority = isRule ? priorities.getRulePriority(memory, section) : PRIORITY.ordinary;
  const isDivisible = (isRule && (hasManyRules || section.subsections.length > 0)) || isLarge(size);
  return { priority: isNewest ? PRIORITY.newest : contentPriority, selectDetail: () => detail, isDivisible };
}

/** Groups the section's own blocks by priority, so that its rules stay under their heading while the rest leaves. */
function createBlockSubjects(
  memory: Memory,
  section: Section,
  context: string | undefined,
  priorities: Priorities,
  sectionSubject?: Subject,
): Subject[] {
  const { lines } = memory.index;
  const getPriority = (unit: OutlineNode[]): number => {
    const [first] = unit;
    if (!first || unit.some((node) => isPinned(memory, node))) return PRIORITY.pinned;
    // A block that can never fit must not displace other text first.
    if (measureSpans(memory, unit).characters > FALLBACK_TARGET.characters) return PRIORITY.ordinary;
    // The opening text of an index is usually its most important.
    const isPreamble =
      section.isRoot && first === section.ownNodes[0] && measureSpans(memory, unit).characters < MAX_RULE_CHARACTERS;
    const hasRule = priorities.wasLoaded(memory, first) && unit.some((node) => hasRuleKeyword(lines.slice(node)));
    const isRule = isPreamble || hasRule || hasRuleHeading || UPCOMING_WORK.test(lines.getLine(first.start));
    return isRule ? priorities.getRulePriority(memory, first) : PRIORITY.ordinary;
  };
  const hasRuleHeading = !!section.heading && !section.isRoot && isUnderRuleHeading(memory, section.heading);
  const base = { heading: section.isRoot ? undefined : section.heading, context };
  const createSubjects = (units: OutlineNode[][], selectAll?: Subject['selectDetail'], tableHeader?: Span): Subject[] =>
    [...Map.groupBy(units, getPriority)].map(([priority, group]) => ({
      priority,
      selectDetail: (excess) => {
        const selectedUnits = selectUnits(memory, group, excess);
        if (selectAll && selectedUnits.length === units.length) return selectAll(excess);
        return { ...base, tableHeader, spans: mergeSpans(lines, selectedUnits.flat()) as Detail['spans'] };
      },
    }));

  const units = groupIntoUnits(memory, section.ownNodes);
  const tables = units.flatMap(([first, second]) =>
    first?.kind === 'detail' && first.block.kind === 'table' && !second && isLarge(measureSpans(memory, [first]))
      ? first
      : [],
  );
  const blocks = units.filter(([first]) => !tables.some((table) => table === first));
  const isWholeSection = section.subsections.length + tables.length === 0;
  // A large table can be split between rows, since both parts get its header.
  const tableSubjects = tables.flatMap((table) => {
    const rows = table.block.children.slice(1).map(({ start, end }) => [{ ...table, start, end }]);
    return createSubjects(rows, () => ({ ...base, spans: [table] }), { start: table.start, end: table.start + 2 });
  });
  return [...createSubjects(blocks, isWholeSection ? sectionSubject?.selectDetail : undefined), ...tableSubjects];
}

function isLarge({ lines, characters }: Size): boolean {
  return lines > LARGE_SIZE.lines || characters > LARGE_SIZE.characters;
}

/** Returns the first units that together save `excess`, or all of them if few would remain. */
function selectUnits(memory: Memory, units: OutlineNode[][], excess: Size): OutlineNode[][] {
  let remainingLines = excess.lines && excess.lines + 1;
  let remainingCharacters = excess.characters && excess.characters + MAX_RULE_CHARACTERS;
  const lastIndex = units.findIndex((unit) => {
    const { lines, characters } = measureSpans(memory, unit);
    remainingLines -= lines;
    remainingCharacters -= characters;
    return remainingLines <= 0 && remainingCharacters <= 0;
  });
  const count = lastIndex + 1;
  return count === 0 || units.length - count < MIN_UNIT_COUNT ? units : units.slice(0, Math.max(count, MIN_UNIT_COUNT));
}
