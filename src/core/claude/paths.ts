import { posix, win32 } from 'node:path';
import { normalizePathKey } from '../model/paths';

export type Platform = NodeJS.Platform;

export function getPathModule(platform: Platform): typeof posix {
  return platform === 'win32' ? win32 : posix;
}

/** Returns a key for comparing paths. On macOS and Windows it ignores case and Unicode normalization. */
export function toPathKey(path: string, platform: Platform): string {
  const absolute = getPathModule(platform).resolve(path);
  return platform === 'darwin' || platform === 'win32' ? normalizePathKey(absolute) : absolute;
}

export function isSamePath(a: string, b: string, platform: Platform): boolean {
  return toPathKey(a, platform) === toPathKey(b, platform);
}

/** Whether `path` equals `directory` or is inside it. Does not resolve symbolic links. */
export function isWithin(path: string, directory: string, platform: Platform): boolean {
  const { sep } = getPathModule(platform);
  const directoryKey = toPathKey(directory, platform);
  return (toPathKey(path, platform) + sep).startsWith(directoryKey.endsWith(sep) ? directoryKey : directoryKey + sep);
}

/** Returns `path` and each of its ancestors up to the root. */
export function listAncestors(path: string, platform: Platform): string[] {
  const parent = getPathModule(platform).dirname(path);
  return parent === path ? [path] : [path, ...listAncestors(parent, platform)];
}
