// Replaces one file atomically, although Claude Code takes no lock and can write to it concurrently.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileChange } from '../../core/change/change';
import { listFileNames, removeFile, tryOrUndefined, tryStat } from '../files';
import { isBusyError, READ_ERRORS, retryWhileBusy } from '../retry';

/** The content at `path` differs from the change's `before`. */
export class ConcurrentWriteError extends Error {
  constructor(readonly path: string) {
    super(path);
  }
}

/** A replaced or deleted file. A process that opened it earlier still writes to `original`. */
export interface ReplacedFile {
  change: FileChange;
  file: string;
  original: OriginalFileHandle;
  lastReadBytes: Buffer;
}

/** The attributes that a new file inherits from an existing one. */
export interface FileAttributes {
  mode?: number;
  owner?: Pick<fs.Stats, 'uid' | 'gid'>;
  mtime?: Date;
}

const LF = 10;

/** Writes `change` to `file`. A replaced path is never absent, because Claude Code would then create a new index. */
export function swapFile(change: FileChange, file: string, attributes: FileAttributes): ReplacedFile | undefined {
  const temporaryPath = createTemporaryPath(file);
  try {
    if (change.after !== null)
      writeTemporaryFile(temporaryPath, Buffer.from(change.after, change.encoding), attributes);
    if (change.before !== null) return replaceFile(change, file, temporaryPath);
    return retryWhileBusy(() => {
      if (fs.lstatSync(file, { throwIfNoEntry: false })) throw new ConcurrentWriteError(change.path);
      fs.renameSync(temporaryPath, file);
      return undefined;
    });
  } catch (error) {
    tryOrUndefined(() => removeFile(temporaryPath));
    throw error;
  }
}

/** Copies bytes appended to the original file to the new one. Returns false if the original was rewritten instead. */
export function copyLateAppends(replaced: ReplacedFile): boolean {
  const { original, file, lastReadBytes } = replaced;
  const bytes = original.read();
  if (!startsWith(bytes, lastReadBytes)) return false;
  const appended = bytes.subarray(lastReadBytes.length);
  if (appended.length > 0) retryWhileBusy(() => fs.appendFileSync(file, appended));
  replaced.lastReadBytes = bytes;
  return true;
}

function replaceFile(change: FileChange, file: string, temporaryPath: string): ReplacedFile {
  if (!tryStat(file)) throw new ConcurrentWriteError(change.path);
  const original = openOriginalFile(file);
  let copied: Buffer = Buffer.alloc(0);
  try {
    // The process that holds the file open may be writing to it, so every attempt rereads it.
    return retryWhileBusy(() => {
      const lastReadBytes = original.read();
      const appended = getAppendedBytes(change, lastReadBytes);
      if (!appended || !startsWith(appended, copied)) throw new ConcurrentWriteError(change.path);
      if (appended.length > copied.length) fs.appendFileSync(temporaryPath, appended.subarray(copied.length));
      copied = appended;
      if (!original.isAtOriginalPath()) throw new ConcurrentWriteError(change.path);
      if (change.after === null) fs.unlinkSync(file);
      else fs.renameSync(temporaryPath, file);
      return { change, file, original, lastReadBytes };
    });
  } catch (error) {
    original.release();
    throw error;
  }
}

/** Returns the bytes of `current` that follow `before`, or undefined if they cannot be appended to `after`. */
function getAppendedBytes({ before, after, encoding }: FileChange, current: Buffer): Buffer | undefined {
  const expected = Buffer.from(before ?? '', encoding);
  if (!startsWith(current, expected)) return undefined;
  const appended = current.subarray(expected.length);
  if (appended.length === 0) return appended;
  // An empty `before` was read during a rewrite, between the truncation and the write.
  if (!before || after === null) return undefined;
  const continuesLastLine = expected.at(-1) !== LF && !/^\r?\n/.test(appended.toString('utf8', 0, 2));
  return continuesLastLine && !after.endsWith(before.slice(before.lastIndexOf('\n') + 1)) ? undefined : appended;
}

function writeTemporaryFile(temporaryPath: string, bytes: Buffer, { mode, owner, mtime }: FileAttributes): void {
  fs.mkdirSync(dirname(temporaryPath), { recursive: true });
  fs.writeFileSync(temporaryPath, bytes, { flag: 'wx', mode, flush: true });
  // When run as root, as from cron, keep the file's original owner.
  if (owner && process.getuid?.() === 0) fs.chownSync(temporaryPath, owner.uid, owner.gid);
  if (mode !== undefined) retryWhileBusy(() => fs.chmodSync(temporaryPath, mode));
  if (mtime) retryWhileBusy(() => fs.utimesSync(temporaryPath, mtime, mtime));
}

function startsWith(bytes: Buffer, prefix: Buffer): boolean {
  return bytes.subarray(0, prefix.length).equals(prefix);
}

/** Keeps a file's inode readable after its path is replaced or unlinked, so that late writes to it can be saved. */
interface OriginalFileHandle {
  read: () => Buffer;
  /** False once the path resolves to another inode, or to none. */
  isAtOriginalPath: () => boolean;
  release: () => void;
}

/** Windows cannot replace a file that is open, even in this process, so there a hard link retains the inode. */
function openOriginalFile(file: string): OriginalFileHandle {
  return process.platform === 'win32' ? (openByHardLink(file) ?? openByCopy(file)) : openByDescriptor(file);
}

function openByDescriptor(file: string): OriginalFileHandle {
  const descriptor = fs.openSync(file, 'r');
  return {
    read() {
      const buffer = Buffer.alloc(fs.fstatSync(descriptor).size);
      return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, 0));
    },
    isAtOriginalPath: () => fs.fstatSync(descriptor, { bigint: true }).ino === readInode(file),
    release: () => fs.closeSync(descriptor),
  };
}

/** Returns undefined on a drive without hard links, such as FAT and some network shares. */
function openByHardLink(file: string): OriginalFileHandle | undefined {
  const link = createTemporaryPath(file);
  try {
    retryWhileBusy(() => fs.linkSync(file, link), READ_ERRORS);
  } catch (error) {
    if (isBusyError(error, READ_ERRORS)) throw error;
    return undefined;
  }
  const inode = readInode(link);
  return {
    read: () => readBytes(link),
    isAtOriginalPath: () => readInode(file) === inode,
    release: () => tryOrUndefined(() => removeFile(link)),
  };
}

/** A copy does not receive later writes, so any change to the content counts as the file being replaced. */
function openByCopy(file: string): OriginalFileHandle {
  const bytes = readBytes(file);
  return { read: () => bytes, isAtOriginalPath: () => readBytes(file).equals(bytes), release: () => undefined };
}

function readBytes(file: string): Buffer {
  return retryWhileBusy(() => fs.readFileSync(file), READ_ERRORS);
}

function readInode(file: string): bigint | undefined {
  return fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** Returns a unique path in the directory of `file`, because a rename or a hard link cannot cross file systems. */
function createTemporaryPath(file: string): string {
  return join(dirname(file), `.memory-explorer-${randomUUID().slice(0, 8)}.tmp`);
}

/** Removes the temporary files that remain after a crash, or after an unlink failed on a busy file. */
export function removeTemporaryFiles(directory: string): void {
  for (const name of listFileNames(directory))
    if (/^\.memory-explorer-\w+\.tmp$/.test(name)) tryOrUndefined(() => removeFile(join(directory, name)));
}
