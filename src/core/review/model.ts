// The input of a review, and the suggestions that it produces.
import type { Usage } from '../claude/transcripts/usage';
import type { InstructionDocument } from '../instructions/model';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import type { ClaudeFinding } from './claude-findings';
import type { PendingMerge, ProjectMention, StatedValue } from './references';
import type { ReviewedMemory } from './reviewed-memory';

export interface ReviewInput extends ProjectContext {
  memory: Memory;
  memories: ReviewedMemory[];
  /** Undefined if git is unavailable or has not been queried. */
  git?: GitEvidence;
  /** Undefined until the transcripts have been read. */
  usage?: Usage;
  claudeFindings?: readonly ClaudeFinding[];
}

export interface ProjectContext {
  documents: InstructionDocument[];
  /** Undefined if the project is unknown or too large to list. */
  projectFiles?: ProjectFiles;
  /** The git work tree that contains the memory directory. */
  workTree?: string;
}

export interface ProjectFiles {
  /** File and directory paths relative to the project root, grouped by basename. */
  pathsByBasename: ReadonlyMap<string, string[]>;
  /** True if `path` is generated, installed or private, so that its absence is no evidence. */
  isIgnored: (path: string) => boolean;
}

/** Each lookup returns the commit that invalidated its argument, or undefined. */
export interface GitEvidence {
  findRemoval: (mention: ProjectMention) => Removal | undefined;
  findMerge: (pendingMerge: PendingMerge) => Commit | undefined;
  findValueChange: (statedValue: StatedValue) => ValueChange | undefined;
}

export interface Commit {
  hash: string;
  time: number;
}

export interface Removal extends Commit {
  renamedTo?: string;
}

export interface ValueChange extends Commit {
  changedTo: string;
}

/** In descending priority. Only Claude reports `unsupported`, `misplaced` and `vague`. */
export const SUGGESTION_KINDS = [
  'secret',
  'suspicious',
  'unreadable',
  'contradiction',
  'unsupported',
  'expired',
  'finished',
  'duplicate',
  'misplaced',
  'vague',
  'unused',
] as const;
export type SuggestionKind = (typeof SUGGESTION_KINDS)[number];

/** An excerpt of a file, with secrets masked. */
export interface Quote {
  note: Note;
  line: number;
  text: string;
  /** The substring of `text` that is the evidence. */
  highlight?: string;
}

export interface Suggestion {
  kind: SuggestionKind;
  /** May contain line breaks. */
  message: string;
  /** The first quote is the suggestion's location. */
  quotes: [Quote, ...Quote[]];
  /** The subject, followed by related memories. Empty if the location is outside any memory. */
  memories: ReviewedMemory[];
  /** Defined if git history is the evidence. */
  outdatedReferences?: OutdatedReference[];
}

/** A path, identifier, value or pull request in a memory, and the commit that invalidated it. */
export interface OutdatedReference extends Removal {
  note: Note;
  line: number;
  name: string;
  /** `split` means that a file became a directory. Like `renamed`, it sets `renamedTo`. */
  change: 'renamed' | 'split' | 'removed' | 'merged' | 'changed';
  changedTo?: string;
}

/** Yields suggestions, and `undefined` wherever the caller may pause the search. */
export type SuggestionStream = Generator<Suggestion | undefined, void>;
