// Reports memory directories that several projects share, or that Claude Code does not load.
import { dirname, basename, join } from 'node:path';
import { t } from '@vscode/l10n';
import { computeProjectKey, normalizeKey } from '../../core/claude/keys';
import { DAY_MS } from '../../core/limits';
import { INDEX, isMarkdown } from '../../core/model/paths';
import { tryStat, listFileNames } from '../files';
import type { HostEnvironment } from '../host';
import type { MemoryLocation } from '../location';
import { locateWithImports, resolveMemoryPath } from './locate';
import { findProjectPaths, isSameRealPath, describeDirectory } from './recognize';
import { readSetup, type Setup } from './setup';

/** A project whose memory was created this soon after a deleted sibling's last write is probably its new name. */
const RENAME_WINDOW_MS = 14 * DAY_MS;

/** Extends `locateMemory` with notices of projects that share the directory, and of memory that is not loaded. */
export function locateOwnMemory(host: HostEnvironment, start: string, isTrusted: boolean): MemoryLocation {
  const setup = readSetup(host, start);
  const location = locateWithImports(setup, isTrusted);
  const otherProjects = [...new Set(findProjectPaths(host, dirname(location.path)))]
    .filter((project) => !isSameRealPath(host, project, setup.project) && tryStat(project))
    .filter((project) => resolveMemoryPath(host, project, true) === location.path);
  return addUnloadedDirectories(setup, addSharingNotice(location, [setup.project, ...otherProjects]));
}

export function addSharingNotice(location: MemoryLocation, projects: readonly string[]): MemoryLocation {
  if (projects.length < 2) return location;
  const notice = t(
    'These projects share one memory folder, so each reads the others’ notes: {0}. To part them, open one and run Move Memory Folder.',
    projects.join(', '),
  );
  return { ...location, notices: [...location.notices, notice] };
}

/** Adds memory that was meant for the project, but is in a directory that Claude Code does not load. */
function addUnloadedDirectories(setup: Setup, location: MemoryLocation): MemoryLocation {
  const { host, config, project } = setup;
  const creationTime = tryStat(join(location.path, INDEX)) && tryStat(location.path)?.birthtimeMs;
  const isInRenameWindow = (directory: string): boolean => {
    if (creationTime === undefined) return true;
    const gapMs = creationTime - (tryStat(join(directory, INDEX))?.mtimeMs ?? 0);
    return gapMs > 0 && gapMs < RENAME_WINDOW_MS;
  };
  const isMeantForProject = ({ path, project: owner }: MemoryLocation): boolean => {
    // Without an owner, it is another spelling of the project's key, or `<config>/memory`, meant for every project.
    if (!owner)
      return normalizeKey(basename(dirname(path))) === toNormalizedKey(project) || dirname(path) === config.directory;
    if (owner === project) return true;
    const isMoved = basename(owner) === basename(project);
    return !tryStat(owner) && (isMoved || (dirname(owner) === dirname(project) && isInRenameWindow(path)));
  };
  const unloadedDirectories = listCandidates(setup, isInRenameWindow)
    .filter((path) => !isSameRealPath(host, path, location.path) && listFileNames(path).some(isMarkdown))
    .map((path) => describeDirectory(host, path))
    .filter((candidate) => candidate.skippedIndexReason && isMeantForProject(candidate))
    .map((candidate) => ({ location: candidate, notice: formatNotice(candidate) }));
  if (unloadedDirectories.length === 0) return location;
  const notices = [...location.notices, ...unloadedDirectories.map(({ notice }) => notice)];
  return { ...location, unloadedDirectories, notices };
}

/** Finding a directory's project means reading transcripts, so most are excluded first by key and by mtime. */
function listCandidates({ config, project }: Setup, isInRenameWindow: (path: string) => boolean): string[] {
  const parent = dirname(project);
  const siblingKeys = new Set(listFileNames(parent).map((name) => computeProjectKey(join(parent, name))));
  const projectKey = toNormalizedKey(project);
  const parentKey = toNormalizedKey(parent);
  const nameKey = toNormalizedKey(basename(project));
  const toMemoryPath = (key: string): string => join(config.directory, 'projects', key, 'memory');
  const keys = listFileNames(join(config.directory, 'projects')).filter((key) => {
    const normalized = normalizeKey(key);
    if (normalized === projectKey) return true;
    if (siblingKeys.has(key)) return false;
    return normalized.endsWith(nameKey) || (normalized.startsWith(parentKey) && isInRenameWindow(toMemoryPath(key)));
  });
  const misplacedPaths = [join(config.directory, 'memory'), join(project, '.claude', 'memory')];
  return [...new Set([...keys.map(toMemoryPath), ...misplacedPaths])];
}

function formatNotice({ path }: MemoryLocation): string {
  return t(
    'Claude does not read the memory in {0}. Bring In (“memory-explorer bring-in”) merges it into this one.',
    path,
  );
}

function toNormalizedKey(path: string): string {
  return normalizeKey(computeProjectKey(path));
}
