import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import type { Change, FileChange } from '../../core/change/change';
import { invertFileChanges, wasApplied } from '../../core/change/invert';
import { getErrorMessage, UserError } from '../../core/errors';
import { getTransferDirectories, type HistoryRecord } from '../../core/history/record';
import type { Memory } from '../../core/model/memory';
import { getErrorCode } from '../errors';
import { tryOrUndefined, tryStat } from '../files';
import { History } from '../history/history';
import { migrateVersion1, pruneHistory } from '../history/maintenance';
import { recordExternalChanges, recordOwnChange, type ChangeSourceResolver } from '../history/track-changes';
import type { HostEnvironment } from '../host';
import { resolveRealPath } from '../paths';
import { readMemoryIncrementally } from '../read-memory';
import { isBusyError } from '../retry';
import { createStateWriteError, getStateDirectory } from '../state-directory';
import { runInSlices } from '../time-slicing';
import { addUndoMetadata, applyFileChanges } from './apply-file-changes';
import { withLock } from './lock';
import { readOriginalMtimes, saveOriginalMtimes } from './original-mtimes';
import { ConcurrentWriteError, removeTemporaryFiles } from './swap';
import { readCurrentContent, resolveWriteTarget } from './target';

const MAX_ATTEMPTS = 5;
const RETRY_DELAY_MS = 20;

/** A change with the metadata of its history record. */
export type RecordedChange = Change & Pick<HistoryRecord, 'source' | 'undoes' | 'redoes'>;

export interface WriteOptions {
  /** Notes from an earlier read. Only files that have changed since are read again. */
  cachedNotes?: Memory['notes'];
  resolveSource?: ChangeSourceResolver;
}

/**
 * The only writer of a memory directory. Under the lock, it records external changes and then writes the result of
 * `computeChange`, which it calls again with updated notes after a concurrent write. Returns the history record, or
 * undefined if the change is empty.
 */
export async function commitChange(
  host: HostEnvironment,
  directory: string,
  computeChange: (history: History, notes: Memory['notes']) => RecordedChange | Promise<RecordedChange>,
  { cachedNotes, resolveSource }: WriteOptions = {},
): Promise<HistoryRecord | undefined> {
  const history = new History(host, directory);
  const record = await withLock(history.stateDirectory, async () => {
    await runInSlices(migrateVersion1(history));
    await recoverInterruptedChange(history);
    const [lastId = ''] = history.listIds();
    for (let attempt = 1; ; attempt++) {
      const memory = await runInSlices(readMemoryIncrementally(host, directory, cachedNotes));
      await updateHistory(history, memory, resolveSource);
      const change = await computeChange(history, memory.notes);
      if (change.steps.length === 0) return undefined;
      try {
        return await writeAndRecord(history, change);
      } catch (error) {
        if (!(error instanceof ConcurrentWriteError)) throw error;
        if (attempt === MAX_ATTEMPTS) throw createRetryLimitError(history, lastId, error.path);
        await sleep(attempt * RETRY_DELAY_MS);
      }
    }
  });
  // Otherwise the other directory's history would report the transferred files as lost.
  for (const otherDirectory of record ? getTransferDirectories(record) : [])
    await recordChanges(host, otherDirectory, { resolveSource: () => 'transfer' }).catch(() => undefined);
  return record;
}

/** Records external changes. Creates no state if `directory` has never existed. */
export async function recordChanges(host: HostEnvironment, directory: string, options?: WriteOptions): Promise<void> {
  if (tryStat(directory) ?? tryStat(getStateDirectory(host, directory)))
    await commitChange(host, directory, () => ({ title: '', steps: [] }), options);
}

async function updateHistory(history: History, memory: Memory, resolveSource?: ChangeSourceResolver): Promise<void> {
  try {
    await runInSlices(recordExternalChanges(history, memory, resolveSource));
    await runInSlices(pruneHistory(history));
  } catch (error) {
    // A `UserError` has a `code` too, but is not an I/O failure.
    const isIoError = getErrorCode(error) && !(error instanceof UserError);
    throw isIoError ? createStateWriteError(history.stateDirectory, error) : error;
  }
}

