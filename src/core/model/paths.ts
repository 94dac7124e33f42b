import { posix } from 'node:path';

/** In src/core, paths are relative to the memory directory and use forward slashes. */
export const INDEX = 'MEMORY.md';
export const ARCHIVE = '.archive';
/** Stores the index lines of archived topics. */
export const ARCHIVE_INDEX = `${ARCHIVE}/${INDEX}`;

/**
 * - `archived`: in `ARCHIVE`.
 * - `retired`: archived manually, or in a directory that Claude Code reserves for other data.
 * - `companion`: a README or an instruction file.
 */
export type Role = 'index' | 'topic' | 'archived' | 'retired' | 'companion' | 'conflict-copy';

const RETIRED_PATH = /(^|\/)(_?archived?|\.[^/]*)\/|^(logs|team|sessions|proposals)\//i;
const COMPANION_PATH = /(^|\/)(README|readme|CLAUDE|CLAUDE\.local|AGENTS)\.md$/;
const CONFLICT_COPY_PATH = /\.sync-conflict-\d|conflicted copy|\(conflict\b|競合コピー|^MEMORY (\d+|\(\d+\))\.md$/i;

export function getRole(path: string): Role {
  if (path === INDEX) return 'index';
  if (path.startsWith(`${ARCHIVE}/`)) return 'archived';
  if (RETIRED_PATH.test(path)) return 'retired';
  if (CONFLICT_COPY_PATH.test(path)) return 'conflict-copy';
  return COMPANION_PATH.test(path) ? 'companion' : 'topic';
}

export function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path);
}

export function getStem(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1, isMarkdown(path) ? -3 : undefined);
}

/** Returns a key that compares paths as macOS and Windows do, ignoring case and Unicode normalization. */
export function normalizePathKey(path: string): string {
  return (/[^ -~]/.test(path) ? path.normalize('NFC') : path).toLowerCase();
}

/** Returns a key that compares topic names, ignoring case, separators and a type prefix such as `feedback_`. */
export function normalizeName(name: string): string {
  return normalizePathKey(name)
    .replace(/[\s_-]+/g, '-')
    .replace(/^(user|feedback|project|reference)-/, '');
}

export function toForwardSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

export function isAbsolutePath(path: string): boolean {
  return /^([a-z]:)?[\\/]/i.test(path);
}

/** Like `posix.join`, but preserves the two leading slashes of a UNC path. */
export function joinPaths(first: string, ...rest: string[]): string {
  return (first.startsWith('//') ? '/' : '') + posix.join(first, ...rest);
}

/** Returns `absolutePath` relative to `directory`, if it is inside. Ignores case, which Claude does not preserve. */
export function getPathInside(directory: string, absolutePath: string): string | undefined {
  const isInside = absolutePath.toLowerCase().startsWith(`${directory.toLowerCase()}/`);
  return isInside ? absolutePath.slice(directory.length + 1) : undefined;
}
