// The phases that move many unrelated blocks under one entry.
import { t } from '@vscode/l10n';
import type { Size } from '../../claude/budget';
import { findUsedLabels, getDefinedLabel } from '../../markdown/labels';
import type { Memory } from '../../model/memory';
import { groupIntoUnits, measureSpans } from '../../model/outline/items';
import {
  findNodesInSpan,
  getOutline,
  getParentHeadings,
  type OutlineNode,
  type Section,
} from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import { filterDistinctTitles, getBlockLabel, toTitle } from '../../model/summary';
import { Batch, executeInBatch } from '../../operations/batch';
import { createDetailMove, describeDetail, type Detail } from '../../operations/extract';
import { formatIndexText, stageMove, usesBudget, type MoveOperation } from '../../operations/move';
import { MAX_DESCRIPTION_LENGTH } from '../../operations/new-topic';
import { mergeSpans } from '../../text/lines';
import { hasRuleKeyword } from '../../text/sentences';
import { FINISHED_PATTERN, isLogHeading, OPEN_PATTERN } from '../../text/status-keywords';
import { isJapanese, stripMarkdown, stripParentheticals } from '../../text/strip-markdown';
import { computeExcess, type Phase } from './phase';
import { isUnderRuleHeading, PRIORITY, type Priorities } from './priorities';
import { joinTitles, MAX_LISTING_LENGTH } from './sub-index';

/** The nodes of one record. */
type Log = OutlineNode[];

const LOGS_STEP_ID = 'logs';
/** Claude reads a file of this many characters in one call. */
const MAX_FILE_LENGTH = 40_000;
const MIN_BULLET_COUNT = 5;
const MIN_LEFTOVER_SIZE: Size = { lines: 20, characters: 2000 };

/** Moves records of finished work, many under one entry. */
export const moveLogs: Phase = function* (memory, { skippedStepIds, priorities }) {
  const [root] = getOutline(memory).sections;
  const logs = root && !skippedStepIds?.has(LOGS_STEP_ID) ? findLogs(memory, root, priorities) : [];
  if (logs.length < 2) return undefined;

  const batch = new Batch(memory);
  const paths: string[] = [];
  for (const group of partitionLogs(memory, logs)) {
    yield;
    paths.push(stageMove(batch, createLogMove(memory, group)).subject ?? '');
  }
  const edit = batch.finish();
  if (edit.after.budget.characters >= memory.budget.characters) return undefined;
  const title = t('Move {0} records of past work to {1}', logs.length, paths.join(', '));
  return { ...edit, steps: [{ id: LOGS_STEP_ID, title, paths }] };
};

/** Excludes a log that contains a loaded rule, so that a later phase gives it an entry of its own. */
function findLogs(memory: Memory, section: Section, priorities: Priorities): Log[] {
  const { lines } = memory.index;
  const canMove = (node: OutlineNode): boolean =>
    !isPinned(memory, node) &&
    !(node.kind === 'entry' && node.hookStart) &&
    !(hasRuleKeyword(lines.slice(node)) && priorities.wasLoaded(memory, node));
  if (section.heading && isUnderRuleHeading(memory, section.heading)) return [];
  if (!section.isRoot && isLogHeading(section.title)) {
    const nodes = findNodesInSpan(getOutline(memory), section);
    if (nodes.length > 1 && nodes.every(canMove)) return [nodes];
  }
  const isFinished = ([first]: Log): boolean => {
    const opening = stripMarkdown(lines.getLine(first?.start ?? 0)).slice(0, 120);
    return FINISHED_PATTERN.test(opening) && !OPEN_PATTERN.test(opening);
  };
  const bullets = groupIntoUnits(memory, section.ownNodes).filter((unit) => isFinished(unit) && unit.every(canMove));
  return [
    ...(bullets.length >= MIN_BULLET_COUNT ? bullets : []),
    ...section.subsections.flatMap((subsection) => findLogs(memory, subsection, priorities)),
  ];
}

