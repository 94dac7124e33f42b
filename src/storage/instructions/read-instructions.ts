// Every command runs this module to locate the memory directory, so it must load libraries only on demand.
import { dirname, join } from 'node:path';
import { listAncestors, isWithin } from '../../core/claude/paths';
import { memoize } from '../../core/collections';
import { resolveAgentsMode } from '../../core/instructions/agents-mode';
import { getLoadedContent } from '../../core/instructions/cost';
import { isLoadedProjectFile, isProjectClaudeFile } from '../../core/instructions/model';
import type { InstructionFile, InstructionLocation, SkipReason } from '../../core/instructions/model';
import type { Note } from '../../core/model/note';
import { listSetupFiles, type Setup } from '../claude/setup';
import { listDirectoryEntries, tryStat } from '../files';
import { getManagedDirectory, type HostEnvironment } from '../host';
import { resolveRealPath } from '../paths';
import { readNote } from '../read-note';
import { InstructionLoader, createDisabledMatcher } from './loader';

const MAX_CACHED_NOTES = 5000;
/** Far above real use. A symlink in a rules directory can resolve to the root of a disk. */
const MAX_RULE_DIRECTORIES = 500;

export interface InstructionsRequest {
  trusted: boolean;
  /** The path of the memory index, if auto memory is enabled. */
  index?: string;
  /** Unsaved editor text by real path, which overrides the text on disk. */
  unsavedTexts?: ReadonlyMap<string, string>;
}

export interface Instructions {
  /** The existing instruction files of the start directory and its ancestors, in load order. */
  files: InstructionFile[];
  /** Whether `files` includes the memory index, which then has no cutoff. */
  importsIndex: boolean;
  /** Files and rule directories whose modification, creation or deletion invalidates this result. */
  dependsOn: string[];
  /** Returns the files that Claude Code adds when it enters `directory`. */
  loadSubdirectory: (directory: string) => InstructionFile[];
}

/** Reads only the paths that Claude Code reads at startup. It never scans the project. */
export function readInstructions(setup: Setup, request: InstructionsRequest): Instructions {
  const { trusted, unsavedTexts } = request;
  const loader = new InstructionLoader(setup, trusted, (path) => {
    const note = readCachedNote(setup.host, path);
    const unsavedText = unsavedTexts?.get(path);
    return unsavedText === undefined ? note : note?.withText(unsavedText);
  });
  const isAgentsFallback = resolveAgentsMode(setup.layers).mode === 'fallback';
  const getDisabledReason = createDisabledMatcher(setup);
  const loadClaudeFiles = ({ locations }: InstructionDirectory): InstructionFile[] =>
    locations
      .filter(({ owner }) => owner !== 'agents')
      .flatMap((location) => loader.load({ skipReason: getDisabledReason(location.owner), ...location }));

  const directories = listStartupDirectories(setup);
  const claudeFileGroups = directories.map(loadClaudeFiles);
  const startupFiles = claudeFileGroups.flat();
  const indexPath = request.index && resolveRealPath(request.index);
  const importsIndex = startupFiles.some((file) => file.realPath === indexPath && file.loads === 'startup');
  // AGENTS.md is read after the index, so an import of the index in AGENTS.md has no effect.
  if (indexPath) loader.loadedRealPaths.add(indexPath);

  const addAgentsFiles = (directory: InstructionDirectory, claudeFiles: InstructionFile[] = []): InstructionFile[] => {
    const projectFiles = [...claudeFiles, ...startupFiles].filter(isLoadedProjectFile);
    const hidingFile = isAgentsFallback ? projectFiles.find(isProjectClaudeFile) : undefined;
    const skipReason = getDisabledReason('agents') ?? (hidingFile && { kind: 'hidden', by: hidingFile.path });
    const loadFile = (location: InstructionLocation): InstructionFile[] =>
      loader.load({ skipReason, ...location }, (note) => rejectDuplicate(note, projectFiles));
    return [...claudeFiles, ...directory.locations.filter(({ owner }) => owner === 'agents').flatMap(loadFile)];
  };
  const allFiles = directories.flatMap((directory, index) => addAgentsFiles(directory, claudeFileGroups[index]));
  const files = deduplicateFiles(allFiles);
  const dependsOn = new Set([
    ...listSetupFiles(setup),
    ...(loader.dependsOnApproval ? [setup.config.stateFile] : []),
    ...directories.flatMap(({ locations }) => locations.map(({ path }) => path)),
    ...directories.flatMap(({ ruleDirectories }) => ruleDirectories),
    ...files.filter(({ skipReason }) => skipReason?.kind !== 'restricted').flatMap(getWatchedPaths),
  ]);
  const loadSubdirectory = (path: string): InstructionFile[] => {
    const directory = searchInstructionDirectory(path, true);
    return addAgentsFiles(directory, loadClaudeFiles(directory));
  };
  return { files, importsIndex, dependsOn: [...dependsOn], loadSubdirectory };
}

