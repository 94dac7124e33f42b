import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../core/errors';
import type { Memory } from '../core/model/memory';
import { INDEX } from '../core/model/paths';
import { resolveMemoryPath } from '../storage/claude/locate';
import { describeDirectory } from '../storage/claude/recognize';
import { locateOwnMemory } from '../storage/claude/sharing';
import { tryStat } from '../storage/files';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { getStateDirectory } from '../storage/state-directory';

/** The memory directory that a use case acts on. */
export interface MemoryTarget {
  host: HostEnvironment;
  location: MemoryLocation;
  /** The user named or opened this directory, as opposed to a settings file or a search selecting it. */
  isExplicit: boolean;
  /** Notes from an earlier read. Only files that have changed since are read again. */
  cachedNotes?: Memory['notes'];
}

/** Returns the memory directory that Claude Code uses when it starts in `cwd`. */
export function resolveProjectTarget(host: HostEnvironment, cwd: string): MemoryTarget {
  return { host, location: locateOwnMemory(host, cwd, true), isExplicit: false };
}

/** Returns the target for `path`, which is a directory or its MEMORY.md, relative to `cwd`. */
export function resolveNamedTarget(host: HostEnvironment, cwd: string, path: string): MemoryTarget {
  // An unset shell variable would otherwise select `cwd`.
  if (path === '') throw new UserError('invalid-argument', t('FOLDER must not be an empty string.'));
  const directory = findNamedDirectory(host, cwd, path);
  if (directory === undefined) {
    const absolutePath = resolve(cwd, path);
    throw statSync(absolutePath, { throwIfNoEntry: false })
      ? new UserError('not-memory-directory', t('{0} is not a directory.', absolutePath))
      : new UserError('not-found', t('{0} does not exist.', absolutePath));
  }
  const isProjectDirectory = directory === resolveMemoryPath(host, cwd, true);
  const location = isProjectDirectory ? locateOwnMemory(host, cwd, true) : describeDirectory(host, directory);
  return { host, location, isExplicit: true };
}

/** Returns the absolute directory that `path` names, or undefined if it names none. */
export function findNamedDirectory(host: HostEnvironment, cwd: string, path: string): string | undefined {
  const absolutePath = resolve(cwd, path);
  const stats = tryStat(absolutePath);
  // A deleted directory still has its history.
  if (!stats) return tryStat(getStateDirectory(host, absolutePath)) && absolutePath;
  if (stats.isDirectory()) return absolutePath;
  return basename(absolutePath) === INDEX ? dirname(absolutePath) : undefined;
}

/** Returns every project's and subagent's memory directory on this host, that of `cwd` first. */
export async function listAllTargets(host: HostEnvironment, cwd: string): Promise<MemoryTarget[]> {
  const { listAllMemoryLocations } = await import('../storage/discovery');
  return (await listAllMemoryLocations(host, cwd)).map((location) => ({ host, location, isExplicit: false }));
}
