// An edit by this program updates a file's mtime, which would make an old memory look new. Resetting the mtime would
// hide the edit from sync and backup tools, so the original mtime is stored in the state directory instead.
import { isAbsolute, join, resolve } from 'node:path';
import type { FileChange } from '../../core/change/change';
import { tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { getStateDirectory, readStateFile, writeStateFile } from '../state-directory';

/** While a file's mtime equals `edited`, `written` is its effective mtime. */
export interface OriginalMtime {
  edited: number;
  written: number;
}

/** Keyed by note path. */
export type OriginalMtimes = Record<string, OriginalMtime | undefined>;

export function readOriginalMtimes(host: HostEnvironment, directory: string): OriginalMtimes {
  return (readStateFile(getMtimesPath(host, directory)) ?? {}) as OriginalMtimes;
}

export function resolveOriginalMtime(mtimeMs: number, original: OriginalMtime | undefined): number {
  return original?.edited === mtimeMs ? original.written : mtimeMs;
}

/** Call under the lock, after writing `changes`. */
export function saveOriginalMtimes(host: HostEnvironment, directory: string, changes: readonly FileChange[]): void {
  const newEntries = changes.flatMap(({ path, after, time }) => {
    const stats = tryStat(resolve(directory, path));
    // A different size means that another process has already written to the file.
    const isAsWritten = !isAbsolute(path) && after !== null && stats?.size === Buffer.byteLength(after);
    return isAsWritten && time ? [[path, { edited: stats.mtimeMs, written: time }] as const] : [];
  });
  if (newEntries.length === 0) return;
  const validEntries = Object.entries(readOriginalMtimes(host, directory)).filter(
    ([path, original]) => tryStat(join(directory, path))?.mtimeMs === original?.edited,
  );
  writeStateFile(getMtimesPath(host, directory), Object.fromEntries([...validEntries, ...newEntries]));
}

function getMtimesPath(host: HostEnvironment, directory: string): string {
  return join(getStateDirectory(host, directory), 'ages.json');
}
