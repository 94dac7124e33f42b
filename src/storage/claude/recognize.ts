// Determines the project or subagent that a memory directory belongs to.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { normalizeKey, computeProjectKey, findMatchingKeys } from '../../core/claude/keys';
import { listAncestors, getPathModule, isSamePath } from '../../core/claude/paths';
import { lazy } from '../../core/collections';
import { asText, parseJson } from '../../core/json';
import { listFileNames, tryStat, listDirectoryEntries, tryOrUndefined } from '../files';
import type { HostEnvironment } from '../host';
import { readInstructions } from '../instructions/read-instructions';
import type { MemoryLocation } from '../location';
import { resolveRealPath, getRelativePath } from '../paths';
import { locateMemory, createLocation, getConfiguredDirectory } from './locate';
import { readConfig, listSetupFiles, readSetup, readRegisteredProjects, type Config } from './setup';

const MAX_SAMPLED_TRANSCRIPTS = 8;
const MAX_SAMPLED_KEYS = 8;

const getHeadBuffer = lazy(() => Buffer.allocUnsafe(64 * 1024));

/** Describes how Claude Code uses `directory`, which can be any directory that the user names. */
export function describeDirectory(host: HostEnvironment, directory: string): MemoryLocation {
  const path = resolve(directory);
  const config = readConfig(host);
  const recognized = recognizeDirectory(host, config, path) ?? recognizeDirectory(host, config, resolveRealPath(path));
  if (recognized) return { ...recognized, path };
  // A config directory copied from a backup or another host still has the layout `projects/<key>/memory`.
  if (hasProjectLayout(path)) return describeProjectMemory(host, path);
  const name = basename(basename(path) === 'memory' ? dirname(path) : path) || path;
  const location = { ...createLocation(path, t('This folder was chosen by hand.')), name };
  if (isSamePath(path, join(config.directory, 'memory'), host.platform)) return describeMisplacedMemory(host, location);
  const isInProject = basename(path) === 'memory' && name === '.claude';
  return isInProject ? describeMisplacedMemory(host, location, dirname(dirname(path))) : location;
}

/** Returns the Claude Code memory directory that contains `file`, or undefined if there is none. */
export function recognizeMemory(host: HostEnvironment, file: string): MemoryLocation | undefined {
  const config = readConfig(host);
  const ancestors = listAncestors(dirname(resolve(file)), host.platform).values();
  return ancestors.map((directory) => recognizeDirectory(host, config, directory)).find(Boolean);
}

export function isSameRealPath(host: HostEnvironment, a: string, b: string): boolean {
  return a === b || isSamePath(resolveRealPath(a), resolveRealPath(b), host.platform);
}

function recognizeDirectory(host: HostEnvironment, config: Config, path: string): MemoryLocation | undefined {
  const isConfigDirectory = (directory: string): boolean => isSameRealPath(host, directory, config.directory);
  const parentName = basename(dirname(path));
  const grandparent = dirname(dirname(path));
  const root = dirname(grandparent);
  if (hasProjectLayout(path) && (basename(root) === '.claude' || isConfigDirectory(root)))
    return describeProjectMemory(host, path);
  if (parentName === 'agent-memory' && isConfigDirectory(grandparent)) {
    const reason = t('This is the memory of the subagent {0} in every project.', basename(path));
    return { ...createUserLocation(host, path, reason), loading: 'subagent' };
  }
  if (basename(grandparent) === '.claude' && (parentName === 'agent-memory' || parentName === 'agent-memory-local')) {
    const reason =
      parentName === 'agent-memory'
        ? t('This is the shared memory of the subagent {0} in {1}.', basename(path), root)
        : t('This is the local memory of the subagent {0} in {1}.', basename(path), root);
    const setup = readSetup(host, root);
    const dependencyPaths = listSetupFiles(setup);
    return { ...createLocation(path, reason, setup), loading: 'subagent', project: root, dependencyPaths };
  }
  const customPath = getConfiguredDirectory(host, config.user);
  if (!customPath || !isSameRealPath(host, customPath, path)) return undefined;
  return createUserLocation(host, path, t('autoMemoryDirectory in {0} names this folder.', config.user.path));
}

/** For a directory with no known project, to which only the user's settings apply. */
function createUserLocation(host: HostEnvironment, path: string, reason: string): MemoryLocation {
  return createLocation(path, reason, { host, layers: [readConfig(host).user] });
}

/** True if `path` is `…/projects/<key>/memory`. */
function hasProjectLayout(path: string): boolean {
  return basename(path) === 'memory' && basename(dirname(dirname(path))) === 'projects';
}

function describeProjectMemory(host: HostEnvironment, path: string): MemoryLocation {
  const [project] = findProjectPaths(host, dirname(path));
  if (project === undefined) return describeUnknownProjectMemory(host, path);
  // Trusting the project is safe here: the directory that its settings select is only compared, never opened.
  const current = tryStat(project) && locateMemory(host, project, true);
  if (current && isSameRealPath(host, current.path, path)) return { ...current, path };
  const location = createUserLocation(host, path, t('This is the default folder for {0}.', project));
  const reason = current
    ? t('Claude Code now keeps the memory of {0} in {1}.', project, current.path)
    : t('{0} no longer exists, so Claude Code does not load this memory.', project);
  const name = getPathModule(host.platform).basename(project) || project;
  return markNotLoaded({ ...location, name, project }, reason);
}

