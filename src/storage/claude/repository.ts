import { basename, dirname, join, resolve } from 'node:path';
import { listAncestors } from '../../core/claude/paths';
import { tryStat, tryReadText } from '../files';
import type { HostEnvironment } from '../host';
import { resolveRealPath } from '../paths';

export interface Repository {
  /** The working tree that contains the start directory. */
  checkout: string;
  /** The main working tree, or the directory of a bare repository. */
  main: string;
  /** The common git directory, which all worktrees share. */
  gitDirectory: string;
}

/** Finds the nearest git repository by reading git's files, because starting git would be too slow. */
export function findRepository(host: HostEnvironment, realDirectory: string): Repository | undefined {
  const checkout = listAncestors(realDirectory, host.platform).find((directory) => tryStat(join(directory, '.git')));
  if (checkout === undefined) return undefined;
  const gitFile = tryReadText(join(checkout, '.git'))?.trim();
  const gitDirectory = resolve(checkout, gitFile?.match(/^gitdir:\s*(.*)/s)?.[1] ?? '.git');
  const readPathFile = (name: string): string | undefined => {
    const target = tryReadText(join(gitDirectory, name))?.trim();
    return target && resolveRealPath(resolve(gitDirectory, target));
  };
  // A submodule has no `commondir`. It counts as its own repository, as does a worktree whose `gitdir` is stale.
  const common = readPathFile('commondir');
  if (!common || readPathFile('gitdir') !== join(checkout, '.git')) return { checkout, main: checkout, gitDirectory };
  return { checkout, main: basename(common) === '.git' ? dirname(common) : common, gitDirectory: common };
}
