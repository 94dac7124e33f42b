// Prunes, repairs, migrates and redacts a history. Call these functions under the directory's lock.
import { rmdirSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../core/change/change';
import type { HistoryRecord } from '../../core/history/record';
import { parseJson } from '../../core/json';
import { DAY_MS } from '../../core/limits';
import { findSecrets, mergeOverlappingSpans, redactSecrets } from '../../core/secrets/detect';
import { findSecretOccurrences, getSecretValue } from '../../core/secrets/occurrences';
import type { Task } from '../../core/task';
import { listFileNames, readText, removeFile, tryOrUndefined, tryStat } from '../files';
import { readStateFile, writeStateFile } from '../state-directory';
import type { History } from './history';
import { CorruptSnapshotError, hashText, HISTORY_VERSION, readSnapshot, saveSnapshot, type Snapshot } from './snapshot';

const RETENTION_MS = 90 * DAY_MS;
const MIN_RECORD_COUNT = 100;
const PRUNE_INTERVAL_MS = 7 * DAY_MS;

/** At most once per `PRUNE_INTERVAL_MS`, removes expired records that have no open loss, and unreferenced blobs. */
export function* pruneHistory(history: History): Task<void> {
  const snapshot = readSnapshot(history);
  const now = Date.now();
  if (!tryStat(history.path) || now - Date.parse(snapshot.pruned ?? '') < PRUNE_INTERVAL_MS) return;
  const idsWithLoss = new Set(snapshot.losses.map(({ entry }) => entry));
  for (const id of history.listIds().slice(MIN_RECORD_COUNT)) {
    const time = history.get(id)?.time;
    if (time && !idsWithLoss.has(id) && now - Date.parse(time) > RETENTION_MS) history.remove(id);
    yield;
  }
  yield* removeUnusedBlobs(history, snapshot);
  saveSnapshot(history, { ...snapshot, pruned: new Date(now).toISOString() });
}

function* removeUnusedBlobs(history: History, { files = {}, losses }: Snapshot): Task<void> {
  const usedHashes = new Set([...Object.values(files), ...losses].map(({ text }) => text));
  for (const { steps } of history.iterateRecords()) {
    for (const { before, after } of steps) usedHashes.add(before ?? '').add(after ?? '');
    yield;
  }
  yield* history.blobs.retainBlobs(usedHashes);
}

/** Replaces a corrupt snapshot with an empty one, and adds a record that reports the gap. */
export function* readOrResetSnapshot(history: History): Task<Snapshot> {
  try {
    return readSnapshot(history);
  } catch (error) {
    if (!(error instanceof CorruptSnapshotError)) throw error;
    const snapshot = { version: HISTORY_VERSION, time: new Date().toISOString(), losses: [] };
    yield* history.add({ time: snapshot.time, source: 'outside', title: error.message, steps: [], state: 'done' });
    saveSnapshot(history, snapshot);
    return snapshot;
  }
}

type Version1Record = Pick<HistoryRecord, 'version' | 'id' | 'time' | 'title' | 'state' | 'undoes'>;

/** Version 1 distinguishes a save of the user's edits from a command only by its title. */
const USER_EDIT_TITLE = /^Saved your typing in | の未保存の編集を保存しました$/;

/**
 * Migrates the history of release 0.1.0, which may still be installed, so this runs before each write. Idempotent: the
 * old directory is removed last, so an interrupted run is repeated.
 */
export function* migrateVersion1(history: History): Task<void> {
  const directory = join(history.stateDirectory, 'history');
  if (!tryStat(directory)) return;
  const migratedIds = new Map(history.listRecords().map(({ time, title, id }) => [`${time} ${title}`, id]));
  const newIdsByOldId = new Map<string, string>();
  const recordNames = listFileNames(directory).filter((name) => /^\d+\.json$/.test(name));
  for (const name of recordNames.sort()) {
    const oldRecord = readStateFile(join(directory, name)) as Version1Record | undefined;
    // The steps of a large change can exceed the size limit of `readStateFile`.
    const steps = tryOrUndefined(() => parseJson(readText(join(directory, name.replace('.json', '.steps.json')))));
    if (oldRecord?.version !== 1 || !Array.isArray(steps)) continue;
    const { id, time, title, state } = oldRecord;
    const source = USER_EDIT_TITLE.test(title) ? 'typing' : undefined;
    const undoes = oldRecord.undoes && (newIdsByOldId.get(oldRecord.undoes) ?? '0');
    const entry = { time, title, state, source, undoes, steps: steps as FileChange[] } as const;
    newIdsByOldId.set(id, migratedIds.get(`${time} ${title}`) ?? (yield* history.add(entry)).id);
  }
  for (const name of listFileNames(directory)) removeFile(join(directory, name));
  rmdirSync(directory);
}

/**
 * Redacts every secret in the blobs and titles of `history`, and returns the number of blobs replaced. The placeholder
 * is that of Remove Secret, so Undo still applies and restores no secret.
 */
export function* redactHistory(history: History): Task<number> {
  yield* migrateVersion1(history);
  const { blobs, path } = history;
  const secretValues = new Set<string>();
  for (const { text } of blobs.iterateBlobs()) {
    for (const secret of findSecrets(text)) secretValues.add(getSecretValue(text, secret));
    yield;
  }
  const redactText = (text: string): string =>
    redactSecrets(text, mergeOverlappingSpans([...findSecrets(text), ...findSecretOccurrences(text, secretValues)]));

  const redactedByHash = new Map<string, string>();
  for (const { hash, text } of blobs.iterateBlobs()) {
    const redacted = redactText(text);
    if (redacted !== text) redactedByHash.set(hash, redacted);
    yield;
  }
  yield* blobs.add(redactedByHash.values());
  const reviveValue = (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    const redacted = redactedByHash.get(value);
    if (redacted !== undefined) return hashText(redacted);
    return key === 'title' ? redactText(value) : value;
  };
  for (const name of listFileNames(path)) {
    if (name === 'texts') continue;
    const file = join(path, name);
    const json = readText(file);
    const redacted = name.endsWith('.json') ? tryOrUndefined((): unknown => JSON.parse(json, reviveValue)) : undefined;
    // A truncated file is unusable, and may contain part of a secret.
    if (redacted === undefined) removeFile(file);
    else if (JSON.stringify(redacted) !== json) writeStateFile(file, redacted);
    yield;
  }
  yield* removeUnusedBlobs(history, readSnapshot(history));
  return redactedByHash.size;
}
