import { join, resolve } from 'node:path';
import { isSamePath } from '../../core/claude/paths';
import { parseSettings, getEnvVariable, type SettingsLayer, type SettingsScope } from '../../core/claude/settings';
import { getValueAtPath, isRecord, parseJson } from '../../core/json';
import { listFileNames, tryStat, tryReadText, readFingerprint, type ReadText } from '../files';
import { getManagedDirectory, type HostEnvironment } from '../host';
import { resolveRealPath } from '../paths';
import { findRepository, type Repository } from './repository';

/** The repository and settings that apply when Claude Code starts in a directory. */
export interface Setup {
  host: HostEnvironment;
  /** The real path of the start directory. */
  start: string;
  repository?: Repository;
  /** The path that identifies the project's memory and approvals: the main checkout, or `start` outside git. */
  project: string;
  config: Config;
  /** Every settings file that applies, present or not, highest priority first. */
  layers: SettingsLayer[];
}

export function readSetup(host: HostEnvironment, startDirectory: string, read: ReadText = tryReadText): Setup {
  const start = resolveRealPath(startDirectory);
  const repository = findRepository(host, start);
  const config = readConfig(host, start, read);
  const readLayer = (scope: SettingsScope, path: string): SettingsLayer => parseSettings(scope, path, read(path));
  const projectFile = join(start, '.claude', 'settings.json');
  // If `start` is the home directory, the project's settings file is the user's.
  const isUserFile = isSamePath(resolveRealPath(projectFile), resolveRealPath(config.user.path), host.platform);
  const main = repository?.main ?? start;
  const localDirectories = main !== start && readsMainLocalSettings(host, main) ? [main, start] : [start];
  const layers = [
    ...listManagedFiles(host).map((path) => readLayer('managed', path)),
    ...localDirectories.map((directory) => readLayer('local', join(directory, '.claude', 'settings.local.json'))),
    ...(isUserFile ? [] : [readLayer('project', projectFile)]),
    config.user,
  ];
  return { host, start, repository, project: main, config, layers };
}

/** Returns the files whose modification, creation or removal invalidates a `Setup`. */
export function listSetupFiles({ start, repository, config, layers }: Setup): string[] {
  const gitFiles = [start, repository?.checkout ?? start].map((directory) => join(directory, '.git'));
  return [...new Set([...layers.map(({ path }) => path), config.bootstrapPath, ...gitFiles])];
}

function listManagedFiles(host: HostEnvironment): string[] {
  const dropInDirectory = join(getManagedDirectory(host), 'managed-settings.d');
  const names = listFileNames(dropInDirectory).filter((name) => name.endsWith('.json') && !name.startsWith('.'));
  const dropInFiles = names.toSorted().map((name) => join(dropInDirectory, name));
  return [...dropInFiles.toReversed(), join(getManagedDirectory(host), 'managed-settings.json')];
}

/** Whether the settings.local.json of the main checkout `main` also applies in its subdirectories and worktrees. */
function readsMainLocalSettings(host: HostEnvironment, main: string): boolean {
  if (host.platform === 'win32' || main === resolveRealPath(host.home)) return false;
  const [root, git, claude] = ['', '.git', '.claude'].map((name) => tryStat(join(main, name)));
  // A bare repository has no `.git`.
  return git !== undefined && [root, git, claude].every((stats) => !stats || stats.uid === process.geteuid?.());
}

/** Claude Code's config directory, `$CLAUDE_CONFIG_DIR` or `~/.claude`, and the user's settings. */
export interface Config {
  directory: string;
  /** `CLAUDE_CONFIG_DIR` selected `directory`. */
  isOverridden: boolean;
  /** The settings file that is read first. It differs from `user` only if its `env` sets `CLAUDE_CONFIG_DIR`. */
  bootstrapPath: string;
  user: SettingsLayer;
  /** Path of `.claude.json`, where Claude Code registers projects and their approvals. */
  stateFile: string;
}

let stateFileCache: { key: string; projects: Record<string, unknown> } | undefined;

export function getConfigDirectory(host: HostEnvironment): string {
  return readConfig(host).directory;
}

/** A relative `CLAUDE_CONFIG_DIR` is resolved against `start`, Claude Code's working directory. */
export function readConfig(host: HostEnvironment, start: string = host.home, read: ReadText = tryReadText): Config {
  const readUserLayer = (directory: string): SettingsLayer => {
    const path = join(directory, 'settings.json');
    return parseSettings('user', path, read(path));
  };
  const shellValue = host.env.CLAUDE_CONFIG_DIR;
  const bootstrapDirectory = shellValue ? resolve(start, shellValue) : join(host.home, '.claude');
  const bootstrapLayer = readUserLayer(bootstrapDirectory);
  const settingsValue = getEnvVariable(bootstrapLayer, 'CLAUDE_CONFIG_DIR');
  const directory = settingsValue ? resolve(start, settingsValue) : bootstrapDirectory;
  return {
    directory,
    isOverridden: Boolean(shellValue || settingsValue),
    bootstrapPath: bootstrapLayer.path,
    user: directory === bootstrapDirectory ? bootstrapLayer : readUserLayer(directory),
    stateFile: join(shellValue ? bootstrapDirectory : host.home, '.claude.json'),
  };
}

/** Returns `projects` of `.claude.json`, by path. The file grows to megabytes, so it is cached by fingerprint. */
export function readRegisteredProjects({ stateFile }: Config): Readonly<Record<string, unknown>> {
  const key = stateFile + readFingerprint(stateFile);
  if (stateFileCache?.key !== key) {
    const projects = getValueAtPath(parseJson(tryReadText(stateFile) ?? ''), ['projects']);
    stateFileCache = { key, projects: isRecord(projects) ? projects : {} };
  }
  return stateFileCache.projects;
}
