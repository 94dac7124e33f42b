import { t } from '@vscode/l10n';
import { markReviewed, reopenSuggestion, type KeyedSuggestion, type Review } from '../../../app/review';
import type { MemoryTarget } from '../../../app/target';
import { sum } from '../../../core/collections';
import { formatLineCount, formatNumber, formatSize, formatType, formatUsage } from '../../../core/format';
import { describeSource, type HistoryRecord } from '../../../core/history/record';
import { LIMIT, TARGET } from '../../../core/limits';
import { MEMORY_TYPES } from '../../../core/markdown/frontmatter';
import type { Memory } from '../../../core/model/memory';
import { summarizeText } from '../../../core/model/summary';
import { buildBudgetChart, type ChartSegment, type ItemSegment } from '../../../core/review/chart';
import type { Quote } from '../../../core/review/model';
import { formatLocation } from '../../../core/review/quote';
import { REMINDER_DAYS, type ChangedMemory } from '../../../core/review/state';
import type { Task } from '../../../core/task';
import type { Action, Bar, Card, ChartView, Colour, List, ListRow, Page } from '../../../webview/protocol';
import type { Explorer } from '../../explorer';
import { runCommand } from '../../ui/commands';
import { formatRelativeTime } from '../../ui/memory-text';
import type { WatchedDirectory } from '../../workspace/watched-directory';
import { buildCard, formatKind } from './cards';

/** What the builders of the page need to create its buttons. */
export interface PageContext {
  explorer: Explorer;
  directory: WatchedDirectory;
  /** Opens a location beside the page. `file` is the absolute path of a note outside the memory directory. */
  openLocation: (location: Pick<Quote, 'note' | 'line'>, file?: string) => unknown;
  /** `name` must be stable across renders, so that the button keeps the focus. */
  registerAction: (name: string, label: string, run: () => unknown, hint?: string) => Action;
  /** Runs a use case that modifies the review state, then renders the page again. */
  updateState: (update: (target: MemoryTarget) => Promise<void>) => Promise<void>;
}

const MAX_LIST_ITEMS = 100;

export function* buildPage(review: Review, context: PageContext): Task<Page> {
  const { input, open, kept, changes, deletions } = review;
  const { directory, registerAction, updateState } = context;
  const { last } = review.state;
  const title = t('Memory Review');
  if (input.memory.notes.size === 0) return { title, subtitle: t('There is no memory to review yet.'), actions: [] };

  const status = last ? t('Last reviewed {0}', formatRelativeTime(Date.parse(last.time))) : t('Not reviewed before');
  const finish = (): unknown => updateState((target) => markReviewed(target, review));
  const finishHint = t('The next review lists what changes from now on.');
  const changesHeading = last ? t('Since the last review') : t('Changed in the last {0} days', REMINDER_DAYS);
  const allChanges = [...deletions, ...changes];
  const buildRow = (change: ChangedMemory | HistoryRecord): ListRow =>
    'reviewed' in change ? buildChangeRow(change, context) : buildDeletionRow(change, context);
  const buildOpenCard = (suggestion: KeyedSuggestion): Card => buildCard(suggestion, input, context);
  const keptList = yield* buildList(t('Kept as they are'), kept, (suggestion) => buildKeptRow(suggestion, context));
  return {
    title,
    subtitle: `${directory.location.name} · ${status}`,
    actions: [
      registerAction('tidy', t('Tidy with Claude…'), () => runCommand('tidy', { directory })),
      { ...registerAction('finish', t('Mark as Reviewed'), finish, finishHint), isPrimary: true },
    ],
    chart: input.memory.budget.lines > 0 ? yield* buildChartView(input.memory, context) : undefined,
    changes: yield* buildList(changesHeading, allChanges, buildRow, t('No memory was added or changed.')),
    suggestions: yield* buildList(t('Suggestions'), open, buildOpenCard, t('Nothing to suggest.')),
    kept: kept.length > 0 ? keptList : undefined,
    footer: t(
      'This review ran on this machine only; cards that start with “Claude:” are from your last Tidy. Memories: {0} · Instruction files and docs: {1} · Sessions in transcripts: {2}',
      formatNumber(input.memories.length),
      formatNumber(input.documents.length),
      input.usage ? formatNumber(input.usage.sessions.length) : t('not read'),
    ),
  };
}

function* buildList<Item, View>(
  heading: string,
  items: readonly Item[],
  buildView: (item: Item) => View,
  emptyMessage?: string,
): Task<List<View>> {
  const views: View[] = [];
  for (const item of items.slice(0, MAX_LIST_ITEMS)) yield views.push(buildView(item));
  const omittedCount = items.length - views.length;
  const overflowMessage = omittedCount > 0 ? t('And {0} more.', formatNumber(omittedCount)) : undefined;
  return { heading, count: items.length, items: views, message: items.length === 0 ? emptyMessage : overflowMessage };
}

