// Finds and incrementally summarizes a memory's transcripts. docs/transcripts.md describes the cache's format.
import { open, readFile, readdir, stat, type FileHandle } from 'node:fs/promises';
import { join, basename, dirname } from 'node:path';
import * as v from 'valibot';
import { toAgentDirectoryName } from '../../../core/claude/keys';
import { isWithin } from '../../../core/claude/paths';
import { extractFileAccesses, parseMessage } from '../../../core/claude/transcripts/file-access';
import { deduplicateAccesses, type ReadStats, type Usage } from '../../../core/claude/transcripts/usage';
import { sum } from '../../../core/collections';
import { getTransferDirectories } from '../../../core/history/record';
import { parseJson, asText, getValueAtPath } from '../../../core/json';
import { getErrorCode } from '../../errors';
import { tryOrUndefined, listFileNames, tryReadText } from '../../files';
import { computeShortHash } from '../../hash';
import { History } from '../../history/history';
import type { HostEnvironment } from '../../host';
import type { MemoryLocation } from '../../location';
import { resolveRealPath } from '../../paths';
import { createStateDirectory, writeStateFile, getStateDirectory } from '../../state-directory';
import { yieldToEventLoop } from '../../time-slicing';
import { resolveMemoryPath } from '../locate';
import { findStartDirectories, isSameRealPath } from '../recognize';
import { getConfigDirectory } from '../setup';
import { readLines, createLineBuffer } from './lines';

const CACHE_FILE = 'transcripts.json';
const CACHE_VERSION = 2;
const SCAN_TIMEOUT_MS = 1000;
const HASHED_BYTES = 1024;
// Searching the raw bytes for these first avoids parsing most lines.
const TOOL_USE = Buffer.from('"tool_use"');
const MARKDOWN_EXTENSION = Buffer.from('.md');

const offsetSchema = v.pipe(v.number(), v.integer(), v.minValue(0));
const accessEntries = { kind: v.picklist(['read', 'write']), path: v.string(), call: v.string(), time: v.number() };
const summarySchema = v.object({
  /** The file's size and mtime when it was last read completely. */
  version: v.optional(v.string()),
  /** The offset up to which it has been read. */
  end: offsetSchema,
  /** A hash of the bytes before `end`, which distinguishes an append from a rewrite. */
  seam: v.string(),
  /** The time of its first message. */
  began: v.optional(v.number()),
  /** Each `FileAccess`, with the offset of its line. */
  touches: v.array(v.object({ ...accessEntries, offset: offsetSchema })),
});
const cacheSchema = v.object({ version: v.literal(CACHE_VERSION), transcripts: v.record(v.string(), v.unknown()) });

/** Contains no text of the conversation. */
type TranscriptSummary = v.InferOutput<typeof summarySchema>;

interface Transcript {
  path: string;
  size: number;
  mtimeMs: number;
  fingerprint: string;
  /** It counts as a session of the memory directory: a main conversation, or a run of the subagent that owns it. */
  isSession: boolean;
}

export interface ScanOptions {
  signal?: AbortSignal;
  /** Stops the scan after `SCAN_TIMEOUT_MS`, with a partial result. */
  hasTimeout?: boolean;
  /** Counts only the bytes appended since the last scan. Not called if there are none. */
  onProgress?: (bytesRead: number, totalBytes: number) => void;
}

export type WriteAccess = TranscriptSummary['touches'][number] & { transcript: string };
type ScanTarget = { host: HostEnvironment; location: MemoryLocation };
type LastReadLookup = (path: string) => number | undefined;
type ScannedTranscript = Transcript & TranscriptSummary;

/** Returns the valid cached summaries, by transcript path. */
async function loadSummaries(stateDirectory: string): Promise<Map<string, TranscriptSummary>> {
  const cache = parseJson(await readFile(join(stateDirectory, CACHE_FILE), 'utf8').catch(() => ''));
  const entries = Object.entries(v.is(cacheSchema, cache) ? cache.transcripts : {});
  return new Map(entries.flatMap(([path, summary]) => (v.is(summarySchema, summary) ? [[path, summary]] : [])));
}

