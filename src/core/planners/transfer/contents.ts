import { findAvailablePath } from '../../change/edit-builder';
import type { Memory } from '../../model/memory';
import { ARCHIVE_INDEX, normalizePathKey, INDEX, getPathInside, getStem } from '../../model/paths';

export interface TransferredFile {
  content: string;
  /** Set if the file is not UTF-8 text. */
  encoding?: 'latin1';
  /** It can be copied but not removed: a symbolic link or a read-only file. */
  isCopyOnly?: boolean;
}

/** Every file of a memory directory, by relative path. */
export interface DirectoryContents {
  memory: Memory;
  files: ReadonlyMap<string, TransferredFile>;
  /** Paths that cannot be transferred, such as a git repository, a symlinked directory or an oversized file. */
  immovable: readonly string[];
}

/** Maps each source file's relative path to its relative path in the destination. */
export type PathMap = ReadonlyMap<string, string>;

/** A file keeps its path, or gets a numbered one if a different file has it. Identical files are deduplicated. */
export function assignNewPaths(source: DirectoryContents, destination: DirectoryContents): PathMap {
  const existingPaths = [...destination.immovable, ...destination.files.keys()];
  const existingByKey = new Map(existingPaths.map((path) => [normalizePathKey(path), path]));
  const usedKeys = new Set([...existingPaths, ...source.files.keys()].map(normalizePathKey));
  const isAvailable = (path: string): boolean =>
    !usedKeys.has(normalizePathKey(path)) && !destination.memory.catalog.findByName(getStem(path));
  const newPaths = new Map<string, string>();
  const duplicates = new Set<string>();
  const assignNumberedPath = (path: string): void => {
    const newPath = findAvailablePath(path, isAvailable);
    usedKeys.add(normalizePathKey(newPath));
    newPaths.set(path, newPath);
    duplicates.delete(path);
  };
  for (const [path, { content, encoding }] of source.files) {
    const existingPath = destination.files.has(path) ? path : existingByKey.get(normalizePathKey(path));
    const existing = existingPath === undefined ? undefined : destination.files.get(existingPath);
    if (existingPath === undefined || path === INDEX || path === ARCHIVE_INDEX) newPaths.set(path, path);
    else if (existing?.content !== content || existing.encoding !== encoding) assignNumberedPath(path);
    else {
      duplicates.add(path);
      newPaths.set(path, existingPath);
    }
  }
  // Two notes with equal text still differ if their links resolve to different files.
  const hasDifferentTargets = (path: string): boolean => {
    const existingTargets = listLinkTargets(destination, newPaths.get(path) ?? path);
    const targets = listLinkTargets(source, path);
    return targets.some((target, index) => target && newPaths.get(target) !== existingTargets[index]);
  };
  for (let differing; (differing = [...duplicates].filter(hasDifferentTargets)).length > 0;)
    differing.forEach(assignNumberedPath);
  return newPaths;
}

/** Returns the relative target of each reference in the note at `path`, or undefined if that is not among `files`. */
function listLinkTargets({ memory, files }: DirectoryContents, path: string): (string | undefined)[] {
  const note = memory.notes.get(path);
  return (note ? memory.getReferences(note) : []).map(({ target }) => {
    const relativePath = target.kind === 'file' ? getPathInside(memory.context.directory, target.path) : target.path;
    return relativePath !== undefined && files.has(relativePath) ? relativePath : undefined;
  });
}