function buildChangeRow({ reviewed, status }: ChangedMemory, context: PageContext): ListRow {
  const { id, title, inlineSection, labels, body } = reviewed;
  return {
    tag: { added: t('Added'), changed: t('Changed'), recent: '' }[status],
    action: context.registerAction(`change ${id}`, title, () => context.openLocation(reviewed)),
    detail: labels[0]?.text ?? summarizeText(body).getHook(150),
    aside: inlineSection ? formatLocation(reviewed) : formatRelativeTime(reviewed.note.modified),
  };
}

function buildDeletionRow(record: HistoryRecord, { registerAction, directory: { location } }: PageContext): ListRow {
  const path = record.steps[0]?.path ?? '';
  const showDiffs = (): unknown => runCommand('showHistoryDiffs', { location, record });
  return {
    tag: t('Deleted'),
    action: registerAction(`deleted ${record.id} ${path}`, path, showDiffs),
    detail: describeSource(record) ?? '',
    aside: formatRelativeTime(Date.parse(record.time)),
  };
}

function buildKeptRow(suggestion: KeyedSuggestion, context: PageContext): ListRow {
  const { registerAction, updateState, openLocation } = context;
  const { key, kind, message, memories, quotes } = suggestion;
  const reopen = (): unknown => updateState((target) => reopenSuggestion(target, suggestion));
  return {
    tag: formatKind(kind),
    action: registerAction(`${key} open`, memories[0]?.title ?? quotes[0].note.path, () => openLocation(quotes[0])),
    detail: message,
    aside: registerAction(`${key} reopen`, t('Suggest Again'), reopen),
  };
}

function* buildChartView(memory: Memory, context: PageContext): Task<ChartView> {
  const { budget, index } = memory;
  const { unit, extent, sections, items } = yield* buildBudgetChart(memory);
  const formatAmount = (count: number): string =>
    unit === 'lines' ? formatLineCount(count) : t('{0} characters', formatNumber(count));
  const createBar = (row: string, { title, line, start, end, size }: ChartSegment): Bar => ({
    ...context.registerAction(`${row} ${line}`, title, () => context.openLocation({ note: index, line })),
    start: start / extent,
    end: end / extent,
    cost: formatSize(size),
  });
  const itemBars: Bar[] = [];
  for (const item of items) {
    const colour = getColour(item);
    const cost = [formatColourLabel(colour), formatSize(item.size), ...(item.isLoaded ? [] : [t('Not loaded')])];
    yield itemBars.push({ ...createBar('item', item), colour, isUnloaded: !item.isLoaded, cost: cost.join(' · ') });
  }

  const itemsByColour = Map.groupBy(items, getColour);
  const legend: ChartView['legend'] = ([...MEMORY_TYPES, 'other', 'inline'] as const).flatMap((colour) => {
    const cost = sum(itemsByColour.get(colour) ?? [], ({ size }) => size[unit]);
    return cost > 0 ? { colour, label: `${formatColourLabel(colour)} ${formatAmount(cost)}` } : [];
  });
  // The remainder makes the legend add up to the meter.
  const remainder = budget[unit] > extent ? 0 : budget[unit] - sum(items, ({ size }) => size[unit]);
  if (remainder > 0)
    legend.push({ colour: 'remainder', label: `${t('Headings and blanks')} ${formatAmount(remainder)}` });
  if (items.some(({ isLoaded }) => !isLoaded)) legend.push({ colour: 'unloaded', label: t('Not loaded') });
  const rows = [
    { label: t('Sections of the index'), bars: sections.map((section) => createBar('section', section)) },
    { label: t('Entries of the index'), bars: itemBars },
  ];
  const marks: ChartView['marks'] = [
    { kind: 'target', position: TARGET[unit] / extent, label: t('Target: {0}', formatAmount(TARGET[unit])) },
    { kind: 'cutoff', position: LIMIT[unit] / extent, label: t('Cutoff: {0}', formatAmount(LIMIT[unit])) },
  ];
  const usage = formatUsage(budget);
  return {
    heading: t('What the index costs'),
    summary: budget[unit] > extent ? t('{0}; the first {1} are drawn', usage, formatAmount(extent)) : usage,
    hint: t('Point at a bar for its cost. Click to go to its line.'),
    rows: rows.filter(({ bars }) => bars.length > 0),
    marks: budget.loading === 'imported' ? [] : marks,
    legend,
  };
}

function getColour({ type }: ItemSegment): Colour {
  return type ?? 'other';
}

function formatColourLabel(colour: Colour): string {
  return colour === 'inline' ? t('Inline detail') : formatType(colour === 'other' ? undefined : colour);
}
