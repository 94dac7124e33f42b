// Locates, reads and checks a memory directory for a long-running front end, whose event loop must not block.
import { join } from 'node:path';
import { Memory } from '../core/model/memory';
import { getOutline } from '../core/model/outline/outline';
import { computeReachability } from '../core/model/reachability';
import { checkMemory } from '../core/rules/memory/check';
import type { Task } from '../core/task';
import { getConfigDirectory } from '../storage/claude/setup';
import { recognizeMemory } from '../storage/claude/recognize';
import { tryStat } from '../storage/files';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { getRelativePath } from '../storage/paths';
import { createMemoryContext, readMemoryIncrementally } from '../storage/read-memory';
import { runInSlices } from '../storage/time-slicing';
import { getSampleLocation } from './sample';
import type { MemoryTarget } from './target';

export { checkMemory };
export { describeDirectory } from '../storage/claude/recognize';
export { locateOwnMemory } from '../storage/claude/sharing';
export { readFingerprint, tryReadText } from '../storage/files';
export { readIndexOnly } from '../storage/read-memory';

/** Returns the location of the memory directory that contains `file`, or undefined if there is none. */
export function findEnclosingLocation(host: HostEnvironment, file: string): MemoryLocation | undefined {
  const sample = getSampleLocation(host);
  return getRelativePath(sample.path, file) ? sample : recognizeMemory(host, file);
}

/** Returns the directory under which Claude Code stores the memory of each project. */
export function getProjectsRoot(host: HostEnvironment): string {
  return join(getConfigDirectory(host), 'projects');
}

/** Returns a value that changes when the directory at `path` is created or replaced. */
export function readDirectoryIdentity(path: string): string {
  const stats = tryStat(path);
  // A new directory often reuses the inode of a deleted one.
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

export function createEmptyMemory({ host, location }: MemoryTarget): Memory {
  return new Memory(createMemoryContext(host, location), new Map());
}

/** Reads `target` in time slices. The findings of the returned snapshot are already cached. */
export async function readCheckedMemory({ host, location, cachedNotes }: MemoryTarget): Promise<Memory> {
  function* readAndCheck(): Task<Memory> {
    const { notes } = yield* readMemoryIncrementally(host, location.path, cachedNotes);
    const memory = new Memory(createMemoryContext(host, location), notes);
    yield* computeDerivedData(memory);
    yield checkMemory(memory);
    return memory;
  }
  return runInSlices(readAndCheck());
}

/** Fills the lazy caches of `memory` in time slices, so that a later synchronous consumer does not block. */
export function warmCaches(memory: Memory): Promise<void> {
  return runInSlices(computeDerivedData(memory));
}

function* computeDerivedData(memory: Memory): Task<void> {
  for (const note of memory.notes.values()) {
    yield note.role === 'index' ? note.blocks : note.frontmatter;
    yield note.references;
  }
  // Resolving a wikilink reads the frontmatter of every topic, so this is a second pass.
  for (const note of memory.notes.values()) yield memory.getReferences(note);
  yield getOutline(memory);
  yield computeReachability(memory);
}
