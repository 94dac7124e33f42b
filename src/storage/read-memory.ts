import { existsSync, readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { formatNumber } from '../core/format';
import { INPUT_LIMITS } from '../core/limits';
import { Memory, type MemoryContext } from '../core/model/memory';
import type { Note } from '../core/model/note';
import { ARCHIVE, INDEX, isMarkdown, toForwardSlashes } from '../core/model/paths';
import { getErrorMessage, UserError } from '../core/errors';
import type { Task } from '../core/task';
import { readOriginalMtimes } from './writer/original-mtimes';
import { isNotFoundError } from './errors';
import type { MemoryLocation } from './location';
import type { HostEnvironment } from './host';
import { getRelativePath, resolveRealPath } from './paths';
import { readNote } from './read-note';

type Notes = ReadonlyMap<string, Note>;

/** Reads a snapshot, which is empty if the directory does not exist. Reuses the unchanged notes in `cachedNotes`. */
export function readMemory(host: HostEnvironment, location: MemoryLocation, cachedNotes?: Notes): Memory {
  const notes = new Map<string, Note>();
  for (const note of readNotes(host, location.path, cachedNotes)) notes.set(note.path, note);
  return new Memory(createMemoryContext(host, location), notes);
}

/** Like `readMemory`, but yields after each note, and assumes the `project` load mode. */
export function* readMemoryIncrementally(host: HostEnvironment, path: string, cachedNotes?: Notes): Task<Memory> {
  const notes = new Map<string, Note>();
  for (const note of readNotes(host, path, cachedNotes)) yield notes.set(note.path, note);
  return new Memory(createMemoryContext(host, { path, loading: 'project' }), notes);
}

/** Reads only the index, which is sufficient for the budget. */
export function readIndexOnly(host: HostEnvironment, location: MemoryLocation): Memory {
  const index = readNote(join(location.path, INDEX), INDEX);
  return new Memory(createMemoryContext(host, location), new Map(index ? [[INDEX, index]] : []));
}

/** Yields each note, starting with the index, so that the caller can pause between reads. */
export function* readNotes(host: HostEnvironment, directory: string, cachedNotes?: Notes): Generator<Note> {
  const originalMtimes = readOriginalMtimes(host, directory);
  const index = readNote(join(directory, INDEX), INDEX, cachedNotes?.get(INDEX), false, originalMtimes[INDEX]);
  assertMemoryDirectory(host, directory, index !== undefined);
  if (index) yield index;

  let entryCount = 0;
  let totalLength = 0;
  const subdirectories = [''];
  for (const prefix of subdirectories) {
    const entries = readDirectoryEntries(directory, prefix);
    entryCount += entries.length;
    if (entryCount > INPUT_LIMITS.directoryEntries)
      throw createNotMemoryError(
        directory,
        t('it contains more than {0} files', formatNumber(INPUT_LIMITS.directoryEntries)),
      );
    // On a case-insensitive file system, memory.md has already been read as the index.
    const lowercaseIndexName =
      prefix === '' && index && !entries.some(({ name }) => name === INDEX) ? INDEX.toLowerCase() : undefined;
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (
        path === INDEX ||
        path.toLowerCase() === lowercaseIndexName ||
        (entry.name.startsWith('.') && path !== ARCHIVE)
      )
        continue;
      if (entry.isDirectory()) {
        if (entry.name !== 'node_modules' && path.split('/').length <= INPUT_LIMITS.directoryDepth)
          subdirectories.push(`${path}/`);
      } else if (isMarkdown(path)) {
        const file = `${directory}/${path}`;
        const isOutside = entry.isSymbolicLink() && resolvesOutside(directory, file);
        const note = readNote(file, path, cachedNotes?.get(path), isOutside, originalMtimes[path]);
        totalLength += note?.text.length ?? 0;
        if (totalLength > INPUT_LIMITS.directoryBytes)
          throw createNotMemoryError(
            directory,
            t('it contains more than {0} MiB of Markdown', INPUT_LIMITS.directoryBytes / 1024 / 1024),
          );
        if (note) yield note;
      }
    }
  }
}

export function createMemoryContext(
  { home }: HostEnvironment,
  { path, project, loading }: Pick<MemoryLocation, 'path' | 'project' | 'loading'>,
): MemoryContext {
  const existenceCache = new Map<string, boolean>();
  const exists = (file: string): boolean => {
    // Even an existence check on \\host\share would connect to that host.
    const isRemote = /^[\\/]{2}/.test(file) && getRelativePath(path, file) === undefined;
    if (!existenceCache.has(file)) existenceCache.set(file, !isRemote && existsSync(file));
    return existenceCache.get(file) === true;
  };
  return {
    directory: toForwardSlashes(path),
    home: toForwardSlashes(home),
    project: project !== undefined && existsSync(project) ? toForwardSlashes(project) : undefined,
    loading,
    now: Date.now(),
    exists,
  };
}

function assertMemoryDirectory({ home }: HostEnvironment, directory: string, hasIndex: boolean): void {
  if (getRelativePath(directory, home) !== undefined)
    throw createNotMemoryError(directory, t('it contains the home directory'));
  const isProject =
    !hasIndex && ['.claude', 'package.json', 'CLAUDE.md'].some((name) => existsSync(join(directory, name)));
  if (isProject) throw createNotMemoryError(directory, t('it looks like a project directory and has no MEMORY.md'));
}

function createNotMemoryError(directory: string, reason: string): UserError {
  return new UserError('not-memory-directory', t('Cannot read {0} as a memory folder: {1}.', directory, reason));
}

function readDirectoryEntries(directory: string, prefix: string): Dirent[] {
  try {
    return readdirSync(join(directory, prefix), { withFileTypes: true });
  } catch (error) {
    if (prefix || isNotFoundError(error)) return [];
    throw new UserError('unreadable', t('Cannot read directory {0}: {1}', directory, getErrorMessage(error)));
  }
}

function resolvesOutside(directory: string, file: string): boolean {
  return getRelativePath(resolveRealPath(directory), resolveRealPath(file)) === undefined;
}
