// The directory's content when it was last recorded, from which external changes are detected. `check` reads it on
// every run, so this module must not import a diff, schema or secret library.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import { tryStat } from '../files';
import { computeShortHash } from '../hash';
import type { HostEnvironment } from '../host';
import { getNoteFingerprint } from '../read-note';
import { getStateDirectory, readStateFile, writeStateFile } from '../state-directory';
import type { History } from './history';

/** Any change to the format (docs/formats.md) requires a new version and a migration. */
export const HISTORY_VERSION = 2;
export const HASH_LENGTH = 20;

export interface Snapshot {
  version: number;
  time: string;
  /** Undefined before the first recording, and after a run with recording disabled. */
  files?: Record<string, SnapshotFile>;
  losses: StoredLoss[];
  /** When the history was last pruned. */
  pruned?: string;
}

interface SnapshotFile {
  /** The hash of the text, with secrets redacted. */
  text: string;
  time: number;
  /** The file's fingerprint. While it matches, the text is not compared. */
  stamp?: string;
}

export interface StoredLoss extends Omit<SnapshotFile, 'stamp'> {
  entry: string;
  noticed: string;
  path: string;
  lines: number[];
  isDeleted: boolean;
}

export class CorruptSnapshotError extends UserError {}

export function isRecording({ env }: HostEnvironment): boolean {
  return env.MEMORY_EXPLORER_RECORD !== 'off';
}

export function readSnapshot({ path }: Pick<History, 'path'>): Snapshot {
  const file = join(path, 'snapshot.json');
  if (!tryStat(file)) return { version: HISTORY_VERSION, time: new Date().toISOString(), losses: [] };
  const stored = readStateFile(file);
  const { files = {}, losses } = stored ?? {};
  const version = Number(stored?.version);
  if (version > HISTORY_VERSION) {
    const message = t('{0} has version {1}, from a newer Memory Explorer. Update this one.', file, version);
    throw new UserError('corrupt-state', message);
  }
  const hasHash = (value: unknown): boolean => isRecord(value) && typeof value.text === 'string';
  if (isRecord(files) && Object.values(files).every(hasHash) && Array.isArray(losses) && losses.every(hasHash))
    return stored as unknown as Snapshot;
  const message = t('{0} is corrupt, so external changes since it was written are unknown.', file);
  throw new CorruptSnapshotError('corrupt-state', message);
}

export function saveSnapshot({ path }: History, snapshot: Snapshot): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  writeStateFile(join(path, 'snapshot.json'), snapshot);
}

/** False if the fingerprint of `note` matches, or if `note` is unreadable and so cannot be compared. */
export function needsComparison(note: Note, stored: SnapshotFile | undefined): boolean {
  return !note.file.problem && !(stored?.stamp && stored.stamp === getNoteFingerprint(note));
}

/** A fast test. False if no loss is recorded and `memory` still has every recorded file, unchanged. */
export function mayHaveLosses(host: HostEnvironment, directory: string, { notes }: Memory): boolean {
  if (!isRecording(host)) return false;
  const { files = {}, losses } = readSnapshot({ path: getTimelineDirectory(getStateDirectory(host, directory)) });
  if (losses.length > 0) return true;
  return Object.entries(files).some(([path, stored]) => {
    const note = notes.get(path);
    return !note || (needsComparison(note, stored) && hashText(note.file.source) !== stored.text);
  });
}

export function hashText(text: string): string {
  return computeShortHash(text, HASH_LENGTH);
}

export function getTimelineDirectory(stateDirectory: string): string {
  return join(stateDirectory, 'timeline');
}
