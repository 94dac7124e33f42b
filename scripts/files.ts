import { existsSync, globSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const toPosixPath = (path: string) => path.replaceAll('\\', '/');

/** Returns the content of every regular file under `directory`, by relative POSIX path. `latin1` preserves bytes. */
export function readFileTree(directory: string, encoding: BufferEncoding = 'utf8'): Record<string, string> {
  const paths = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
  const files = paths.filter((path) => lstatSync(join(directory, path)).isFile());
  return Object.fromEntries(files.map((path) => [toPosixPath(path), readFileSync(join(directory, path), encoding)]));
}

/**
 * Returns the paths, relative to `directory`, that match `pattern` and contain one of `filters` (all if it is empty).
 * Throws if a filter matches no file, so that a moved test cannot silently drop out of a run.
 */
export function selectFiles(directory: string, pattern: string, filters: string[]): string[] {
  const paths = globSync(pattern, { cwd: directory }).map(toPosixPath).sort();
  const unmatchedFilter = filters.find((filter) => !paths.some((path) => path.includes(filter)));
  if (unmatchedFilter !== undefined)
    throw new Error(`Filter "${unmatchedFilter}" matches no file of ${pattern} in ${directory}.`);
  return filters.length === 0 ? paths : paths.filter((path) => filters.some((filter) => path.includes(filter)));
}
