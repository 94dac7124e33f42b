import { basename, dirname, join, relative } from 'node:path';
import { t } from '@vscode/l10n';
import { isWithin } from '../../claude/paths';
import { UserError } from '../../errors';
import { resolveAgentsMode } from '../../instructions/agents-mode';
import { isProjectClaudeFile, type SkipReason, type Startup, type InstructionFile } from '../../instructions/model';
import { formatPathsField } from '../../instructions/scope';
import { formatYamlScalar } from '../../markdown/yaml';
import type { Note } from '../../model/note';
import { toForwardSlashes } from '../../model/paths';
import { isPortableName } from '../../operations/new-topic';
import { detectLineEnd, convertLineEnds } from '../../text/lines';
import type { PromoteSource } from './source';

export type DestinationKind = 'project' | 'local' | 'user' | 'agents' | 'rule' | 'skill' | 'doc';

export interface Destination {
  kind: DestinationKind;
  /** The name of a new rule, skill or page, without `.md`. Defaults to `getDefaultName`. */
  name?: string;
  /** For a rule, the patterns of the files that it applies to. */
  paths?: string[];
}

/** The project that memories are promoted into. `start` is the root of its checkout. */
export interface PromoteProject extends Pick<Startup, 'start' | 'home' | 'platform'> {
  /** By kind, the file to append to or the directory of the new file. */
  basePaths: Record<DestinationKind, string>;
}

export interface PromoteContext extends PromoteProject, Startup {
  trusted: boolean;
  destination: Destination;
  /** Writing a credential to a shared file is a warning instead of an error. */
  allowsSecret?: boolean;
  getFileInfo: (path: string) => FileInfo;
  /** False if the destination has `paths` and they match no file in the project. */
  hasMatchingFile: boolean;
  codexHome: string;
}

export interface FileInfo {
  /** Undefined if the file does not exist. */
  note?: Note;
  realPath: string;
  /** The file is in a git checkout and not ignored there. */
  isCommittable: boolean;
  /** Set if Claude Code would skip an instruction file at this path regardless of its content. */
  skipReason?: SkipReason;
}

/** Kinds that do not create a file append to an instruction file. */
export function createsNewFile(kind: DestinationKind): boolean {
  return kind === 'rule' || kind === 'skill' || kind === 'doc';
}

export function isInstructionKind(kind: DestinationKind): boolean {
  return kind !== 'skill' && kind !== 'doc';
}

export function getDefaultName(kind: DestinationKind, { name }: PromoteSource): string {
  return kind === 'skill' ? name.toLowerCase().replaceAll('_', '-') : name;
}

/** Returns an error message if `name` is invalid for a new rule, skill or page. */
export function validateDestinationName(kind: DestinationKind, name: string): string | undefined {
  if (kind === 'skill') {
    const isValid = /^[a-z\d]+(-[a-z\d]+)*$/.test(name) && name.length <= 64 && isPortableName(`${name}.md`);
    return isValid ? undefined : t('Use up to 64 lower-case letters, digits and hyphens, such as release-steps.');
  }
  return isPortableName(`${name}.md`) ? undefined : t('This cannot be the name of a file on every system.');
}

export function resolveDestinationFile({ basePaths }: PromoteProject, kind: DestinationKind, name: string): string {
  if (!createsNewFile(kind)) return basePaths[kind];
  return join(basePaths[kind], kind === 'skill' ? `${name}/SKILL.md` : `${name}.md`);
}

/** Returns `path` relative to the project root or the home directory, if it is inside either. */
export function formatDisplayPath({ start, home, platform }: PromoteProject, path: string): string {
  if (start !== home && isWithin(path, start, platform)) return toForwardSlashes(relative(start, path));
  return isWithin(path, home, platform) ? `~/${toForwardSlashes(relative(home, path))}` : path;
}

