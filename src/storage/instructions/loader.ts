import { dirname, extname, isAbsolute, join, relative, sep } from 'node:path';
import { isFileLoadingDisabled, DISABLE_INSTRUCTIONS_VARIABLE } from '../../core/claude/memory-settings';
import { isWithin, isSamePath } from '../../core/claude/paths';
import { resolveAgentsMode } from '../../core/instructions/agents-mode';
import { getLoadedContent } from '../../core/instructions/cost';
import { listCandidatePaths, findImportMentions, resolveImportPath } from '../../core/instructions/mentions';
import type { Mention } from '../../core/instructions/mentions';
import { getImportChain } from '../../core/instructions/model';
import type { InstructionFile, InstructionLocation, InstructionOwner, SkipReason } from '../../core/instructions/model';
import type { LoadedFile, ResolvedMention } from '../../core/instructions/model';
import { getRulePaths } from '../../core/instructions/scope';
import { isTextFile } from '../../core/instructions/text-files';
import { getValueAtPath } from '../../core/json';
import { MAX_LOADED_BYTES } from '../../core/limits';
import type { Note } from '../../core/model/note';
import { toForwardSlashes } from '../../core/model/paths';
import { readRegisteredProjects, type Setup } from '../claude/setup';
import { tryStat, tryOrUndefined } from '../files';
import { resolveRealPath } from '../paths';

const MAX_IMPORT_DEPTH = 4;
/** Later mentions get no diagnostics, because a file with so many is probably data. */
const MAX_DIAGNOSED_MENTIONS = 500;

/** Loads instruction files and their imports as Claude Code does, each file only once. */
export class InstructionLoader {
  readonly loadedRealPaths = new Set<string>();
  /** Whether any result depends on the approval of external imports. */
  dependsOnApproval = false;
  private readonly findExclusion: ReturnType<typeof createExclusionMatcher>;

  constructor(
    private readonly setup: Setup,
    private readonly trusted: boolean,
    private readonly readNote: (realPath: string) => Note | undefined,
  ) {
    this.findExclusion = createExclusionMatcher(setup);
  }

  /** Returns the file at `location`, then its imports, depth first. `rejectNote` can skip a file by its content. */
  load(location: InstructionLocation, rejectNote?: (note: Note) => SkipReason | undefined): InstructionFile[] {
    const isUnrestricted = this.trusted || location.owner === 'user' || location.owner === 'managed';
    // In Restricted Mode, a file in the workspace must not import or link to a `path` outside it.
    const isAccessible = (path: string): boolean =>
      isUnrestricted || !isInStartDirectory(this.setup, location.path) || isInStartDirectory(this.setup, path);
    const visitFile = (path: string, importedBy?: InstructionFile): InstructionFile[] => {
      const skipped: InstructionFile = { path, realPath: path, location, importedBy, loads: 'never', mentions: [] };
      const restricted: InstructionFile = { ...skipped, skipReason: { kind: 'restricted' } };
      if (!isAccessible(path)) return [restricted];
      if (!tryStat(path)?.isFile()) return [];
      const realPath = resolveRealPath(path);
      if (this.loadedRealPaths.has(realPath)) return [];
      if (!isAccessible(realPath)) return [restricted];

      const file = { ...skipped, realPath, path: location.isRule && !importedBy ? realPath : path };
      const pathReason = location.skipReason ?? this.getSkipReasonByPath(file, path);
      const note = isTextFile(file.path) ? this.readNote(realPath) : undefined;
      if (!note) return [{ ...file, skipReason: pathReason ?? { kind: 'unreadable' } }];
      const contentReason = getSkipReasonByContent(note) ?? rejectNote?.(note);
      const isForbidden = pathReason?.kind === 'excluded' || pathReason?.kind === 'needs-approval';
      const skipReason = isForbidden ? pathReason : (contentReason ?? pathReason);
      if (skipReason) return [{ ...file, skipReason, note: contentReason?.kind === 'too-large' ? undefined : note }];

      this.loadedRealPaths.add(realPath);
      const paths = location.isRule ? getRulePaths(note) : undefined;
      const loads = paths || location.isInSubdirectory ? 'on-demand' : 'startup';
      const mentions = resolveMentions({ ...file, note }, this.setup.host.home, isAccessible);
      const scope = paths && { directory: location.directory, paths };
      const loaded: InstructionFile = { ...file, note, loads, scope, mentions };
      const targets = new Set(mentions.flatMap(({ target }) => target ?? []));
      return [loaded, ...[...targets].flatMap((target) => visitFile(target, loaded))];
    };
    return visitFile(location.path);
  }

  /** `linkPath` is the path of `file` before symlinks are resolved. */
  private getSkipReasonByPath(file: InstructionFile, linkPath: string): SkipReason | undefined {
    const exclusion = this.findExclusion(linkPath, file.path);
    if (exclusion) return exclusion;
    if (!isTextFile(file.path)) return { kind: 'not-text' };
    if (getImportChain(file).length > MAX_IMPORT_DEPTH + 1) return { kind: 'too-deep' };
    if (file.location.owner === 'user' || file.location.owner === 'managed') return undefined;
    const followedPaths = file.importedBy ? [linkPath, file.realPath] : file.path === linkPath ? [] : [file.path];
    if (followedPaths.every((path) => isInStartDirectory(this.setup, path))) return undefined;
    this.dependsOnApproval = true;
    const { config, project, host } = this.setup;
    const isApproved = Object.entries(readRegisteredProjects(config))
      .filter(([, state]) => getValueAtPath(state, ['hasClaudeMdExternalIncludesApproved']) === true)
      .some(([path]) => isSamePath(path, project, host.platform));
    return isApproved ? undefined : { kind: 'needs-approval' };
  }
}