/** The directory counts as loaded, unless Claude Code uses another spelling of its key. */
function describeUnknownProjectMemory(host: HostEnvironment, path: string): MemoryLocation {
  const key = basename(dirname(path));
  const reason = t('This is the memory of a project whose path is no longer on record.');
  const location = { ...createUserLocation(host, path, reason), name: key };
  const projectsDirectory = dirname(dirname(path));
  const hasProject = (name: string): boolean => !findProjectPaths(host, join(projectsDirectory, name)).next().done;
  const isValidKey = (name: string): boolean => computeProjectKey(name) === name;
  const loadedKey = listFileNames(projectsDirectory)
    .filter((name) => name !== key && normalizeKey(name) === normalizeKey(key))
    .find((name) => hasProject(name) || (!isValidKey(key) && isValidKey(name)));
  if (!loadedKey) return location;
  return markNotLoaded(location, t('Claude Code does not read this folder. It spells the name {0}.', loadedKey));
}

/** `<config>/memory` and `<project>/.claude/memory` load only through a setting, a symlink or an instruction file. */
function describeMisplacedMemory(host: HostEnvironment, base: MemoryLocation, project?: string): MemoryLocation {
  const { path } = base;
  const current = locateMemory(host, project ?? host.home, true);
  if (isSameRealPath(host, current.path, path)) return { ...current, path };
  const location = { ...base, project, name: project ? basename(project) : path };
  const { files } = readInstructions(readSetup(host, project ?? host.home), { trusted: false });
  const isReferenced = files.some(({ note }) => /\.claude\/memory\b|@(\.\/)?memory\//.test(note?.text ?? ''));
  const reason = t('Claude Code does not read this folder: no setting, link or instruction file leads to it.');
  return isReferenced ? location : markNotLoaded(location, reason);
}

function markNotLoaded(location: MemoryLocation, reason: string): MemoryLocation {
  return { ...location, skippedIndexReason: reason, notices: [reason] };
}

/** Returns the two directories under `start` that contain a memory directory for each subagent. */
export function getSubagentRoots(start: string): string[] {
  return ['agent-memory', 'agent-memory-local'].map((name) => join(start, '.claude', name));
}

export function listSubdirectories(parent: string): string[] {
  const paths = listFileNames(parent).flatMap((name) => (name.startsWith('.') ? [] : join(parent, name)));
  return paths.filter((path) => tryStat(path)?.isDirectory());
}

/** Returns the subagent memory directories under `start`, which is in the working tree `checkout`. */
export function listSubagentLocations(host: HostEnvironment, start: string, checkout: string): MemoryLocation[] {
  const directories = getSubagentRoots(start).flatMap(listSubdirectories);
  return directories.map((path) => {
    // A checked-in symlink can resolve outside the project, so it is treated like a checked-in setting that does.
    const isOutside = getRelativePath(checkout, resolveRealPath(path)) === undefined;
    return { ...describeDirectory(host, path), ...(isOutside && { repositorySettingsFile: path }) };
  });
}

/**
 * Yields the project paths that map to `keyDirectory` (`<config>/projects/<key>`), since a key cannot be decoded. There
 * can be several, with duplicates. The search is lazy, so taking only the first is cheap.
 */
export function* findProjectPaths(host: HostEnvironment, keyDirectory: string): Generator<string> {
  const key = basename(keyDirectory);
  const hasKey = (path: string): boolean => findMatchingKeys(path, [key], host.platform).length > 0;
  const searchTranscripts = (directory: string): Iterable<string> =>
    findStartDirectories(directory).flatMap((start) => listAncestors(start, host.platform).filter(hasKey));
  yield* searchTranscripts(keyDirectory);
  // Claude Code deletes old transcripts, but not registered projects.
  yield* Object.keys(readRegisteredProjects(readConfig(host))).filter(hasKey);
  // A session that starts in a subdirectory has a longer key.
  const projectsDirectory = dirname(keyDirectory);
  const longerKeys = listFileNames(projectsDirectory).filter((name) => name.startsWith(`${key}-`));
  for (const name of longerKeys.slice(0, MAX_SAMPLED_KEYS)) yield* searchTranscripts(join(projectsDirectory, name));
}

/** Yields the distinct working directories of a sample of the sessions in `keyDirectory`. */
export function* findStartDirectories(keyDirectory: string): Generator<string> {
  const entries = listDirectoryEntries(keyDirectory).filter((entry) => entry.isFile() && entry.name.endsWith('.jsonl'));
  const seen = new Set<string>();
  for (const { name } of entries.slice(0, MAX_SAMPLED_TRANSCRIPTS)) {
    const cwd = tryOrUndefined(() => readFirstCwd(join(keyDirectory, name)));
    if (!cwd || seen.has(cwd)) continue;
    seen.add(cwd);
    yield cwd;
  }
}

function readFirstCwd(transcriptPath: string): string {
  const descriptor = openSync(transcriptPath, 'r');
  try {
    // Decoding Latin-1 is only a copy. UTF-8 is much slower, so it is applied to the match alone.
    const head = getHeadBuffer().toString('latin1', 0, readSync(descriptor, getHeadBuffer()));
    const literal = /"cwd": ?("(?:[^"\\\n]|\\.)*")/.exec(head)?.[1];
    return literal ? asText(parseJson(Buffer.from(literal, 'latin1').toString())) : '';
  } finally {
    closeSync(descriptor);
  }
}
