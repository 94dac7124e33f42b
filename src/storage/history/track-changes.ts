// Compares a directory with its snapshot, and tracks the changes and losses. The `record…` functions require the lock.
import { isAbsolute } from 'node:path';
import { t } from '@vscode/l10n';
import type { FileChange } from '../../core/change/change';
import { findLostText, findOpenLosses, flattenLosses, type Loss, type RecordedLoss } from '../../core/history/losses';
import { countChanges, formatLocalDate, type HistoryRecord } from '../../core/history/record';
import type { Memory } from '../../core/model/memory';
import { Note } from '../../core/model/note';
import { isMarkdown } from '../../core/model/paths';
import { redactSecrets } from '../../core/secrets/detect';
import { runTaskSync, type Task } from '../../core/task';
import { mergeTexts } from '../../core/text/merge';
import { getNoteFingerprint } from '../read-note';
import { withLock } from '../writer/lock';
import { mapContents, type History } from './history';
import { readOrResetSnapshot } from './maintenance';
import { hashText, isRecording, needsComparison, readSnapshot, saveSnapshot } from './snapshot';
import type { Snapshot, StoredLoss } from './snapshot';

/** File mtimes have a lower resolution than the clock. */
const MTIME_TOLERANCE_MS = 2000;

/** Returns the author of an external change. */
export type ChangeSourceResolver = (change: FileChange) => NonNullable<HistoryRecord['source']>;

/** Records the differences between the snapshot and `memory`. The first call only creates the snapshot. */
export function* recordExternalChanges(
  history: History,
  memory: Memory,
  resolveSource: ChangeSourceResolver = () => 'outside',
): Task<void> {
  const stored = yield* readOrResetSnapshot(history);
  if (!isRecording(history.host)) return stored.files && saveSnapshot(history, { ...stored, files: undefined });
  const changes = yield* diffAgainstSnapshot(history, stored, memory);
  const snapshot = applyToSnapshot(stored, changes, memory);
  if (stored.files) snapshot.losses.push(...(yield* addRecords(history, stored.time, changes, memory, resolveSource)));
  else yield* history.blobs.add(changes.flatMap(({ after }) => after ?? []));

  const files = Object.entries(snapshot.files ?? {}).map(([path, file]) => {
    const note = memory.notes.get(path);
    return [path, note && !note.file.problem ? { ...file, stamp: getNoteFingerprint(note) } : file] as const;
  });
  const updated = { ...snapshot, files: Object.fromEntries(files) };
  // A command leaves its files without fingerprints, and may have restored lost text.
  const mayCloseLosses = updated.losses.length > 0 && files.some(([, { stamp }]) => !stamp);
  if (!mayCloseLosses && JSON.stringify(updated) === JSON.stringify(stored)) return;
  const openLosses = flattenLosses(findOpenLosses(memory, loadLosses(history, updated.losses)));
  const openKeys = new Set(openLosses.map(({ entry, before }) => `${entry} ${before.path}`));
  const losses = updated.losses.filter(({ entry, path }) => openKeys.has(`${entry} ${path}`));
  saveSnapshot(history, { ...updated, losses, time: new Date().toISOString() });
}

/** Applies a command's `changes` to the snapshot. An unrecorded external edit stays out, to be detected later. */
export function* recordOwnChange(history: History, changes: readonly FileChange[]): Task<void> {
  const snapshot = yield* readOrResetSnapshot(history);
  const { files } = snapshot;
  if (!files) return;
  const rebasedChanges = changes
    .filter(({ path, encoding }) => isMarkdown(path) && !isAbsolute(path) && !encoding)
    .map((change) => mapContents(change, redactSecrets))
    .map((change) => {
      const { path, before, after } = change;
      const stored = files[path];
      const storedText = stored && hashText(before ?? '') !== stored.text ? history.blobs.get(stored.text) : before;
      if (storedText === before || after === null) return change;
      return { ...change, after: mergeTexts(before ?? '', after, storedText ?? '') ?? after };
    });
  yield* history.blobs.add(rebasedChanges.flatMap(({ after }) => after ?? []));
  saveSnapshot(history, applyToSnapshot(snapshot, rebasedChanges));
}

/** Adds one record for each source and mtime date, because `changes` can span days. Returns their losses. */
function* addRecords(
  history: History,
  since: string,
  changes: readonly FileChange[],
  memory: Memory,
  resolveSource: ChangeSourceResolver,
): Task<StoredLoss[]> {
  const getMtime = ({ path }: FileChange): number => memory.notes.get(path)?.file.mtimeMs ?? 0;
  const maxMtime = changes.reduce((max, change) => Math.max(max, getMtime(change)), 0);
  // A deletion or a rename has no mtime of its own, and most likely accompanied the latest write.
  const estimateTime = (change: FileChange): number => {
    const mtime = [getMtime(change), maxMtime].find((time) => time > Date.parse(since) - MTIME_TOLERANCE_MS);
    return Math.min(mtime ?? Infinity, Date.now());
  };
  const lostByPath = Map.groupBy(findLostText(changes, memory), ({ before }) => before.path);
  const groups = Map.groupBy(
    changes.toSorted((a, b) => estimateTime(a) - estimateTime(b)),
    (change) => `${resolveSource(change)} ${formatLocalDate(estimateTime(change))}`,
  );
  const losses: StoredLoss[] = [];
  for (const steps of groups.values()) {
    const lastStep = steps.at(-1) as FileChange;
    const source = resolveSource(lastStep);
    const time = new Date(estimateTime(lastStep)).toISOString();
    const title = source === 'transfer' ? t('Files moved to or from another memory folder') : '';
    const record = yield* history.add({ time, since, source, title, tally: countChanges(steps), steps, state: 'done' });
    if (source !== 'outside') continue;
    for (const { before, lines, isDeleted } of steps.flatMap(({ path }) => lostByPath.get(path) ?? [])) {
      const { path, source: text, mtimeMs } = before.file;
      losses.push({ entry: record.id, noticed: time, path, text: hashText(text), time: mtimeMs, lines, isDeleted });
    }
  }
  return losses;
}

