// Bring In and Move Memory Folder. Each is one change, recorded in the destination's history.
import { dirname, join } from 'node:path';
import { t } from '@vscode/l10n';
import type { EditResult } from '../core/change/edit-result';
import type { Proposal } from '../core/change/proposal';
import { resolveMemoryDirectory } from '../core/claude/memory-settings';
import { isSamePath, isWithin, listAncestors } from '../core/claude/paths';
import { UserError } from '../core/errors';
import { formatShortList } from '../core/format';
import { INDEX } from '../core/model/paths';
import type { DirectoryContents } from '../core/planners/transfer/contents';
import { planTransfer, planTransfers } from '../core/planners/transfer/plan';
import { abbreviateHome } from '../storage/abbreviate-home';
import { getConfiguredDirectory, locateFromSetup, locateWithImports } from '../storage/claude/locate';
import { isSameRealPath } from '../storage/claude/recognize';
import { readSetup } from '../storage/claude/setup';
import { isUnused, listMemoryDirectories, type ListedDirectory } from '../storage/discovery';
import { listFileNames, tryStat } from '../storage/files';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { resolveRealPath } from '../storage/paths';
import { copyReviewState } from '../storage/review/state';
import { readContents } from '../storage/transfer/contents';
import type { ChangeResult, Planner } from './apply-change';
import { getSettingsPath, planSetting } from './auto-memory';
import type { MemoryTarget } from './target';
import { assertWriteAllowed } from './write-policy';

/** Supplied by the front end, which applies `planner` to the destination directly, after a preview, or as a dry run. */
type PlannerRunner<Result> = (planner: Planner) => Promise<Result & Pick<ChangeResult, 'record'>>;

type MoveDestination = { location: MemoryLocation; settingsPath: string; setting: EditResult };

export interface MoveRequest {
  host: HostEnvironment;
  /** The directory that Claude Code starts in. */
  start: string;
  isTrusted: boolean;
  /** The new memory directory as the user typed it: absolute, or starting with `~/`. */
  destination: string;
}

/** Merges the memory directories `sources` into `destination`, together with their review state. */
export async function bringIn<Result>(
  sources: readonly MemoryTarget[],
  { host, location }: MemoryTarget,
  run: PlannerRunner<Result>,
): Promise<Result> {
  sources.forEach(assertWriteAllowed);
  const paths = sources.map((source) => source.location.path);
  assertDisjoint(host, [...paths, location.path]);
  const title = t('Brought the memory of {0} into {1}', formatShortList(sources.map(getSourceName)), location.name);
  const result = await run(async () => {
    const contents: DirectoryContents[] = [];
    for (const source of sources) contents.push(await readContents(host, source.location));
    return planTransfers(contents, await readContents(host, location), title);
  });
  if (result.record) for (const path of paths) await copyReviewState(host, path, location.path);
  return result;
}

/** A project that moved keeps its name, so only its old path distinguishes the source from the destination. */
export function getSourceName({ host, location }: MemoryTarget): string {
  return location.project ? abbreviateHome(host.home, location.project) : location.name;
}

/** Returns the unused `directories`, ordered by how likely each is to have belonged to `destination`'s project. */
export function rankBringInSources(directories: ListedDirectory[], destination: MemoryLocation): MemoryLocation[] {
  const getRank = ({ name, project }: MemoryLocation): number => {
    if (name === destination.name) return 0;
    if (!project) return 3;
    return dirname(project) === dirname(destination.project ?? '') ? 1 : 2;
  };
  return directories
    .filter(isUnused)
    .map(({ location }) => ({ location, mtimeMs: tryStat(join(location.path, INDEX))?.mtimeMs ?? 0 }))
    .sort((a, b) => getRank(a.location) - getRank(b.location) || b.mtimeMs - a.mtimeMs)
    .map(({ location }) => location);
}

/** Moves a project's memory and review state, and sets `autoMemoryDirectory` to the destination. */
export async function moveMemoryDirectory<Result>(request: MoveRequest, run: PlannerRunner<Result>): Promise<Result> {
  const { host, start, isTrusted } = request;
  const sourcePath = locateFromSetup(readSetup(host, start), isTrusted).path;
  const destinationPath = resolveMoveDestination(request).location.path;
  assertDisjoint(host, [sourcePath, destinationPath]);
  const result = await run(() => planMove(request));
  if (result.record) await copyReviewState(host, sourcePath, destinationPath);
  return result;
}