/** Returns `text`, the content of `path`, with `source` appended under a heading and in the line ends of `text`. */
export function appendSource(text: string, path: string, destination: Destination, source: PromoteSource): string {
  const { kind, paths = [] } = destination;
  const body = source.body.replace(/^\s*\n/, '').trimEnd();
  const heading = /^#{1,6} /.test(body) ? '' : `${createsNewFile(kind) ? '#' : '##'} ${source.title}\n\n`;
  // Claude Code ends the frontmatter at any `---`, even inside a value.
  const description = formatYamlScalar(source.description.replace(/-{3,}/g, '--'));
  const skillFields = [`name: ${formatYamlScalar(basename(dirname(path)))}`, `description: ${description}`];
  const fields = kind === 'skill' ? skillFields : formatPathsField(paths);
  const frontmatter = fields.length > 0 ? `---\n${fields.join('\n')}\n---\n\n` : '';
  const separator = !text || /\n\r?\n$/.test(text.slice(-4)) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return text + convertLineEnds(`${separator}${frontmatter}${heading}${body}\n`, detectLineEnd(text || source.body));
}

type RequiredImport = { importer: string; imported: string };

/** Returns the imports that keep each AGENTS.md loading, which a CLAUDE.md or CLAUDE.local.md would otherwise hide. */
export function findRequiredImports(context: PromoteContext, kind: DestinationKind): RequiredImport[] {
  const { basePaths, files, getFileInfo } = context;
  const path = basePaths[kind];
  if (kind === 'agents') {
    // An existing private file is preferable to a new shared one.
    const importer = [basePaths.project, basePaths.local].find((candidate) => getFileInfo(candidate).note);
    return wouldLoadAgentsFile(context, path) ? [] : [{ importer: importer ?? basePaths.project, imported: path }];
  }
  if (!wouldHideAgentsFile(context, kind)) return [];
  const agentsFiles = files.filter((file) => isSharedAgentsFile(files, file));
  return agentsFiles.flatMap(({ path: imported, location, loads }) => {
    // A subdirectory's AGENTS.md is imported from that subdirectory, so that it still loads on demand.
    const name = basename(path);
    const importer = location.isInSubdirectory ? join(location.directory, name) : path;
    if (isWithin(imported, context.start, context.platform)) return { importer, imported };
    if (loads === 'never') return [];
    throw new UserError(
      'not-applicable',
      t('A new {0} would stop Claude from reading {1}. Promote to a rule or to AGENTS.md instead.', name, imported),
    );
  });
}

/** Whether the file of `kind` would be the first to hide AGENTS.md, for the user or for their team. */
export function wouldHideAgentsFile({ files, layers, start }: Startup, kind: DestinationKind): boolean {
  if (kind === 'project') return !hasSharedClaudeFile(files, start);
  return kind === 'local' && resolveAgentsMode(layers).mode === 'fallback' && !files.some(hidesAgentsFile);
}

/** Whether the file is an AGENTS.md that loads for a user without private instruction files. */
function isSharedAgentsFile(files: Startup['files'], { path, location, skipReason }: InstructionFile): boolean {
  const isAgentsFile = ['AGENTS.md', '.claude/AGENTS.md'].some((name) => path === join(location.directory, name));
  if (!isAgentsFile || (skipReason && skipReason.kind !== 'hidden')) return false;
  return !hasSharedClaudeFile(files, location.directory);
}

function wouldLoadAgentsFile({ files, layers, getFileInfo }: PromoteContext, path: string): boolean {
  const { mode } = resolveAgentsMode(layers);
  if (mode === 'both' || (mode === 'fallback' && !files.some(hidesAgentsFile))) return true;
  return files.some(({ location, loads, skipReason, realPath, mentions }) => {
    if (location.owner === 'agents' || (loads !== 'startup' && skipReason?.kind !== 'empty')) return false;
    const importsPath = mentions.some(({ target, missingTarget }) => (target ?? missingTarget) === path);
    return importsPath || realPath === getFileInfo(path).realPath;
  });
}

function hasSharedClaudeFile(files: readonly InstructionFile[], directory: string): boolean {
  const claudeFiles = files.filter(isProjectClaudeFile);
  return claudeFiles.some(({ location }) => location.owner === 'project' && location.directory === directory);
}

function hidesAgentsFile(file: InstructionFile): boolean {
  return isProjectClaudeFile(file) && file.loads === 'startup';
}
