import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { t } from '@vscode/l10n';
import type { FileChange } from '../../core/change/change';
import { UserError } from '../../core/errors';
import type { HistoryRecord } from '../../core/history/record';
import { asText, isRecord } from '../../core/json';
import type { Note } from '../../core/model/note';
import { INDEX } from '../../core/model/paths';
import { redactSecrets } from '../../core/secrets/detect';
import type { Task } from '../../core/task';
import { listFileNames, readText, removeFile, tryOrUndefined, tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { retryWhileBusy } from '../retry';
import { getStateDirectory, readStateFile, writePrivateFile, writeStateFile } from '../state-directory';
import { getTimelineDirectory, HASH_LENGTH, hashText, HISTORY_VERSION, readSnapshot } from './snapshot';

const EDIT_COALESCE_MS = 10 * 60_000;
const SEEN_FILE = 'seen.json';
const BUCKET_COUNT = 64;
const BROTLI_OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };

/** The records of every change to one memory directory. Modify it only under that directory's lock. */
export class History {
  readonly stateDirectory: string;
  readonly path: string;
  readonly blobs: BlobStore;
  /** The files that iteration has skipped, because they are corrupt or have another version. */
  readonly unreadableFiles = new Set<string>();

  constructor(
    readonly host: HostEnvironment,
    readonly memoryDirectory: string,
  ) {
    this.stateDirectory = getStateDirectory(host, memoryDirectory);
    this.path = getTimelineDirectory(this.stateDirectory);
    this.blobs = new BlobStore(join(this.path, 'texts'));
  }

  /** Reads the records lazily, newest first. */
  *iterateRecords(): Generator<HistoryRecord> {
    for (const id of this.listIds()) {
      const record = this.get(id);
      if (record) yield record;
      else this.unreadableFiles.add(this.getRecordPath(id));
    }
  }

  listRecords(): HistoryRecord[] {
    return [...this.iterateRecords()];
  }

  /** Returns the ids, newest first. */
  listIds(): string[] {
    const ids = listFileNames(this.path).flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? []);
    return ids.sort().reverse();
  }

  get(id = ''): HistoryRecord | undefined {
    const record = readStateFile(this.getRecordPath(id));
    const isValid =
      Array.isArray(record?.steps) && record.steps.every(isRecord) && !Number.isNaN(Date.parse(asText(record.time)));
    return isValid && record.version === HISTORY_VERSION ? (record as unknown as HistoryRecord) : undefined;
  }

  requireRecord(id: string): HistoryRecord {
    const record = this.get(id);
    if (!record) throw new UserError('not-found', t('The history has no entry {0}.', Number(id)));
    return record;
  }

  /** Returns the record's steps with text in place of hashes. */
  readFileChanges({ id, steps }: HistoryRecord): FileChange[] {
    const readBlob = (hash: string): string => {
      const text = this.blobs.get(hash);
      if (text !== undefined) return text;
      throw new UserError('corrupt-state', t('Text {0} of history entry {1} is corrupt or missing.', hash, Number(id)));
    };
    return steps.map((step) => mapContents(step, readBlob));
  }

  /** Appends a record. `entry.steps` hold text, which is stored as blobs. */
  *add(entry: Omit<HistoryRecord, 'version' | 'id'>): Task<HistoryRecord> {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    yield* this.blobs.add(entry.steps.flatMap(({ before, after }) => [before, after].filter((text) => text !== null)));
    const steps = entry.steps.map((step) => mapContents(step, hashText));
    const [lastId = '0'] = this.listIds();
    const record = { version: HISTORY_VERSION, id: String(Number(lastId) + 1).padStart(8, '0'), ...entry, steps };
    return this.save(coalesceEdits(this.get(lastId), record));
  }

  save(record: HistoryRecord): HistoryRecord {
    writeStateFile(this.getRecordPath(record.id), record);
    return record;
  }

  remove(id: string): void {
    removeFile(this.getRecordPath(id));
  }

  /** Returns the id of the newest record that the user has seen. */
  readLastSeenId(): string {
    return asText(readStateFile(join(this.stateDirectory, SEEN_FILE))?.id);
  }

  /** Ignores a write failure, which only leaves the records marked as new. */
  markSeen(id: string): void {
    if (id > this.readLastSeenId()) tryOrUndefined(() => writeStateFile(join(this.stateDirectory, SEEN_FILE), { id }));
  }

  countUnseenRecords(): number {
    const lastSeenId = this.readLastSeenId();
    return this.listIds().filter((id) => id > lastSeenId && this.get(id)?.source === 'outside').length;
  }

  private getRecordPath(id: string): string {
    return join(this.path, `${id}.json`);
  }
}

