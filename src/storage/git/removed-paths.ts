import { join, posix } from 'node:path';
import type { Removal } from '../../core/review/model';
import { tryStat } from '../files';
import { forEachInSlices } from '../time-slicing';
import { readGitLog, type GitRunner } from './run-git';

const MAX_RENAME_DEPTH = 20;

interface FileRemoval extends Removal {
  path: string;
}

/** Maps each of `names` that git once tracked and the project no longer contains to its deletion or rename. */
export async function findRemovedPaths(
  runGit: GitRunner,
  project: string,
  files: readonly string[],
  names: ReadonlySet<string>,
): Promise<Map<string, Removal>> {
  const removals = new Map<string, Removal>();
  const findFiles = createPathLookup(files, String);
  const absentNames: string[] = [];
  await forEachInSlices(names, (name) => {
    if (findFiles(name).length === 0 && !tryStat(join(project, name))) absentNames.push(name);
  });
  if (absentNames.length === 0) return removals;

  const log: FileRemoval[] = [];
  await readGitLog(runGit, ['--diff-filter=DR', '--name-status'], (line, commit) => {
    const [, path, renamedTo] = line.split('\t');
    if (path) log.push({ ...commit, path, renamedTo });
  });
  const findFileRemovals = createPathLookup(log, ({ path }) => path);
  const logByPath = Map.groupBy(log, ({ path }) => path);
  const currentFiles = new Set(files);
  const followRenames = ({ renamedTo, time }: FileRemoval, depth = 0): string | undefined => {
    if (!renamedTo || currentFiles.has(renamedTo)) return renamedTo;
    const next = logByPath.get(renamedTo)?.findLast((removal) => removal.time >= time);
    return next && depth < MAX_RENAME_DEPTH ? followRenames(next, depth + 1) : undefined;
  };

  await forEachInSlices(absentNames, (name) => {
    const fileRemovals = findFileRemovals(name);
    const [latest] = fileRemovals;
    if (!latest) return;
    const prefix = getPathPrefix(latest.path, name);
    const isAmbiguous = fileRemovals.some(({ path }) => getPathPrefix(path, name) !== prefix);
    if (isAmbiguous || tryStat(join(project, prefix, name))) return;
    const getDestination = (removal: FileRemoval): string | undefined =>
      stripSuffix(followRenames(removal), removal.path.slice(prefix.length + name.length));
    const destinations = new Set(fileRemovals.filter(({ hash }) => hash === latest.hash).map(getDestination));
    // A directory whose files moved to different destinations was neither renamed nor removed.
    if (destinations.size > 1 && name.endsWith('/')) return;
    const [destination] = destinations.size === 1 ? destinations : [];
    // A module can be split into a directory of the same name.
    const directory = name.replace(/\.\w+$/, '/');
    const isSplit = directory !== name && files.some((file) => file.startsWith(prefix + directory));
    const renamedTo = isSplit ? directory : destination && shortenDestination(destination, name, prefix);
    removals.set(name, { hash: latest.hash, time: latest.time, renamedTo });
  });
  return removals;
}

/** Returns a lookup of the items whose path ends with `name` or, if `name` is a directory, contains it. */
function createPathLookup<Item>(items: readonly Item[], getPath: (item: Item) => string): (name: string) => Item[] {
  const itemsByBasename = Map.groupBy(items, (item) => posix.basename(getPath(item)));
  return (name) =>
    name.endsWith('/')
      ? items.filter((item) => `/${getPath(item)}`.includes(`/${name}`))
      : (itemsByBasename.get(posix.basename(name)) ?? []).filter((item) => `/${getPath(item)}`.endsWith(`/${name}`));
}

/** Returns the part of `path` before `name`. */
function getPathPrefix(path: string, name: string): string {
  return path.slice(0, `/${path}`.lastIndexOf(`/${name}`));
}

/** Writes `destination` in the form of `name`: as a basename, or relative to `prefix`. */
function shortenDestination(destination: string, name: string, prefix: string): string {
  if (!name.includes('/')) return posix.basename(destination);
  return destination.startsWith(prefix) ? destination.slice(prefix.length) : destination;
}

function stripSuffix(path: string | undefined, suffix: string): string | undefined {
  return path?.endsWith(suffix) ? path.slice(0, path.length - suffix.length) : undefined;
}