async function hashBytesBefore(file: FileHandle, end: number): Promise<string> {
  const length = Math.min(end, HASHED_BYTES);
  const { buffer } = await file.read(Buffer.alloc(length), 0, length, end - length);
  return computeShortHash(buffer);
}

/** Returns the summaries of the transcripts, newest first. Progress is cached even if the scan aborts or times out. */
export async function scanTranscripts(target: ScanTarget, options: ScanOptions = {}): Promise<ScannedTranscript[]> {
  const { host, location } = target;
  const { signal, onProgress } = options;
  const stopSignal = options.hasTimeout ? AbortSignal.timeout(SCAN_TIMEOUT_MS) : signal;
  const stateDirectory = getStateDirectory(host, location.path);
  const transcripts = await findTranscripts(target, signal);
  const summaries = await loadSummaries(stateDirectory);
  const deletedPaths = new Set(summaries.keys()).difference(new Set(transcripts.map(({ path }) => path)));
  for (const path of deletedPaths) summaries.delete(path);

  const stale = transcripts.filter(({ path, fingerprint }) => summaries.get(path)?.version !== fingerprint);
  // Reads under the paths that the memory had before a transfer still count.
  const records = stale.length > 0 ? [...new History(host, location.path).iterateRecords()] : [];
  const directories = [location.path, resolveRealPath(location.path), ...records.flatMap(getTransferDirectories)];
  const memoryPaths = { directories: [...new Set(directories)], home: host.home, platform: host.platform };
  const countUnreadBytes = ({ path, size }: Transcript): number => Math.max(0, size - (summaries.get(path)?.end ?? 0));
  const totalBytes = sum(stale, countUnreadBytes);
  const buffer = createLineBuffer();
  let completedBytes = 0;

  /** Extends the cached summary with the lines appended since. Returns a partial summary if `stopSignal` aborts. */
  const summarizeFile = async (file: FileHandle, transcript: Transcript): Promise<TranscriptSummary> => {
    const cached = summaries.get(transcript.path);
    const base = cached && cached.seam === (await hashBytesBefore(file, cached.end)) ? cached : undefined;
    let { end = 0, began } = base ?? {};
    const touches = [...(base?.touches ?? [])];
    for await (const batch of readLines(file, end, buffer)) {
      for (const { bytes, offset } of batch.lines) {
        if (began !== undefined && !(bytes.includes(TOOL_USE) && bytes.includes(MARKDOWN_EXTENSION))) continue;
        const message = parseMessage(bytes.toString());
        if (!message) continue;
        began ??= message.time;
        for (const access of extractFileAccesses(message, memoryPaths)) touches.push({ ...access, offset });
      }
      end = batch.end;
      const remainingBytes = Math.max(0, transcript.size - end);
      onProgress?.(completedBytes + Math.max(0, countUnreadBytes(transcript) - remainingBytes), totalBytes);
      if (stopSignal?.aborted) break;
    }
    const version = stopSignal?.aborted ? undefined : transcript.fingerprint;
    return { version, end, seam: await hashBytesBefore(file, end), began, touches };
  };
  for (const transcript of stale) {
    if (stopSignal?.aborted) break;
    const unreadBytes = countUnreadBytes(transcript);
    try {
      const file = await open(transcript.path);
      summaries.set(transcript.path, await summarizeFile(file, transcript).finally(() => file.close()));
    } catch (error) {
      // Skip a transcript that has just been deleted or cannot be read.
      if (!getErrorCode(error)) throw error;
      summaries.delete(transcript.path);
    }
    completedBytes += unreadBytes;
  }
  if (stale.length > 0 || deletedPaths.size > 0) {
    const cache = { version: CACHE_VERSION, transcripts: Object.fromEntries(summaries) };
    // A failure (a full or read-only disk) is ignored, since it only makes the next scan slower.
    tryOrUndefined(() => writeStateFile(join(createStateDirectory(stateDirectory), CACHE_FILE), cache));
  }
  signal?.throwIfAborted();
  return transcripts.flatMap((transcript) => {
    const summary = summaries.get(transcript.path);
    return summary ? { ...transcript, ...summary } : [];
  });
}

