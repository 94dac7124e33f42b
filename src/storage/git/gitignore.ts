import { basename, dirname, join } from 'node:path';
import type { Ignore } from 'ignore';
import type { FileChange } from '../../core/change/change';
import { compileIgnorePatterns } from '../../core/instructions/scope';
import { detectLineEnd } from '../../core/text/lines';
import { findRepository, type Repository } from '../claude/repository';
import { tryReadText } from '../files';
import type { HostEnvironment } from '../host';
import { getRelativePath, resolveRealPath } from '../paths';

/** `path` is absolute, and must end in a separator if it is a directory. */
export type IsIgnored = (path: string) => boolean;

type IgnoreFile = { directory: string; rules: Ignore };

const LOCAL_SETTINGS_PATTERN = '**/.claude/settings.local.json';

/** Tests paths against the ignore files in and below `root`, each read once. The nearest matching file wins. */
export function createIgnoreMatcher(root: string, repository?: Repository, fileNames = ['.gitignore']): IsIgnored {
  const cache = new Map<string, IgnoreFile[]>();
  const getIgnoreFiles = (directory: string): IgnoreFile[] => {
    const cached = cache.get(directory);
    if (cached) return cached;
    const isRoot = !getRelativePath(root, directory);
    const paths = fileNames.map((name) => join(directory, name));
    if (isRoot && repository) paths.unshift(getExcludePath(repository));
    const ignoreFiles = isRoot ? [] : [...getIgnoreFiles(dirname(directory))];
    for (const text of paths.map(tryReadText))
      if (text) ignoreFiles.push({ directory, rules: compileIgnorePatterns(text) });
    cache.set(directory, ignoreFiles);
    return ignoreFiles;
  };
  return (path) => {
    if (!getRelativePath(root, path)) return false;
    const suffix = /[\\/]$/.test(path) ? '/' : '';
    const results = getIgnoreFiles(dirname(path)).map(({ directory, rules }) =>
      rules.test(getRelativePath(directory, path) + suffix),
    );
    return results.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  };
}

/** Whether `path` is inside a git checkout and not ignored there. */
export function isCommittable(host: HostEnvironment, path: string): boolean {
  const repository = findRepository(host, path);
  return repository !== undefined && !createIgnoreMatcher(repository.checkout, repository)(path);
}

/** If `changes` create a settings.local.json, adds a change that excludes it from git, as Claude Code does. */
export function addGitExclusion(host: HostEnvironment, trusted: boolean, changes: FileChange[] = []): FileChange[] {
  const created = changes.find(({ path, before }) => before === null && basename(path) === 'settings.local.json');
  const repository = created && isCommittable(host, created.path) && findRepository(host, created.path);
  if (!repository) return changes;
  const path = getExcludePath(repository);
  if (!trusted && getRelativePath(repository.main, resolveRealPath(path)) === undefined) return changes;
  const before = tryReadText(path) ?? null;
  const lineEnd = detectLineEnd(before ?? '');
  const separator = !before || before.endsWith('\n') ? '' : lineEnd;
  return [{ path, before, after: (before ?? '') + separator + LOCAL_SETTINGS_PATTERN + lineEnd }, ...changes];
}

function getExcludePath({ gitDirectory }: Repository): string {
  return join(gitDirectory, 'info', 'exclude');
}
