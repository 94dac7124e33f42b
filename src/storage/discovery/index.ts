import { lstatSync } from 'node:fs';
import { join, isAbsolute } from 'node:path';
import { isWithin, toPathKey } from '../../core/claude/paths';
import { locateWithImports, getConfiguredDirectory } from '../claude/locate';
import {
  findStartDirectories,
  describeDirectory,
  getSubagentRoots,
  listSubagentLocations,
  listSubdirectories,
} from '../claude/recognize';
import { readConfig, readRegisteredProjects, readSetup, type Setup } from '../claude/setup';
import { addSharingNotice } from '../claude/sharing';
import { listDirectoryEntries, tryStat, listFileNames } from '../files';
import type { HostEnvironment } from '../host';
import type { MemoryLocation } from '../location';
import { resolveRealPath, getRelativePath } from '../paths';
import { scanProject } from '../project-scan';
import { yieldToEventLoop } from '../time-slicing';

/** The directories that the user has open, and whether their settings are trusted. */
export interface OpenWorkspace {
  open: readonly string[];
  trusted: boolean;
}

/** Returns the subdirectories of a project in which Claude Code may have been started. */
export type SubdirectorySearch = (setup: Setup, isOpen: boolean) => string[] | Promise<string[]>;

export interface ListedDirectory {
  location: MemoryLocation;
  /** Existing projects that load this directory. Empty for a subagent's directory or an abandoned one. */
  usedBy: string[];
}

export interface MemoryDirectoryList {
  /** Every non-empty memory directory, those of the open projects first. */
  directories: ListedDirectory[];
  /** Symbolic links from an untrusted workspace to subagent memory outside it. */
  restrictedLinks: string[];
  /** Paths whose modification invalidates this list. */
  dependsOn: string[];
}

type Project = { setup: Setup; isOpen: boolean; isTrusted: boolean; location: MemoryLocation };

/** Returns every project's and subagent's memory directory on this host, that of `cwd` first. */
export async function listAllMemoryLocations(host: HostEnvironment, cwd: string): Promise<MemoryLocation[]> {
  const list = await listMemoryDirectories(host, { open: [cwd], trusted: true }, findNestedStartDirectories);
  return list.directories.map(({ location }) => location);
}

