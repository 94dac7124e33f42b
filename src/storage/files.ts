// Reads files that may be missing, unreadable or not regular files. Claude Code treats all of these as missing.
import { readdirSync, readFileSync, statSync, unlinkSync, type Dirent, type Stats } from 'node:fs';
import { isNotFoundError } from './errors';
import { READ_ERRORS, retryWhileBusy } from './retry';

const MAX_BYTES = 64 * 1024 * 1024;

export type ReadText = (path: string) => string | undefined;

export function tryOrUndefined<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function tryStat(path: string): Stats | undefined {
  return tryOrUndefined(() => statSync(path, { throwIfNoEntry: false }));
}

/** Returns a string that changes whenever the file changes. */
export function getFingerprint({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

export function readFingerprint(path: string): string {
  const stats = tryStat(path);
  return stats ? getFingerprint(stats) : '';
}

/** Returns undefined unless `path` is a readable regular file of at most `MAX_BYTES`. Reading a FIFO would block. */
export function tryReadText(path: string): string | undefined {
  const stats = tryStat(path);
  return stats?.isFile() && stats.size <= MAX_BYTES ? tryOrUndefined(() => readText(path)) : undefined;
}

export function listDirectoryEntries(directory: string): Dirent[] {
  return tryOrUndefined(() => readdirSync(directory, { withFileTypes: true })) ?? [];
}

export function listFileNames(directory: string): string[] {
  return tryOrUndefined(() => readdirSync(directory)) ?? [];
}

export function readText(file: string): string {
  return retryWhileBusy(() => readFileSync(file, 'utf8'), READ_ERRORS);
}

/** Ignores a missing file. Avoids `rmSync`, which in some versions of Node 24 skips non-ASCII paths on Windows. */
export function removeFile(file: string): void {
  try {
    retryWhileBusy(() => unlinkSync(file));
  } catch (error) {
    if (!isNotFoundError(error)) throw error;
  }
}