/** Divides `logs` evenly among the fewest files of about `MAX_FILE_LENGTH`. */
function partitionLogs(memory: Memory, logs: readonly Log[]): Log[][] {
  const totalLength = measureSpans(memory, logs.flat()).characters;
  const fileLength = totalLength / Math.ceil(totalLength / MAX_FILE_LENGTH);
  let offset = 0;
  const groups = Map.groupBy(logs, (log) => {
    offset += measureSpans(memory, log).characters;
    return Math.floor((offset - 1) / fileLength);
  });
  return [...groups.values()];
}

function createLogMove(memory: Memory, logs: readonly Log[]): MoveOperation {
  const { lines } = memory.index;
  const titles = logs
    .flatMap(([first]) => {
      if (first?.kind === 'heading') return stripMarkdown(lines.getLine(first.start));
      return first?.kind === 'detail' ? getBlockLabel(lines, first.block) : [];
    })
    .map((label) => toTitle(stripParentheticals(label)))
    .filter(Boolean);
  // Titles that differ only in their numbers are abbreviated to the first and the last.
  const isSeries = titles.length > 2 && filterDistinctTitles(titles).length <= 1;
  const getHook = (capacity: number): string =>
    joinTitles(isSeries ? [`${titles[0]} … ${titles.at(-1)}`] : [...new Set(titles)], capacity);
  const isInJapanese = isJapanese(formatIndexText(memory, logs.flat()));
  const title = isInJapanese ? '過去の作業記録' : 'Records of past work';
  const description = getHook(MAX_DESCRIPTION_LENGTH) || title;
  return {
    sources: logs.flat(),
    destination: { name: isInJapanese ? title : 'Past work', type: 'project', description },
    entry: { title, getHook, maxLength: MAX_LISTING_LENGTH, position: 'topic-list' },
  };
}

/** Moves large amounts of text that is neither entry nor detail, such as unused link definitions and empty headings. */
export const moveLeftovers: Phase = function* (memory, { skippedStepIds, keptPaths, goal, maxPriority }) {
  // Does not compensate for a skipped step or a kept entry by moving other text.
  if (skippedStepIds?.size || keptPaths?.size) return undefined;
  const leftovers = findLeftovers(memory, maxPriority);
  const size = measureSpans(memory, leftovers);
  if (size.lines < MIN_LEFTOVER_SIZE.lines && size.characters < MIN_LEFTOVER_SIZE.characters) return undefined;
  yield;

  const excess = computeExcess(memory, goal);
  const selectedNodes: OutlineNode[] = [];
  for (const node of leftovers.toReversed()) {
    if (excess.lines < -1 && excess.characters < -goal.characters / 50) break;
    const { lines, characters } = measureSpans(memory, [node]);
    excess.lines -= lines + (memory.index.lines.isBlank(node.end) ? 1 : 0);
    excess.characters -= characters;
    selectedNodes.push(node);
  }
  const detail = { spans: mergeSpans(memory.index.lines, selectedNodes) as Detail['spans'] };
  const description = describeDetail(memory, detail);
  const title = isJapanese(description.body) ? 'インデックスの続き' : 'More from the index';
  const edit = executeInBatch(memory, stageMove, createDetailMove(detail, { ...description, title }));
  const { after, subject: path = '' } = edit;
  if (after.budget.lines >= memory.budget.lines && after.budget.characters >= memory.budget.characters)
    return undefined;
  return { ...edit, steps: [{ id: 'leftovers', title: t('Move “{0}” to {1}', title, path), paths: [path] }] };
};

function findLeftovers(memory: Memory, maxPriority: number): OutlineNode[] {
  const { lines } = memory.index;
  const { content = [], other = [] } = Object.groupBy(getOutline(memory).nodes, ({ kind }) =>
    kind === 'entry' || kind === 'detail' ? 'content' : 'other',
  );
  const parents = new Set(content.flatMap((node) => getParentHeadings(memory, node)));
  const usedLabels = new Set(content.flatMap((node) => findUsedLabels(lines.slice(node))));
  const isNeeded = (node: OutlineNode): boolean =>
    parents.has(node) ||
    isPinned(memory, node) ||
    usedLabels.has(getDefinedLabel(lines.getLine(node.start)) ?? '') ||
    (maxPriority < PRIORITY.rule && hasRuleKeyword(lines.slice(node)));
  return other.filter((node) => !isNeeded(node) && usesBudget(memory, node));
}
