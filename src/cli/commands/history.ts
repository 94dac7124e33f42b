import { t } from '@vscode/l10n';
import { applyChange } from '../../app/apply-change';
import {
  acceptOpenLosses,
  createRestorePlanner,
  markRecordsSeen,
  purgeHistory,
  readLog,
  readRecordChanges,
  type HistoryLog,
} from '../../app/history';
import type { MemoryTarget } from '../../app/target';
import { redoChange, undoChange, UndoConflictError } from '../../app/undo';
import { formatUnifiedDiff } from '../../core/change/unified-diff';
import { formatShortList } from '../../core/format';
import { formatLossTitle, type Loss } from '../../core/history/losses';
import {
  describePurge,
  describeRecord,
  describeSource,
  describeState,
  describeUnreadableRecords,
  formatLocalDate,
  isUnseenRecord,
  type HistoryRecord,
} from '../../core/history/record';
import { buildChangeReport, styleDiff, toFileJson } from '../change-report';
import { applyStyle, printLines, type Text } from '../output';
import { printError, type CommandContext, type Report } from '../report';
import { forEachTarget } from '../targets';

export function runLog(context: CommandContext): Promise<number> {
  return forEachTarget(context, { totals: ['entries'] }, async (target) => {
    const log = await readLog(target, context.entry);
    const { records, recordingError, unreadableFiles } = log;
    if (recordingError) printError(recordingError);
    if (unreadableFiles.length > 0) printLines([describeUnreadableRecords(unreadableFiles)], process.stderr);
    // Output that a program reads does not count as seen.
    if (context.format === 'text' && !context.entry && process.stdout.isTTY) markRecordsSeen(target, records);
    const changes = context.entry ? records.flatMap((record) => readRecordChanges(target, record)) : undefined;
    const diff = changes?.map(formatUnifiedDiff).join('');
    const lines = [applyStyle('bold', target.location.path), ...formatLog(log), ...styleDiff(diff ?? '')];
    return {
      json: { entries: records.map((record) => toRecordJson(log, record)), diff },
      lines: context.all && records.length === 0 ? [] : lines,
      counts: { entries: records.length },
    };
  });
}

function toRecordJson({ losses, lastSeenId }: HistoryLog, record: HistoryRecord): object {
  return {
    id: Number(record.id),
    time: record.time,
    source: record.source ?? 'command',
    summary: describeRecord(record),
    state: record.state,
    isNew: isUnseenRecord(record, lastSeenId),
    conversations: record.conversations ?? [],
    files: record.steps.map(toFileJson),
    lost: losses.filter(({ entry }) => entry === record.id).map(toLossJson),
  };
}

function toLossJson({ before, lines }: Loss): object {
  return { file: before.path, lines: lines.length };
}

function formatLog(log: HistoryLog): Text[] {
  const lines: Text[] = [];
  for (const [date, records] of Map.groupBy(log.records, ({ time }) => formatLocalDate(time)))
    lines.push(date, ...records.flatMap((record) => formatRecord(log, record)));
  if (lines.length === 0) lines.push(t('No changes are recorded yet.'));
  if (log.losses.length > 0)
    lines.push(t('“memory-explorer restore” brings back what was lost, and “accept” lets it go.'));
  return lines;
}

function formatRecord({ memory, losses, lastSeenId }: HistoryLog, record: HistoryRecord): Text[] {
  const number = applyStyle('yellow', String(Number(record.id)).padStart(5));
  const time = new Date(record.time).toTimeString().slice(0, 5);
  const newMark = isUnseenRecord(record, lastSeenId) && t('new');
  const description = [describeRecord(record), describeSource(record), describeState(record), newMark].filter(Boolean);
  const line = [number, `  ${time}  ${description.join(' · ')}`];
  const lossTitles = losses.filter(({ entry }) => entry === record.id).map((loss) => formatLossTitle(memory, loss));
  if (lossTitles.length === 0) return [line];
  return [line, [' '.repeat(14), applyStyle('red', t('Lost: {0}', formatShortList(lossTitles)))]];
}

export function runRestore(context: CommandContext): Promise<number> {
  return forEachTarget(context, { totals: ['changed'] }, async (target) => {
    const report = buildChangeReport(target, await applyChange(target, createRestorePlanner(target, context.entry)));
    return report.counts?.changed ? report : createSummaryReport(target, t('Nothing is lost.'), report.json, false);
  });
}

export function runAccept(context: CommandContext): Promise<number> {
  return forEachTarget(context, { totals: ['changed'] }, async (target) => {
    const { memory, losses } = await acceptOpenLosses(target, context.entry);
    const titles = formatShortList(losses.map((loss) => formatLossTitle(memory, loss)));
    const summary = losses.length > 0 ? t('Accepted the loss of {0}.', titles) : t('Nothing is lost.');
    const accepted = losses.map((loss) => ({ entry: Number(loss.entry), ...toLossJson(loss) }));
    return createSummaryReport(target, summary, { accepted }, losses.length > 0);
  });
}

export function runUndo(context: CommandContext): Promise<number> {
  return revertEachTarget(context, (target) => undoChange(target, context.entry));
}

export function runRedo(context: CommandContext): Promise<number> {
  return revertEachTarget(context, redoChange);
}

function revertEachTarget(context: CommandContext, revert: typeof redoChange): Promise<number> {
  return forEachTarget(context, { totals: ['changed'] }, async (target) => {
    const record = await revert(target).catch((error: unknown) => {
      if (error instanceof UndoConflictError)
        printLines(styleDiff(formatUnifiedDiff(error.laterChange)), process.stderr);
      throw error;
    });
    const summary = record?.title ?? t('Nothing to change.');
    const files = record?.steps.map(toFileJson) ?? [];
    const json = { written: !!record, entry: record && Number(record.id), summary, files };
    return createSummaryReport(target, summary, json, !!record);
  });
}

export function runPurge(context: CommandContext): Promise<number> {
  return forEachTarget(context, { totals: ['changed'] }, async (target) => {
    const count = await purgeHistory(target.host, target.location.path);
    return createSummaryReport(target, describePurge(count), { redactedTexts: count }, count > 0);
  });
}

function createSummaryReport({ location }: MemoryTarget, summary: string, json: object, isChanged: boolean): Report {
  return { json, lines: [applyStyle('bold', location.path), summary], counts: { changed: Number(isChanged) } };
}
