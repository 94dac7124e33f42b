import type { SettingsLayer } from '../claude/settings';
import type { Note } from '../model/note';
import { isMarkdown } from '../model/paths';
import type { Mention } from './mentions';
import { isInScope, type Scope } from './scope';

export type LoadTiming = 'startup' | 'on-demand' | 'never';

export type SkipReason =
  | { kind: 'excluded'; pattern: string; settingsPath: string }
  | { kind: 'hidden' | 'duplicate'; by: string }
  | { kind: 'turned-off'; setting: string }
  | { kind: 'too-large' | 'too-deep' | 'not-text' | 'unreadable' | 'empty' }
  | { kind: 'needs-approval' | 'restricted' | 'main-checkout' };

export type InstructionOwner = 'managed' | 'user' | 'project' | 'local' | 'agents';

/** A path that Claude Code searches for instructions, as opposed to one that is imported. */
export interface InstructionLocation {
  path: string;
  owner: InstructionOwner;
  isRule?: boolean;
  /** The directory that the file applies to. A rule's `paths` are relative to it. */
  directory: string;
  /** `directory` is below the start directory, so the file loads on demand. */
  isInSubdirectory?: boolean;
  skipReason?: SkipReason;
}

export interface InstructionFile {
  /** The absolute path as Claude Code reports it. */
  path: string;
  realPath: string;
  /** For an imported file, the location of the root of its import chain. */
  location: InstructionLocation;
  importedBy?: InstructionFile;
  loads: LoadTiming;
  skipReason?: SkipReason;
  /** Set for a rule with `paths`. */
  scope?: Scope;
  /** Undefined if the file was not read. */
  note?: Note;
  /** Empty if the file never loads. */
  mentions: ResolvedMention[];
}

/** An instruction file to compare memories with. `note.path` is for display; `file` is the absolute path. */
export interface InstructionDocument {
  note: Note;
  file: string;
}

/** A mention looked up on disk. The members after `target` are set only if `target` is undefined. */
export interface ResolvedMention extends Mention {
  /** The imported file, which may still be skipped. */
  target?: string;
  /** The nonexistent file that the mention would import. */
  missingTarget?: string;
  /** A prefix of the text after the `@` that names an existing file. */
  intendedPath?: string;
  /** The equivalent of a `path` that resolves from the project directory but not from the importing file. */
  correctedPath?: string;
  /** Whether `path` itself is a directory, or its parent is. */
  existingDirectory?: 'self' | 'parent';
}

/** A snapshot of the settings and instruction files that Claude Code starts with. */
export interface Startup {
  /** The real path of the start directory. */
  start: string;
  home: string;
  platform: NodeJS.Platform;
  layers: readonly SettingsLayer[];
  files: readonly InstructionFile[];
  /** The real path of the memory index, if it loads. */
  indexPath?: string;
  /** The scopes of `files` that match no file in the project. */
  unmatchedScopes: ReadonlySet<Scope>;
}

export type LoadedFile = InstructionFile & { note: Note };

/** Excludes imported data or code, and the index, which the memory rules check. */
export function getLoadedMarkdownFiles({ files, indexPath }: Startup): LoadedFile[] {
  const loadedFiles = files.filter((file): file is LoadedFile => file.loads !== 'never' && file.note !== undefined);
  return loadedFiles.filter(({ path, realPath }) => isMarkdown(path) && realPath !== indexPath);
}

/** Returns `file` and its transitive importers, outermost first. */
export function getImportChain(file: InstructionFile): InstructionFile[] {
  return file.importedBy ? [...getImportChain(file.importedBy), file] : [file];
}

/** Whether the file loads on demand when Claude reads `realPath`. */
export function appliesToPath({ loads, scope, location }: InstructionFile, realPath: string): boolean {
  return loads === 'on-demand' && isInScope(scope ?? { directory: location.directory, paths: ['*'] }, realPath);
}

/** Whether `file` is a CLAUDE.md or CLAUDE.local.md of the project that loads. Such a file hides AGENTS.md. */
export function isProjectClaudeFile(file: InstructionFile): boolean {
  return isLoadedProjectFile(file) && !file.importedBy && !file.location.isRule;
}

export function isLoadedProjectFile({ loads, location }: InstructionFile): boolean {
  return loads !== 'never' && (location.owner === 'project' || location.owner === 'local');
}
