// Walks a project for instruction files in subdirectories and for files that a rule's `paths` match. This is slow, so
// it never runs at startup and yields to the event loop throughout.
import { readdir } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { compileIgnorePatterns, expandPatterns, type Scope } from '../core/instructions/scope';
import type { Setup } from './claude/setup';
import { tryStat } from './files';
import { createIgnoreMatcher } from './git/gitignore';
import { yieldToEventLoop } from './time-slicing';

export const INSTRUCTION_NAMES = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', '.claude'];
export const IGNORE_FILES = ['.gitignore', '.ignore'];
const SKIPPED_NAMES = ['.git', 'node_modules'];
const MAX_FILES = 500_000;
const BATCH_SIZE = 500;

export interface ProjectScan {
  /** The subdirectories that contain instruction files. */
  subdirectories: string[];
  files: string[];
  skippedDirectories: string[];
  /** False if the scan was aborted or exceeded `MAX_FILES`. */
  isComplete: boolean;
  /** Results of `hasMatchingFile`, by the JSON of the scope. */
  matchCache: Map<string, boolean>;
}

export async function scanProject({ start, repository }: Setup, signal?: AbortSignal): Promise<ProjectScan> {
  const subdirectories: string[] = [];
  const files: string[] = [];
  const skippedDirectories: string[] = [];
  let isComplete = true;
  let isIgnored = createIgnoreMatcher(repository?.checkout ?? start, repository, IGNORE_FILES);
  // If `start` is itself ignored, the rules of its ancestors would exclude everything.
  if (isIgnored(start + sep)) isIgnored = createIgnoreMatcher(start, undefined, IGNORE_FILES);
  const visitDirectory = async (directory: string): Promise<void> => {
    if (signal?.aborted || files.length > MAX_FILES) return void (isComplete = false);
    const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
    const hasInstructions = entries.some(({ name }) => INSTRUCTION_NAMES.includes(name));
    const isDotClaude = basename(directory) === '.claude';
    if (directory !== start && !isDotClaude && hasInstructions) subdirectories.push(directory);
    for (const [index, entry] of entries.entries()) {
      if (index % BATCH_SIZE === BATCH_SIZE - 1) await yieldToEventLoop();
      const path = join(directory, entry.name);
      const isSkippedName = SKIPPED_NAMES.includes(entry.name) || (isDotClaude && entry.name === 'worktrees');
      // Ignore rules apply to directories only: CLAUDE.local.md is normally ignored by git, but still loads.
      if (!entry.isDirectory() && !(entry.isSymbolicLink() && tryStat(path)?.isDirectory())) files.push(path);
      else if (!entry.isDirectory() || isSkippedName || isIgnored(path + sep)) skippedDirectories.push(path);
      else await visitDirectory(path);
    }
  };
  await visitDirectory(start);
  return { subdirectories: subdirectories.sort(), files, skippedDirectories, isComplete, matchCache: new Map() };
}

/** Whether the creation or deletion of `path` invalidates the scan. */
export function needsRescan({ skippedDirectories, subdirectories, matchCache }: ProjectScan, path: string): boolean {
  const containsPath = (parent: string, child: string): boolean => (child + sep).startsWith(parent + sep);
  if (skippedDirectories.some((directory) => containsPath(directory, path))) return false;
  const relevantNames = [...INSTRUCTION_NAMES, ...IGNORE_FILES];
  if (matchCache.size > 0 || path.split(sep).some((name) => relevantNames.includes(name))) return true;
  // The watcher reports a moved directory without its contents.
  return tryStat(path)?.isDirectory() ?? subdirectories.some((directory) => containsPath(path, directory));
}

/** Also true if `scan` is incomplete, or `scope` may match inside a skipped directory. */
export async function hasMatchingFile(scan: ProjectScan, scope: Scope): Promise<boolean> {
  const key = JSON.stringify([scope.directory, scope.paths]);
  const isMatched = !scan.isComplete || (scan.matchCache.get(key) ?? (await searchScope(scan, scope)));
  scan.matchCache.set(key, isMatched);
  return isMatched;
}

async function searchScope(scan: ProjectScan, { directory, paths }: Scope): Promise<boolean> {
  const patterns = expandPatterns(paths);
  const matcher = compileIgnorePatterns(patterns);
  const mayContainMatch = (path: string): boolean =>
    matcher.ignores(`${path}/`) ||
    patterns.some((pattern) => pattern.startsWith(`${path}/`) || pattern.includes(`*/${basename(path)}/`));
  const prefix = directory.endsWith(sep) ? directory : directory + sep;
  const searchPaths = async (candidates: string[], isMatch: (path: string) => boolean): Promise<boolean> => {
    for (const [index, path] of candidates.entries()) {
      if (index % BATCH_SIZE === BATCH_SIZE - 1) await yieldToEventLoop();
      if (path.startsWith(prefix) && isMatch(path.slice(prefix.length).replaceAll(sep, '/'))) return true;
    }
    return false;
  };
  const hasFile = await searchPaths(scan.files, (path) => matcher.ignores(path));
  return hasFile || searchPaths(scan.skippedDirectories, mayContainMatch);
}
