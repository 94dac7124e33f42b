import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';

/** Resolves the symbolic links in `path`. A mapped drive keeps its letter, as in Claude Code. */
export function resolveRealPath(path: string): string {
  const realPath = canonicalizePath(path);
  const drive = parse(resolve(path)).root.toUpperCase();
  if (!/^[A-Z]:/.test(drive) || realPath.startsWith(drive)) return realPath;
  const relativePath = getRelativePath(canonicalizePath(drive), realPath);
  return relativePath === undefined ? realPath : join(drive, relativePath);
}

/** Resolves symbolic links and mapped drives in the longest existing prefix of `path`. */
export function canonicalizePath(path: string): string {
  const absolutePath = resolve(path);
  try {
    return realpathSync.native(absolutePath);
  } catch {
    const parent = dirname(absolutePath);
    return parent === absolutePath ? absolutePath : join(canonicalizePath(parent), basename(absolutePath));
  }
}

/** Returns `path` relative to `directory` with forward slashes, or undefined if it is outside `directory`. */
export function getRelativePath(directory: string, path: string): string | undefined {
  const relativePath = relative(directory, path);
  return relativePath === '..' || relativePath.startsWith(`..${sep}`) || isAbsolute(relativePath)
    ? undefined
    : relativePath.split(sep).join('/');
}