const getNoteCache = memoize((_host: HostEnvironment) => new Map<string, Note | undefined>());

/** Returns the same `Note` while the file is unchanged, so that it is parsed once. */
function readCachedNote(host: HostEnvironment, path: string): Note | undefined {
  const cache = getNoteCache(host);
  if (cache.size > MAX_CACHED_NOTES) cache.clear();
  const note = readNote(path, path, cache.get(path));
  cache.set(path, note);
  return note;
}

/** Returns the file's own paths and those of its imports that do not exist yet. */
export function getWatchedPaths({ path, realPath, mentions }: InstructionFile): string[] {
  return [path, realPath, ...mentions.flatMap(({ missingTarget }) => missingTarget ?? [])];
}

/** Claude Code skips an AGENTS.md whose content equals that of one of `projectFiles`. */
function rejectDuplicate(note: Note, projectFiles: readonly InstructionFile[]): SkipReason | undefined {
  const { loadedText } = getLoadedContent(note);
  const original = projectFiles.find((file) => file.note && getLoadedContent(file.note).loadedText === loadedText);
  return original && { kind: 'duplicate', by: original.path };
}

/** Keeps a skipped file only once, and not at all if it loads through another path. */
export function deduplicateFiles(files: InstructionFile[]): InstructionFile[] {
  const seen = new Set(files.filter(({ loads }) => loads !== 'never').map((file) => file.realPath));
  return files.filter((file) => file.loads !== 'never' || (!seen.has(file.realPath) && seen.add(file.realPath)));
}

/** The candidate instruction files of one directory, in load order, and the rule directories that were searched. */
interface InstructionDirectory {
  locations: InstructionLocation[];
  ruleDirectories: string[];
}

/** Returns the directories that Claude Code searches at startup, in its order. */
function listStartupDirectories(setup: Setup): InstructionDirectory[] {
  const { host, config, start } = setup;
  const managedPath = join(getManagedDirectory(host), 'CLAUDE.md');
  const userFile = { path: join(config.directory, 'CLAUDE.md'), owner: 'user', directory: start } as const;
  const userRules = findRules(join(config.directory, 'rules'), userFile);
  const ancestors = listAncestors(start, host.platform).toReversed();
  return [
    { locations: [{ path: managedPath, owner: 'managed', directory: start }], ruleDirectories: [] },
    { ...userRules, locations: [userFile, ...userRules.locations] },
    ...ancestors.map((directory) => searchAncestor(setup, directory)),
  ];
}

function searchInstructionDirectory(directory: string, isInSubdirectory = false): InstructionDirectory {
  const createLocations = (owner: InstructionLocation['owner'], ...names: string[]): InstructionLocation[] =>
    names.map((name) => ({ path: join(directory, name), owner, directory, isInSubdirectory }));
  const rules = findRules(join(directory, '.claude', 'rules'), { owner: 'project', directory, isInSubdirectory });
  const claudeFiles = createLocations('project', 'CLAUDE.md', '.claude/CLAUDE.md');
  const localFiles = createLocations('local', 'CLAUDE.local.md');
  const agentsFiles = createLocations('agents', 'AGENTS.md', '.claude/AGENTS.md');
  return { ...rules, locations: [...claudeFiles, ...rules.locations, ...localFiles, ...agentsFiles] };
}

function searchAncestor({ host, config, start, repository }: Setup, directory: string): InstructionDirectory {
  const { locations, ruleDirectories } = searchInstructionDirectory(directory);
  const skipsDotClaude = config.isOverridden && directory !== start && directory === resolveRealPath(host.home);
  const isInside = (parent: string): boolean => isWithin(directory, parent, host.platform);
  if (repository && isInside(repository.main) && !isInside(repository.checkout))
    for (const location of locations) if (location.owner !== 'local') location.skipReason = { kind: 'main-checkout' };
  return { locations: locations.filter(({ path }) => !skipsDotClaude || dirname(path) === directory), ruleDirectories };
}

/** Returns the rules below `root` as copies of `template`, sorted by name. Claude Code's own order is unspecified. */
function findRules(root: string, template: Omit<InstructionLocation, 'path'>): InstructionDirectory {
  const locations: InstructionLocation[] = [];
  const directoriesByRealPath = new Map<string, string>();
  const visitDirectory = (directory: string): void => {
    const realPath = resolveRealPath(directory);
    if (directoriesByRealPath.has(realPath) || directoriesByRealPath.size >= MAX_RULE_DIRECTORIES) return;
    directoriesByRealPath.set(realPath, directory);
    for (const entry of listDirectoryEntries(directory).toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(directory, entry.name);
      if (entry.isSymbolicLink() ? tryStat(path)?.isDirectory() : entry.isDirectory()) visitDirectory(path);
      else if (entry.name.endsWith('.md')) locations.push({ ...template, path, isRule: true });
    }
  };
  if (!tryStat(root)) return { locations, ruleDirectories: [root] };
  visitDirectory(root);
  return { locations, ruleDirectories: [...directoriesByRealPath.values()] };
}
