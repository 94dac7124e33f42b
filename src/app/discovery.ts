// Lists the memory directories on this host, for All Memory.
import { join } from 'node:path';
import { memoize } from '../core/collections';
import type { Memory } from '../core/model/memory';
import { INDEX } from '../core/model/paths';
import type { ListedDirectory, MemoryDirectoryList } from '../storage/discovery';
import { getCodexSearchDirectory, NoteCache } from '../storage/discovery/note-cache';
import { hasUnseenChanges, History } from '../storage/history/history';
import type { HostEnvironment } from '../storage/host';
import { readIndexOnly } from '../storage/read-memory';
import { forEachInSlices } from '../storage/time-slicing';

export { findNestedStartDirectories, isAbandoned, isUnused, listMemoryDirectories } from '../storage/discovery';
export type { MemoryDirectoryList, SubdirectorySearch } from '../storage/discovery';

export interface MeasuredDirectory extends ListedDirectory {
  /** Contains only the index, which is enough for the budget. */
  memory: Memory;
  /** Another program has modified the directory since the user last viewed its history. */
  hasUnseenChanges: boolean;
}

const getCodexCache = memoize((host: HostEnvironment) => new NoteCache(host));

/** `dependsOn` contains the paths that invalidate `directories`. */
type MeasuredList = { directories: MeasuredDirectory[]; dependsOn: string[] };

/** Reads the index of each listed directory. */
export async function measureDirectories(host: HostEnvironment, list: MemoryDirectoryList): Promise<MeasuredList> {
  const directories: MeasuredDirectory[] = [];
  await forEachInSlices(list.directories, ({ location, usedBy }) => {
    const memory = readIndexOnly(host, location);
    const history = new History(host, location.path);
    directories.push({ location, usedBy, memory, hasUnseenChanges: hasUnseenChanges(history, memory.index) });
    // Evaluates the lazy getter inside the time slice.
    return memory.budget;
  });
  const codexDirectory = getCodexSearchDirectory(host).path;
  const paths = [codexDirectory, ...directories.map(({ location }) => location.path)];
  return { directories, dependsOn: [...list.dependsOn, codexDirectory, ...paths.map((path) => join(path, INDEX))] };
}

/** Returns the Markdown files in Codex's memory directory. */
export async function listCodexFiles(host: HostEnvironment): Promise<{ path: string; relativePath: string }[]> {
  const files: { path: string; relativePath: string }[] = [];
  await forEachInSlices(getCodexCache(host).read([getCodexSearchDirectory(host)]), ({ directory, note }) =>
    files.push({ path: join(directory.path, note.path), relativePath: note.path }),
  );
  return files;
}
