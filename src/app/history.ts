// Reads and maintains a directory's history and losses.
import type { FileChange } from '../core/change/change';
import type { Loss } from '../core/history/losses';
import { getTransferDirectories, type HistoryRecord } from '../core/history/record';
import type { Memory } from '../core/model/memory';
import { describeEffect } from '../core/model/outline/describe-effect';
import { isMarkdown } from '../core/model/paths';
import { proposeOperations } from '../core/operations';
import type { RuleFinding } from '../core/rules/finding';
import { checkLostMemory } from '../core/rules/lost-memory';
import { listFileNames, readFingerprint, tryOrUndefined, tryStat } from '../storage/files';
import { attachConversations } from '../storage/history/conversations';
import { History } from '../storage/history/history';
import { redactHistory } from '../storage/history/maintenance';
import { hashText } from '../storage/history/snapshot';
import { findEntryLosses, readLosses, removeLosses } from '../storage/history/track-changes';
import type { HostEnvironment } from '../storage/host';
import { readMemory } from '../storage/read-memory';
import { forEachInSlices, runInSlices } from '../storage/time-slicing';
import { recordChanges, type WriteOptions } from '../storage/writer/commit-change';
import { withLock } from '../storage/writer/lock';
import type { Planner } from './apply-change';
import type { MemoryTarget } from './target';

export { checkLostMemory };
export { isRecording } from '../storage/history/snapshot';

/** The directory whose history a use case reads. The write policy does not apply to the history itself. */
type HistoryTarget = Omit<MemoryTarget, 'isExplicit'>;

export interface Timeline {
  /** Newest first. */
  records: HistoryRecord[];
  /** Record files that are corrupt or have another version. */
  unreadableFiles: string[];
  fingerprint: string;
}

type OpenLosses = { memory: Memory; losses: Loss[] };

export interface HistoryLog extends Omit<Timeline, 'fingerprint'>, OpenLosses {
  lastSeenId: string;
  /** Set if external changes could not be recorded first. The existing records are still listed. */
  recordingError?: unknown;
}

function openHistory({ host, location }: HistoryTarget): History {
  return new History(host, location.path);
}

/** Returns the directory whose mtime changes with every record. */
export function getHistoryPath(target: HistoryTarget): string {
  return openHistory(target).path;
}

/** Records the changes that other programs have made since the last recording. */
export function updateTimeline(target: HistoryTarget, resolveSource?: WriteOptions['resolveSource']): Promise<void> {
  return recordChanges(target.host, target.location.path, { cachedNotes: target.cachedNotes, resolveSource });
}

/** Returns every record, with its conversations. Returns `cached` if the history has not changed since. */
export async function readTimeline(target: HistoryTarget, cached?: Timeline): Promise<Timeline> {
  const history = openHistory(target);
  const fingerprint = readFingerprint(history.path);
  if (cached?.fingerprint === fingerprint) return cached;
  const storedRecords: HistoryRecord[] = [];
  await forEachInSlices(history.iterateRecords(), (record) => storedRecords.push(record));
  const records = await attachConversations(history, target.location, storedRecords);
  return { records, unreadableFiles: [...history.unreadableFiles], fingerprint };
}

/** Records external changes, and returns all records or only that with `entryId`. */
export async function readLog(target: HistoryTarget, entryId?: string): Promise<HistoryLog> {
  const history = openHistory(target);
  const recordingError = await updateTimeline(target).catch((error: unknown) => error);
  const memory = readMemory(target.host, target.location);
  const storedRecords = entryId ? [history.requireRecord(entryId)] : history.listRecords();
  return {
    records: await attachConversations(history, target.location, storedRecords),
    unreadableFiles: [...history.unreadableFiles],
    memory,
    losses: tryOrUndefined(() => readLosses(history, memory)) ?? [],
    lastSeenId: history.readLastSeenId(),
    recordingError,
  };
}

export function readRecordChanges(target: HistoryTarget, record: HistoryRecord): FileChange[] {
  return openHistory(target).readFileChanges(record);
}

export function countNewRecords(target: HistoryTarget): number {
  return openHistory(target).countUnseenRecords();
}

export function getLastSeenId(target: HistoryTarget): string {
  return openHistory(target).readLastSeenId();
}

/** `records` are ordered newest first. */
export function markRecordsSeen(target: HistoryTarget, [newestRecord]: readonly HistoryRecord[]): void {
  if (newestRecord) openHistory(target).markSeen(newestRecord.id);
}

/**
 * Redacts every secret in the history of `directory`, and of each empty directory that its memory was moved from.
 * Returns the number of stored texts that contained one.
 */
export async function purgeHistory(host: HostEnvironment, directory: string): Promise<number> {
  const directories = new Set([directory]);
  let redactedCount = 0;
  for (const path of directories) {
    const history = new History(host, path);
    if (!tryStat(history.stateDirectory)) continue;
    redactedCount += await withLock(history.stateDirectory, () => runInSlices(redactHistory(history)));
    for (const otherPath of history.listRecords().flatMap(getTransferDirectories))
      if (!listFileNames(otherPath).some(isMarkdown)) directories.add(otherPath);
  }
  return redactedCount;
}

/** Runs the rule lost-memory, including on changes that are not recorded yet. Writes nothing. */
export function checkLosses(target: HistoryTarget, memory: Memory): RuleFinding[] {
  return checkLostMemory(memory, readLosses(openHistory(target), memory, { includesUnrecorded: true }));
}

/** Returns the recorded losses that are open in `memory`. */
export function listLosses(target: HistoryTarget, memory: Memory): Loss[] {
  return readLosses(openHistory(target), memory);
}

/** Returns `record` with only the step that caused `loss`. */
export function narrowRecordToLoss(record: HistoryRecord, loss: Loss): HistoryRecord {
  const hash = hashText(loss.before.file.source);
  return { ...record, steps: record.steps.filter(({ before }) => before === hash) };
}

/** Restores every open loss, or all that the record `entryId` removed. */
export function createRestorePlanner(target: HistoryTarget, entryId?: string): Planner {
  return (memory) => {
    const history = openHistory(target);
    const record = entryId && history.requireRecord(entryId);
    const losses = record ? findEntryLosses(history, record, memory) : readLosses(history, memory);
    const proposal = proposeOperations(memory, [{ op: 'restore-lost', losses }]);
    return { ...proposal, messages: describeEffect(memory, proposal.after) };
  };
}

/** Stops reporting `losses`. This modifies only the history, which retains their text. */
export function acceptLosses(target: HistoryTarget, losses: readonly Loss[]): Promise<void> {
  return removeLosses(openHistory(target), losses);
}

/** Records external changes, then accepts every open loss, or those of the record `entryId`. */
export async function acceptOpenLosses(target: HistoryTarget, entryId?: string): Promise<OpenLosses> {
  await updateTimeline(target);
  if (entryId) openHistory(target).requireRecord(entryId);
  const memory = readMemory(target.host, target.location);
  const losses = listLosses(target, memory).filter(({ entry }) => !entryId || entry === entryId);
  if (losses.length > 0) await acceptLosses(target, losses);
  return { memory, losses };
}