/** Returns the changes from `files` to `memory`, with secrets redacted. Each `time` is the old text's mtime. */
function* diffAgainstSnapshot(history: History, { files = {} }: Snapshot, memory: Memory): Task<FileChange[]> {
  const changes: FileChange[] = [];
  for (const path of new Set([...memory.notes.keys(), ...Object.keys(files)])) {
    const note = memory.notes.get(path);
    const stored = files[path];
    if (note && !needsComparison(note, stored)) continue;
    const after = note ? redactSecrets(note.file.source) : null;
    if (after === null || hashText(after) !== stored?.text)
      changes.push({ path, before: stored ? (history.blobs.get(stored.text) ?? '') : null, after, time: stored?.time });
    yield;
  }
  const deletions = changes.filter(({ after }) => after === null);
  const deletedPathsByText = new Map(deletions.map(({ before, path }) => [before, path]));
  for (const change of changes)
    if (change.before === null && change.after) change.movedFrom = deletedPathsByText.get(change.after);
  return changes;
}

/**
 * Returns `snapshot` after `changes`, whose secrets must be redacted. A moved file's losses get its new path. Each
 * mtime is read from `memory` if it is given, and otherwise from the change.
 */
function applyToSnapshot(snapshot: Snapshot, changes: readonly FileChange[], memory?: Memory): Snapshot {
  const files = { ...snapshot.files };
  for (const { path, after, time } of changes) {
    const mtime = memory?.notes.get(path)?.file.mtimeMs ?? time ?? Date.now();
    if (after === null) delete files[path];
    else files[path] = { text: hashText(after), time: mtime };
  }
  const newPaths = new Map(changes.map(({ movedFrom, path }) => [movedFrom, path]));
  const losses = snapshot.losses.map((loss) => ({ ...loss, path: newPaths.get(loss.path) ?? loss.path }));
  return { ...snapshot, files, losses };
}

/** Returns the losses that are open in `memory`. Writes nothing. */
export function readLosses(history: History, memory: Memory, { includesUnrecorded = false } = {}): Loss[] {
  if (!isRecording(history.host)) return [];
  const stored = readSnapshot(history);
  const changes = stored.files && includesUnrecorded ? runTaskSync(diffAgainstSnapshot(history, stored, memory)) : [];
  const time = new Date().toISOString();
  const unrecordedLosses = findLostText(changes, memory).map((lost) => ({ ...lost, time }));
  return findOpenLosses(memory, [...loadLosses(history, stored.losses), ...unrecordedLosses]);
}

/** Returns the text that `record` removed and `memory` still lacks, even if it was accepted or a command removed it. */
export function findEntryLosses(history: History, record: HistoryRecord, memory: Memory): Loss[] {
  const { id, time } = record;
  const changes = history.readFileChanges(record);
  for (const change of changes) change.before &&= redactSecrets(change.before);
  const entryLosses = findLostText(changes, memory).map((lost) => ({ ...lost, entry: id, time }));
  // Another record may have removed the index lines of a topic that this one deleted.
  const otherLosses = loadLosses(history, readSnapshot(history).losses).filter(({ entry }) => entry !== id);
  return findOpenLosses(memory, [...otherLosses, ...entryLosses]).filter(({ entry }) => entry === id);
}

function loadLosses({ blobs }: History, stored: readonly StoredLoss[]): RecordedLoss[] {
  return stored.flatMap(({ entry, noticed, path, text: hash, time, lines, isDeleted }) => {
    const source = blobs.get(hash);
    if (source === undefined) return [];
    return { entry, time: noticed, before: Note.fromSource(path, source, time), lines, isDeleted };
  });
}

/** Removes `losses` from the snapshot. Their text stays in the history. */
export function removeLosses(history: History, losses: readonly RecordedLoss[]): Promise<void> {
  return withLock(history.stateDirectory, async () => {
    const snapshot = readSnapshot(history);
    const remaining = snapshot.losses.map((stored) => {
      const removed = losses.find(({ entry, before }) => entry === stored.entry && before.path === stored.path);
      // Any other lines are entries of deleted topics, and are closed with those topics.
      return { ...stored, lines: stored.lines.filter((line) => !removed?.lines.includes(line)) };
    });
    saveSnapshot(history, { ...snapshot, losses: remaining.filter(({ lines }) => lines.length > 0) });
  });
}