function getSkipReasonByContent(note: Note): SkipReason | undefined {
  if (note.file.byteLength > MAX_LOADED_BYTES) return { kind: 'too-large' };
  if (note.file.problem && note.file.problem !== 'not-utf8') return { kind: 'unreadable' };
  return getLoadedContent(note).loadedText ? undefined : { kind: 'empty' };
}

/** Resolves the file's `@` mentions. A path that fails `isAccessible` is assumed to exist if it has an extension. */
function resolveMentions(file: LoadedFile, home: string, isAccessible: (path: string) => boolean): ResolvedMention[] {
  const { note, realPath, location } = file;
  const fileDirectory = dirname(realPath);
  const resolvePath = (path: string, base = fileDirectory): string => resolveImportPath(path, base, home);
  const isFile = (path: string): boolean => isAccessible(path) && tryStat(path)?.isFile() === true;
  const isDirectory = (path: string): boolean => isAccessible(path) && tryStat(path)?.isDirectory() === true;

  const diagnoseMention = ({ start, path }: Mention): Partial<ResolvedMention> => {
    const candidates = listCandidatePaths(note.text, start);
    const intendedPath = candidates.findLast((name) => isFile(resolvePath(name.replaceAll('\\ ', ' '))));
    if (intendedPath || !path) return { intendedPath };
    if (isDirectory(resolvePath(path))) return { existingDirectory: 'self' };
    const projectFile = resolvePath(path, location.directory);
    if (location.owner !== 'user' && isFile(projectFile))
      return { correctedPath: toForwardSlashes(relative(fileDirectory, projectFile)) };
    const parent = isAbsolute(path) ? dirname(path) : resolvePath(path.split('/', 1)[0] ?? '');
    // `@/lib/utils.ts` is a bundler alias, although /lib exists.
    const isTopLevel = dirname(dirname(parent)) === dirname(parent);
    return !isTopLevel && isDirectory(parent) ? { existingDirectory: 'parent' } : {};
  };

  const mentions = findImportMentions(note);
  const paths = new Set(mentions.map(({ path }) => path));
  const targets = new Map([...paths].map((path) => [path, path && resolvePath(path)]));
  const canImport = (target: string): boolean => (isAccessible(target) ? isFile(target) : extname(target) !== '');
  const existingTargets = new Set(targets.values().filter((target) => target && canImport(target)));
  return mentions.map((mention, index) => {
    const target = targets.get(mention.path);
    if (existingTargets.has(target)) return { ...mention, target };
    if (!mention.isInProse || index >= MAX_DIAGNOSED_MENTIONS) return { ...mention, isInProse: false };
    return { ...mention, ...diagnoseMention(mention), missingTarget: target && extname(target) ? target : undefined };
  });
}

/** The result returns the reason if a setting disables all files of `owner`. */
export function createDisabledMatcher({ layers, host }: Setup): (owner: InstructionOwner) => SkipReason | undefined {
  if (isFileLoadingDisabled(layers, host.env))
    return () => ({ kind: 'turned-off', setting: DISABLE_INSTRUCTIONS_VARIABLE });
  const { mode, setting } = resolveAgentsMode(layers);
  return (owner) => {
    const isDisabled = mode === 'managed-only' ? owner !== 'managed' : mode === 'off' && owner === 'agents';
    return isDisabled ? { kind: 'turned-off', setting } : undefined;
  };
}

/** The result tests `paths` against the union of `claudeMdExcludes` from all settings files. */
export function createExclusionMatcher({ layers }: Setup): (...paths: string[]) => SkipReason | undefined {
  const exclusions = layers.flatMap(({ path: settingsPath, values }) =>
    (values.claudeMdExcludes ?? []).map((pattern) => {
      // Loaded on first use: the setting is rare, and this function runs for every command.
      const picomatch = require('picomatch') as typeof import('picomatch');
      const isMatch = tryOrUndefined(() => picomatch([pattern, resolvePatternSymlinks(pattern)], { dot: true }));
      return { isMatch, skipReason: { kind: 'excluded', pattern, settingsPath } as const };
    }),
  );
  return (...paths) =>
    exclusions.find(({ isMatch }) => paths.some((path) => isMatch?.(toForwardSlashes(path))))?.skipReason;
}

/** Resolves symlinks in the literal directory prefix of an absolute `pattern`. */
function resolvePatternSymlinks(pattern: string): string {
  if (!pattern.startsWith('/')) return pattern;
  const directory = dirname(pattern.split(/[*?{[]/, 1)[0] ?? '');
  return toForwardSlashes(join(resolveRealPath(directory), sep, pattern.slice(directory.length)));
}

export function isInStartDirectory({ start, host }: Setup, path: string): boolean {
  return isWithin(path, start, host.platform);
}