export function listWrites(transcripts: readonly ScannedTranscript[]): WriteAccess[] {
  const accesses = transcripts.flatMap(({ path, touches }) => touches.map((item) => ({ ...item, transcript: path })));
  return deduplicateAccesses(accesses.filter(({ kind }) => kind === 'write'));
}

/** Returns a lookup of each note's last read time. Scans uncached transcripts for at most `SCAN_TIMEOUT_MS`. */
export async function readLastReads(host: HostEnvironment, location: MemoryLocation): Promise<LastReadLookup> {
  const { reads } = await readUsage(host, location, { hasTimeout: true });
  return (path) => reads.get(path)?.lastTime;
}

/** Returns how often and when Claude read each note. Rejects if `scan.signal` aborts. */
export async function readUsage(host: HostEnvironment, location: MemoryLocation, scan?: ScanOptions): Promise<Usage> {
  const transcripts = await scanTranscripts({ host, location }, scan);
  const reads = new Map<string, ReadStats>();
  for (const { kind, path, time } of deduplicateAccesses(transcripts.flatMap(({ touches }) => touches))) {
    if (kind !== 'read') continue;
    const previous = reads.get(path);
    reads.set(path, { count: (previous?.count ?? 0) + 1, lastTime: Math.max(previous?.lastTime ?? 0, time) });
  }
  const sessions = transcripts.flatMap(({ isSession, began }) => (isSession ? (began ?? []) : []));
  return { reads, sessions: sessions.sort((a, b) => a - b) };
}

/** Returns the transcripts of the sessions that loaded `location`, and of their subagents, newest first. */
async function findTranscripts({ host, location }: ScanTarget, signal?: AbortSignal): Promise<Transcript[]> {
  const projectsDirectory = join(getConfigDirectory(host), 'projects');
  const parent = dirname(location.path);
  const keyDirectories = new Set(basename(dirname(parent)) === 'projects' ? [resolveRealPath(parent)] : []);
  // Transcripts are stored by start directory, so subdirectories and worktrees have keys of their own.
  for (const key of listFileNames(projectsDirectory)) {
    await yieldToEventLoop();
    signal?.throwIfAborted();
    const directory = join(projectsDirectory, key);
    const [start] = findStartDirectories(directory);
    if (start !== undefined && loadsMemory(host, start, location)) keyDirectories.add(resolveRealPath(directory));
  }

  const transcripts: Transcript[] = [];
  for (const directory of keyDirectories) {
    for (const path of await listTranscriptPaths(directory)) {
      signal?.throwIfAborted();
      const stats = await stat(path).catch(() => undefined);
      if (!stats?.isFile()) continue;
      const { size, mtimeMs } = stats;
      const isSession = location.loading === 'subagent' ? isSubagentRun(path, location) : dirname(path) === directory;
      transcripts.push({ path, size, mtimeMs, fingerprint: `${size}@${mtimeMs}`, isSession });
    }
  }
  return transcripts.sort((a, b) => b.mtimeMs - a.mtimeMs);
}

function loadsMemory(host: HostEnvironment, start: string, { path, loading, project }: MemoryLocation): boolean {
  if (loading === 'subagent') return project === undefined || isWithin(start, resolveRealPath(project), host.platform);
  // Trusting the project is safe here: the directory that its settings select is only compared, never opened.
  return isSameRealPath(host, resolveMemoryPath(host, start, true), path);
}

async function listTranscriptPaths(keyDirectory: string): Promise<string[]> {
  const listPaths = async (directory: string, recursive: boolean): Promise<string[]> =>
    (await readdir(directory, { recursive }).catch(() => [])).map((name) => join(directory, name));
  const isTranscript = (path: string): boolean => path.endsWith('.jsonl');
  const paths = await listPaths(keyDirectory, false);
  for (const sessionDirectory of paths.filter((path) => !isTranscript(path)))
    paths.push(...(await listPaths(join(sessionDirectory, 'subagents'), true)));
  return paths.filter(isTranscript);
}

function isSubagentRun(transcriptPath: string, { path }: MemoryLocation): boolean {
  const metadata = parseJson(tryReadText(transcriptPath.replace(/\.jsonl$/, '.meta.json')) ?? '');
  return toAgentDirectoryName(asText(getValueAtPath(metadata, ['agentType']))) === basename(path);
}
