import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { narrowRecordToLoss } from '../../../app/history';
import type { LocatedRecord } from '../../../app/undo';
import { lazy } from '../../../core/collections';
import { describeLoss, formatLossQuote, formatLossTitle } from '../../../core/history/losses';
import {
  describeRecord,
  describeSource,
  describeState,
  formatLocalDate,
  type HistoryRecord,
} from '../../../core/history/record';
import { canUndo } from '../../../core/history/undo';
import { DAY_MS } from '../../../core/limits';
import { maskSecrets } from '../../../core/secrets/detect';
import { createCommand } from '../../ui/commands';
import { buildTooltip } from '../../ui/safe-text';
import { createThemeIcon, type TreeRow } from '../../ui/views';
import type { LossRef } from './recorder';

export interface HistoryEntry extends LocatedRecord {
  isNew: boolean;
}

export interface HistoryRow extends TreeRow<HistoryRow>, Partial<LocatedRecord>, Partial<LossRef> {}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const MAX_PATHS_SHOWN = 12;
const EXPANDED_DAY_COUNT = 3;

const getTimeFormat = lazy(() => new Intl.DateTimeFormat(vscode.env.language, { timeStyle: 'short' }));
const getDateFormat = lazy(() => new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'full', timeZone: 'UTC' }));

/** Returns the Lost group. `records` are those of `directory`. */
export function buildLossGroup({ directory, losses }: LossRef, records: readonly HistoryRecord[]): HistoryRow {
  const { memory, location, path } = directory;
  const children = losses.map((loss): HistoryRow => {
    const label = formatLossTitle(memory, loss);
    const record = records.find(({ id }) => id === loss.entry);
    return {
      id: `${path}|lost|${loss.entry}|${loss.before.path}`,
      label,
      description: formatLossQuote(loss),
      tooltip: buildTooltip(label, describeLoss(memory, loss)),
      iconPath: createThemeIcon('diff-removed'),
      contextValue: 'loss',
      command: record && createDiffCommand({ location, record: narrowRecordToLoss(record, loss) }),
      directory,
      losses: [loss],
    };
  });
  const iconPath = createThemeIcon('warning', 'list.warningForeground');
  const heading = { id: `${path}|lost`, label: t('Lost'), description: String(losses.length), iconPath };
  return { ...heading, contextValue: 'loss', collapsibleState: Expanded, children, directory, losses };
}

/** Returns one group for each day, newest first. */
export function buildDayGroups(entries: readonly HistoryEntry[], showsDirectoryName: boolean): HistoryRow[] {
  const newestFirst = entries.toSorted((a, b) => b.record.time.localeCompare(a.record.time));
  return [...Map.groupBy(newestFirst, ({ record }) => formatLocalDate(record.time))].map(([date, group], index) => {
    const newCount = group.filter(({ isNew }) => isNew).length;
    return {
      id: date,
      label: formatDayLabel(date),
      description: newCount > 0 ? t('{0} new', newCount) : undefined,
      collapsibleState: index < EXPANDED_DAY_COUNT ? Expanded : Collapsed,
      children: group.map((entry) => buildEntryRow(entry, showsDirectoryName)),
    };
  });
}

function buildEntryRow({ location, record, isNew }: HistoryEntry, showsDirectoryName: boolean): HistoryRow {
  const { id, steps, conversations = [] } = record;
  const title = describeRecord(record);
  const source = describeSource(record);
  const time = getTimeFormat().format(new Date(record.time));
  const details = [isNew && t('new'), showsDirectoryName && location.name, time, source, describeState(record)];
  const resumeCommands = conversations.map((conversation) => `claude --resume ${conversation.id}`);
  const paths = steps.slice(0, MAX_PATHS_SHOWN).map(({ path }) => path);
  if (steps.length > MAX_PATHS_SHOWN) paths.push('…');
  return {
    id: `${location.path}|${id}`,
    label: maskSecrets(title),
    description: details.filter(Boolean).join(' · '),
    tooltip: buildTooltip(title, source, ...resumeCommands, paths.join('\n')),
    iconPath: isNew ? createThemeIcon('circle-filled', 'textLink.foreground') : createThemeIcon(getIconId(record)),
    contextValue: canUndo(record) ? 'undoable' : 'record',
    command: createDiffCommand({ location, record }),
    location,
    record,
  };
}

function formatDayLabel(date: string): string {
  if (date === formatLocalDate(Date.now())) return t('Today');
  return date === formatLocalDate(Date.now() - DAY_MS) ? t('Yesterday') : getDateFormat().format(new Date(date));
}

function getIconId({ state, undoes, redoes, source, conversations }: HistoryRecord): string {
  if (state !== 'done') return state === 'undone' ? 'circle-slash' : 'warning';
  if (undoes ?? redoes) return undoes ? 'discard' : 'redo';
  if (source === 'outside') return conversations ? 'comment-discussion' : 'file';
  return source === 'typing' ? 'edit' : 'git-commit';
}

function createDiffCommand(entry: LocatedRecord): vscode.Command {
  return createCommand('showHistoryDiffs', t('Show Changes'), entry);
}
