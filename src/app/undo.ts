import { t } from '@vscode/l10n';
import { sortForSafeWrite, type FileChange } from '../core/change/change';
import { invertFileChanges, isAlreadyReverted } from '../core/change/invert';
import { UserError } from '../core/errors';
import { describeRecord, type HistoryRecord } from '../core/history/record';
import { addLinkRetargets, canUndo, findLatestCommand, findLatestUndo } from '../core/history/undo';
import type { Memory } from '../core/model/memory';
import { History } from '../storage/history/history';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { readCurrentContent } from '../storage/writer/target';
import { writeChange } from './apply-change';
import type { MemoryTarget } from './target';

export { UndoConflictError } from '../core/change/invert';

export interface LocatedRecord {
  location: MemoryLocation;
  record: HistoryRecord;
}

/** Reverts the record `entryId`, or else the latest command. Returns undefined if no file needs to change. */
export function undoChange(target: MemoryTarget, entryId?: string): Promise<HistoryRecord | undefined> {
  return writeChange(target, (memory, history) => {
    const record = entryId === undefined ? findLatestCommand(history.iterateRecords()) : history.requireRecord(entryId);
    if (!record || !canUndo(record)) throw new UserError('not-applicable', t('There is nothing to undo.'));
    const title = t('Undid: {0}', describeRecord(record));
    return { title, steps: invertRecord(history, record, memory), undoes: record.id };
  });
}

/** Reverts the latest undo. Returns undefined if no file needs to change. */
export function redoChange(target: MemoryTarget): Promise<HistoryRecord | undefined> {
  return writeChange(target, (memory, history) => {
    const undoRecord = findLatestUndo(history.iterateRecords());
    const originalRecord = history.get(undoRecord?.undoes);
    if (!undoRecord || !originalRecord) throw new UserError('not-applicable', t('There is nothing to redo.'));
    const title = t('Redid: {0}', describeRecord(originalRecord));
    return { title, steps: invertRecord(history, undoRecord, memory), redoes: undoRecord.id };
  });
}

/** Returns the newest record in any of `locations` that `action` would revert. */
export function findRecordToRevert(
  host: HostEnvironment,
  locations: readonly MemoryLocation[],
  action: 'undo' | 'redo',
): LocatedRecord | undefined {
  const findRecord = action === 'undo' ? findLatestCommand : findLatestUndo;
  const candidates = locations.flatMap((location) => {
    const record = findRecord(new History(host, location.path).iterateRecords());
    return record ? { location, record } : [];
  });
  return candidates.sort((a, b) => b.record.time.localeCompare(a.record.time))[0];
}

/** If `record` is already reverted, marks it as undone, so that the next Undo reaches an older record. */
function invertRecord(history: History, record: HistoryRecord, memory: Memory): FileChange[] {
  const changes = history.readFileChanges(record);
  const readContent = (change: FileChange): string | null => readCurrentContent(history.memoryDirectory, change);
  const isReverted = record.state === 'done' && isAlreadyReverted(changes, readContent);
  const undoChanges = isReverted ? [] : invertFileChanges(changes, readContent);
  if (undoChanges.length === 0) history.save({ ...record, state: 'undone' });
  return sortForSafeWrite(addLinkRetargets(memory, undoChanges));
}