/** Validates `destination`, and plans the setting that selects it. Throws if Claude Code would not use it. */
export function resolveMoveDestination({ host, start, isTrusted, destination }: MoveRequest): MoveDestination {
  const setup = readSetup(host, start);
  const createError = (message: string): UserError => new UserError('invalid-argument', message);
  const path = resolveMemoryDirectory(destination.trim(), host.home, host.platform);
  if (!path)
    throw createError(t('Claude Code ignores “{0}”. Expected an absolute path or a directory under ~/.', destination));
  const file = listAncestors(path, host.platform).find((ancestor) => tryStat(ancestor)?.isDirectory() === false);
  if (file) throw createError(t('{0} is not a directory.', file));
  if (containsPath(host, path, setup.project))
    throw createError(t('{0} contains the whole project. Choose a dedicated directory.', path));
  const names = listFileNames(path).filter((name) => !name.startsWith('.'));
  if (names.length > 0 && !names.includes(INDEX))
    throw createError(t('{0} contains other files and no MEMORY.md. Choose a dedicated directory.', path));
  if (!isTrusted && !containsPath(host, setup.start, path)) {
    const message = t('Restricted Mode: {0} is outside the workspace. Trust the workspace first.', path);
    throw new UserError('untrusted-directory', message);
  }

  const value = abbreviateHome(host.home, path);
  const { edit, updatedSetup } = planSetting(setup, isTrusted, 'project', { key: 'autoMemoryDirectory', value });
  const location = locateFromSetup(updatedSetup, isTrusted);
  if (!isSamePath(location.path, path, host.platform)) {
    const reason = [location.reason, ...location.notices].join(' ');
    const message = t('A higher-priority setting would override autoMemoryDirectory. {0}', reason);
    throw new UserError('invalid-settings', message);
  }
  return { location, settingsPath: getSettingsPath(setup, 'project'), setting: edit };
}

/** True if `path` is `directory` or is inside it, after resolving symbolic links. */
export function containsPath({ platform }: HostEnvironment, directory: string, path: string): boolean {
  return isWithin(resolveRealPath(path), resolveRealPath(directory), platform);
}

async function planMove(request: MoveRequest): Promise<Proposal> {
  const { host, start, isTrusted } = request;
  const setup = readSetup(host, start);
  const source = locateWithImports(setup, isTrusted);
  const { location: destination, setting } = resolveMoveDestination(request);
  const { directories } = await listMemoryDirectories(host, { open: [setup.start], trusted: isTrusted });
  const findOtherProject = ({ path }: MemoryLocation): string | undefined => {
    const directory = directories.find(({ location }) => isSameRealPath(host, location.path, path));
    return directory?.usedBy.find((project) => project !== setup.project);
  };
  const owner = findOtherProject(destination);
  if (owner) {
    const message = t('{0} is the memory of {1}. The two projects would share it.', destination.path, owner);
    throw new UserError('already-exists', message);
  }
  // Any settings file but a local one also applies to other projects or users.
  const sharedLayers = setup.layers.filter(({ scope }) => scope !== 'local');
  const isInSharedSettings = sharedLayers.some((layer) => getConfiguredDirectory(host, layer) === source.path);
  const keepsSource = isInSharedSettings || findOtherProject(source) !== undefined;
  if (!keepsSource) assertWriteAllowed({ host, location: source, isExplicit: false });

  const displayPath = abbreviateHome(host.home, destination.path);
  const title = keepsSource ? t('Copied the memory to {0}', displayPath) : t('Moved the memory to {0}', displayPath);
  const existing = await readContents(host, destination);
  const proposal = planTransfer(await readContents(host, source), existing, { title, setting, keepsSource });
  const messages = [
    t('From its next start, Claude uses {0}.', displayPath),
    existing.files.size > 0 && t('The folder is not empty. What it holds is kept, and becomes part of this memory.'),
    keepsSource && t('Others use the old folder too, so its files are copied and stay there.'),
    source.loading === 'imported' && t('CLAUDE.md imports the index by its old path. Change that line afterwards.'),
    ...proposal.messages,
  ];
  return { ...proposal, messages: messages.filter((message) => message !== false) };
}

function assertDisjoint(host: HostEnvironment, paths: readonly string[]): void {
  for (const [index, a] of paths.entries()) {
    const b = paths.slice(index + 1).find((path) => containsPath(host, a, path) || containsPath(host, path, a));
    if (!b) continue;
    throw new UserError('invalid-argument', t('{0} and {1} are the same directory, or one is inside the other.', a, b));
  }
}