async function writeAndRecord(history: History, change: RecordedChange): Promise<HistoryRecord> {
  const { host, memoryDirectory } = history;
  const mtimes = readOriginalMtimes(host, memoryDirectory);
  for (const step of change.steps) resolveWriteTarget(memoryDirectory, step);
  const steps = change.steps.map((step) => addUndoMetadata(memoryDirectory, step, mtimes));
  const applied = new Set<FileChange>();
  let record: HistoryRecord | undefined;
  try {
    const { title, source, undoes, redoes } = change;
    const time = new Date().toISOString();
    record = await runInSlices(history.add({ time, title, source, undoes, redoes, steps, state: 'pending' }));
    await applyFileChanges(memoryDirectory, steps, applied);
  } catch (error) {
    const isRolledBack = !record || (await rollBack(history, record, [...applied]));
    if (error instanceof ConcurrentWriteError || (isRolledBack && error instanceof UserError)) throw error;
    const cause = isBusyError(error)
      ? t('A file is open in another program, or is not writable ({0}).', getErrorMessage(error))
      : getErrorMessage(error);
    const message = isRolledBack
      ? t('The write failed, and nothing was changed: {0}', cause)
      : t('The write failed, and so did its rollback. No text is lost; Undo reverts the written files: {0}', cause);
    throw new UserError('write-failed', message);
  }
  return markDone(history, record, steps).catch((error: unknown) => {
    const cause = getErrorMessage(error);
    throw new UserError('write-failed', t('The change was written, but updating the history failed: {0}', cause));
  });
}

/** An interrupted record after `lastId` means that the rollback of an attempt failed. */
function createRetryLimitError(history: History, lastId: string, path: string): UserError {
  const isInterrupted = history.listIds().some((id) => id > lastId && history.get(id)?.state === 'interrupted');
  const cause = t('Another process modified {0} during each of {1} write attempts.', path, MAX_ATTEMPTS);
  const outcome = isInterrupted ? t('No text is lost, but some may be duplicated.') : t('Nothing was changed.');
  return new UserError('concurrent-modification', `${cause} ${outcome}`);
}

/** After a crash, marks a pending record as done if all its files were written, and otherwise tries a rollback. */
async function recoverInterruptedChange(history: History): Promise<void> {
  const directory = history.memoryDirectory;
  removeTemporaryFiles(directory);
  // Every write starts with this recovery, so only the newest record can be pending.
  const record = history.get(history.listIds()[0]);
  if (record?.state !== 'pending') return;
  let applied: FileChange[];
  try {
    const steps = history.readFileChanges(record);
    new Set(steps.map(({ path }) => dirname(resolveRealPath(resolve(directory, path))))).forEach(removeTemporaryFiles);
    const appliedFlags = steps.map((step) => wasApplied(step, readCurrentContent(directory, step)));
    if (appliedFlags.every(Boolean)) {
      await markDone(history, record, steps);
      return;
    }
    // If a file has since been rewritten, rolling back the others could delete the only copy of a line.
    if (appliedFlags.includes(undefined)) throw new Error('A file was rewritten after the interrupted change.');
    applied = steps.filter((_, index) => appliedFlags[index]);
  } catch {
    return void history.save({ ...record, state: 'interrupted' });
  }
  await rollBack(history, record, applied);
}

/** Reverts `applied` in reverse order, so an interruption can duplicate text but not lose it. False on failure. */
async function rollBack(history: History, record: HistoryRecord, applied: FileChange[]): Promise<boolean> {
  const { host, memoryDirectory: directory } = history;
  try {
    const steps = invertFileChanges(applied, (step) => readCurrentContent(directory, step));
    await applyFileChanges(directory, steps);
    history.remove(record.id);
    tryOrUndefined(() => saveOriginalMtimes(host, directory, steps));
    return true;
  } catch {
    history.save({ ...record, state: 'interrupted' });
    return false;
  }
}

/** Saves `record` last, so that recovery repeats the other updates after a crash. */
async function markDone(history: History, record: HistoryRecord, steps: FileChange[]): Promise<HistoryRecord> {
  if (!record.source) saveOriginalMtimes(history.host, history.memoryDirectory, steps);
  await runInSlices(recordOwnChange(history, steps));
  const undone = history.get(record.undoes ?? record.redoes);
  const redone = record.redoes ? history.get(undone?.undoes) : undefined;
  if (undone) history.save({ ...undone, state: 'undone' });
  if (redone) history.save({ ...redone, state: 'done' });
  return history.save({ ...record, state: 'done' });
}
