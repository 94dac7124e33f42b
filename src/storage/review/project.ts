import { join, posix } from 'node:path';
import type { ProjectContext, ProjectFiles } from '../../core/review/model';
import type { Task } from '../../core/task';
import { findRepository } from '../claude/repository';
import { listDirectoryEntries } from '../files';
import { createIgnoreMatcher } from '../git/gitignore';
import type { HostEnvironment } from '../host';
import { readInstructionDocuments } from '../instructions/read-startup';
import type { MemoryLocation } from '../location';
import { getRelativePath, resolveRealPath } from '../paths';

const MAX_ENTRIES = 30_000;
const SKIPPED_DIRECTORIES =
  /(^|\/)(node_modules|vendor|third_party|venv|__pycache__|dist|build|target|out|coverage|\.(?!(claude|github)$)[^/]*|\.claude\/(worktrees|agent-memory[^/]*))$/;

export function* readProjectContext(host: HostEnvironment, location: MemoryLocation): Task<ProjectContext> {
  const { path, project } = location;
  const isListable = project !== undefined && getRelativePath(project, host.home) === undefined;
  const projectFiles = isListable ? yield* listProjectFiles(project) : undefined;
  return { documents: readInstructionDocuments(host, location), projectFiles, workTree: findWorkTree(host, path) };
}

/** Walks `root` breadth-first, without git. Returns undefined if it has more than `MAX_ENTRIES` entries. */
function* listProjectFiles(root: string): Task<ProjectFiles | undefined> {
  const isIgnoredByGit = createIgnoreMatcher(root);
  const pathsByBasename = new Map<string, string[]>();
  const directories = [''];
  let entryCount = 0;
  for (const directory of directories) {
    for (const entry of listDirectoryEntries(join(root, directory))) {
      const path = posix.join(directory, entry.name);
      if (entry.isDirectory()) {
        if (SKIPPED_DIRECTORIES.test(path) || isIgnoredByGit(join(root, path, '/'))) continue;
        directories.push(path);
      }
      if (++entryCount > MAX_ENTRIES) return undefined;
      const paths = pathsByBasename.get(entry.name) ?? [];
      paths.push(path);
      yield pathsByBasename.set(entry.name, paths);
    }
  }
  const isIgnored = (path: string): boolean =>
    isIgnoredByGit(join(root, path)) ||
    path.split('/').some((_, depth, segments) => SKIPPED_DIRECTORIES.test(segments.slice(0, depth + 1).join('/')));
  return { pathsByBasename, isIgnored };
}

/** Returns the git work tree that contains `directory`, after resolving symbolic links. */
export function findWorkTree(host: HostEnvironment, directory: string): string | undefined {
  return findRepository(host, resolveRealPath(directory))?.checkout;
}