/** Applies `transform` to `before` and `after`, unless null. */
export function mapContents(change: FileChange, transform: (content: string) => string): FileChange {
  const mapContent = (content: string | null): string | null => (content === null ? null : transform(content));
  return { ...change, before: mapContent(change.before), after: mapContent(change.after) };
}

/** Coalesces the user's saves of one file within `EDIT_COALESCE_MS`, because auto save produces many. */
function coalesceEdits(previous: HistoryRecord | undefined, record: HistoryRecord): HistoryRecord {
  const getUserEdit = ({ source, state, steps }: HistoryRecord): FileChange | undefined =>
    source === 'typing' && state === 'done' && steps.length === 1 ? steps[0] : undefined;
  const previousEdit = previous && getUserEdit(previous);
  const edit = getUserEdit(record);
  if (!previous || !edit || previousEdit?.path !== edit.path || previousEdit.after !== edit.before) return record;
  const isRecent = Date.parse(record.time) - Date.parse(previous.time) < EDIT_COALESCE_MS;
  return isRecent ? { ...record, id: previous.id, steps: [{ ...edit, before: previousEdit.before }] } : record;
}

/** Whether there is an unseen record, or an unrecorded change of `index`. Reads no topics. */
export function hasUnseenChanges(history: History, index: Note): boolean {
  if (history.countUnseenRecords() > 0) return true;
  const stored = tryOrUndefined(() => readSnapshot(history))?.files?.[INDEX];
  return !!stored && stored.text !== hashText(redactSecrets(index.file.source));
}

/** A content-addressed store. Blobs share bucket files, because a file per blob would use several times the space. */
class BlobStore {
  private readonly bucketCache = new Map<string, Map<string, string>>();

  constructor(private readonly directory: string) {}

  /** Returns undefined if the blob is corrupt or was pruned. */
  get(hash: string): string | undefined {
    const encoded = this.readBucket(getBucketName(hash)).get(hash);
    const text = encoded && tryOrUndefined(() => brotliDecompressSync(Buffer.from(encoded, 'base64')).toString());
    return text !== undefined && hashText(text) === hash ? text : undefined;
  }

  *add(texts: Iterable<string>): Task<void> {
    const blobs = [...new Set(texts)].map((text) => ({ text, hash: hashText(text) }));
    for (const [bucket, bucketBlobs] of Map.groupBy(blobs, ({ hash }) => getBucketName(hash))) {
      let lines = '';
      for (const { text, hash } of bucketBlobs) {
        if (this.get(hash) !== undefined) continue;
        lines += formatBlobLine(hash, brotliCompressSync(text, BROTLI_OPTIONS).toString('base64'));
        yield;
      }
      if (!lines) continue;
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      this.bucketCache.delete(bucket);
      retryWhileBusy(() => appendFileSync(join(this.directory, bucket), lines, { mode: 0o600, flush: true }));
      yield;
    }
  }

  *iterateBlobs(): Generator<{ hash: string; text: string }> {
    for (const bucket of listFileNames(this.directory))
      for (const hash of this.readBucket(bucket).keys()) yield { hash, text: this.get(hash) ?? '' };
  }

  /** Removes every blob that is not in `hashes`, and any line that a crash truncated. */
  *retainBlobs(hashes: ReadonlySet<string>): Task<void> {
    for (const bucket of listFileNames(this.directory)) {
      const file = join(this.directory, bucket);
      const lines = [...this.readBucket(bucket)]
        .filter(([hash]) => hashes.has(hash) && getBucketName(hash) === bucket)
        .map(([hash, encoded]) => formatBlobLine(hash, encoded))
        .join('');
      if (!lines) removeFile(file);
      else if (lines.length !== tryStat(file)?.size) writePrivateFile(file, lines);
      yield this.bucketCache.delete(bucket);
    }
  }

  /** Returns the encoded blobs by hash. */
  private readBucket(bucket: string): Map<string, string> {
    const cached = this.bucketCache.get(bucket);
    if (cached) return cached;
    const blobs = new Map<string, string>();
    for (const line of tryOrUndefined(() => readText(join(this.directory, bucket)))?.split('\n') ?? []) {
      const [encoded = '', hash] = line.split(' ');
      if (hash?.length === HASH_LENGTH) blobs.set(hash, encoded);
    }
    this.bucketCache.set(bucket, blobs);
    return blobs;
  }
}

function getBucketName(hash: string): string {
  return String(Number.parseInt(hash.slice(0, 2), 16) % BUCKET_COUNT);
}

/** The newline comes first and the hash last, so that a truncated write cannot corrupt another blob. */
function formatBlobLine(hash: string, encoded: string): string {
  return `\n${encoded} ${hash}`;
}