/** Without `findSubdirectories`, subagent memory in a project's subdirectories may be missing from the result. */
export async function listMemoryDirectories(
  host: HostEnvironment,
  workspace: OpenWorkspace,
  findSubdirectories?: SubdirectorySearch,
): Promise<MemoryDirectoryList> {
  const getKey = (path: string): string => toPathKey(resolveRealPath(path), host.platform);
  const config = readConfig(host);
  const projectsDirectory = join(config.directory, 'projects');
  const keyPaths = listFileNames(projectsDirectory).map((key) => join(projectsDirectory, key));
  const projects = await readProjects(host, workspace, keyPaths);
  const directoriesByKey = new Map<string, ListedDirectory>();
  for (const [key, group] of Map.groupBy(projects, ({ location }) => getKey(location.path))) {
    const usedBy = [...new Set(group.map(({ setup }) => setup.project))];
    // Prefer the project that owns the directory to one whose checked-in settings only select it.
    const { location } = group.find((project) => !project.location.repositorySettingsFile) ?? (group[0] as Project);
    directoriesByKey.set(key, { location: addSharingNotice(location, usedBy), usedBy });
  }

  const userDirectory = getConfiguredDirectory(host, config.user);
  const defaultPaths = keyPaths.map((directory) => join(directory, 'memory'));
  const subagentRoots = [join(config.directory, 'agent-memory')];
  const misplacedPaths = [
    join(config.directory, 'memory'),
    ...projects.flatMap(({ setup, isTrusted }) => (isTrusted ? join(setup.project, '.claude', 'memory') : [])),
  ].filter((path) => !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  const otherPaths = [defaultPaths, misplacedPaths, userDirectory || [], subagentRoots.flatMap(listSubdirectories)];
  for (const path of otherPaths.flat()) {
    if (directoriesByKey.has(getKey(path)) || !containsFiles(path)) continue;
    directoriesByKey.set(getKey(path), { location: describeDirectory(host, path), usedBy: [] });
    await yieldToEventLoop();
  }

  const restrictedLinks = new Set<string>();
  for (const { setup, isOpen, isTrusted } of projects) {
    const checkout = setup.repository?.checkout ?? setup.start;
    for (const start of new Set([setup.start, checkout, ...((await findSubdirectories?.(setup, isOpen)) ?? [])])) {
      subagentRoots.push(...getSubagentRoots(start));
      for (const location of listSubagentLocations(host, start, checkout)) {
        const key = getKey(location.path);
        if (!isTrusted && location.repositorySettingsFile) restrictedLinks.add(location.path);
        else if (!directoriesByKey.has(key)) directoriesByKey.set(key, { location, usedBy: [] });
      }
    }
    await yieldToEventLoop();
  }

  const directories = [...directoriesByKey.values()];
  const dependsOn = new Set([
    projectsDirectory,
    ...defaultPaths,
    ...subagentRoots,
    ...projects.flatMap(({ setup }) => setup.layers.map(({ path }) => path)),
    ...directories.flatMap(({ location: { path, project } }) => (project ? [path, project] : path)),
  ]);
  const nonEmpty = directories.filter(({ location }) => containsFiles(location.path));
  return { directories: nonEmpty, restrictedLinks: [...restrictedLinks], dependsOn: [...dependsOn] };
}

/** True for project memory that no recorded project loads. */
export function isUnused({ location, usedBy }: ListedDirectory): boolean {
  return location.loading !== 'subagent' && usedBy.length === 0;
}

/** True if the directory's project is known, and no longer exists or now uses another directory. */
export function isAbandoned(directory: ListedDirectory): boolean {
  return isUnused(directory) && directory.location.project !== undefined;
}

/** Reads the open projects, and the existing ones that Claude Code has registered or has transcripts of. */
async function readProjects(host: HostEnvironment, workspace: OpenWorkspace, keyPaths: string[]): Promise<Project[]> {
  const recorded = new Set(Object.keys(readRegisteredProjects(readConfig(host))));
  for (const directory of keyPaths) {
    for (const start of findStartDirectories(directory)) recorded.add(start);
    await yieldToEventLoop();
  }
  const existing = [...recorded].filter((start) => isAbsolute(start) && tryStat(start)?.isDirectory());
  const openPaths = workspace.open.map(resolveRealPath);
  const starts = new Set([...openPaths, ...existing.map(resolveRealPath)]);
  const projects: Project[] = [];
  // A Set's iterator also visits the elements that the loop adds.
  for (const start of starts) {
    const setup = readSetup(host, start);
    const isTrusted = workspace.trusted || !openPaths.some((directory) => isWithin(start, directory, host.platform));
    const location = locateWithImports(setup, isTrusted);
    projects.push({ setup, isOpen: openPaths.includes(start), isTrusted, location });
    if (isTrusted) starts.add(setup.project);
    await yieldToEventLoop();
  }
  return projects;
}

/** Claude Code creates an empty memory directory for every project that it starts in. */
function containsFiles(directory: string): boolean {
  return listDirectoryEntries(directory).some((entry) => {
    if (entry.name === '.git' || entry.name === '.DS_Store') return false;
    return entry.isDirectory() ? containsFiles(join(directory, entry.name)) : tryStat(join(directory, entry.name));
  });
}

/**
 * Returns the subdirectories of a project that may contain checked-in subagent memory. Only open directories and
 * repositories are traversed, because Claude Code also gets started in the home directory and in Downloads.
 */
export async function findNestedStartDirectories(setup: Setup, isOpen: boolean): Promise<string[]> {
  const { host, start, repository } = setup;
  const containsHome = getRelativePath(start, resolveRealPath(host.home)) !== undefined;
  return !containsHome && (isOpen || start === repository?.main) ? (await scanProject(setup)).subdirectories : [];
}
