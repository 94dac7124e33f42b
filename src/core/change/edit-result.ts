import type { Memory } from '../model/memory';
import type { FileChange } from './change';
import { EditBuilder } from './edit-builder';

/** The unverified result of an operation. */
export interface EditResult {
  /** Describes the edit in the history and in notifications. */
  title: string;
  after: Memory;
  /** Parts that the user can skip individually. Undefined if the edit is indivisible. */
  steps?: ProposalStep[];
  /** Changes to files outside the memory directory, such as instruction files and settings. */
  externalChanges?: FileChange[];
  /** Path of the topic to open afterwards. */
  subject?: string;
  /** `subject` is a new topic whose type was inferred. */
  isTypeGuessed?: boolean;
  /** Lines that are intentionally rewritten or removed. Every other line must survive verbatim. */
  rewrittenLines?: ReadonlySet<string>;
  /** Maps the new path of each moved note to its old path. */
  renamed?: ReadonlyMap<string, string>;
  /** The user asked to remove a memory, so orphans and dead links are allowed. */
  allowsBrokenLinks?: boolean;
}

/** A part of a proposal that the user can skip. */
export interface ProposalStep {
  /** Stable when the proposal is recomputed. */
  id: string;
  title: string;
  /** Claude's reason for proposing the step. */
  reason?: string;
  /** The files that the step writes, other than the index. */
  paths: string[];
  /** The entries that the step removes from the index. `path` is the entry's topic. */
  entries?: { path: string; title: string }[];
}

/** Runs `edit` on the result of `first` and combines both results. The title is that of `edit`. */
export function composeEdits(first: EditResult, edit: (memory: Memory) => EditResult): EditResult {
  const second = edit(first.after);
  const renamed = new Map(first.renamed);
  for (const [path, oldPath] of second.renamed ?? []) renamed.set(path, first.renamed?.get(oldPath) ?? oldPath);
  return {
    ...second,
    steps: first.steps?.concat(second.steps ?? []) ?? second.steps,
    renamed,
    externalChanges: [...(first.externalChanges ?? []), ...(second.externalChanges ?? [])],
    rewrittenLines: new Set([...(first.rewrittenLines ?? []), ...(second.rewrittenLines ?? [])]),
    allowsBrokenLinks: first.allowsBrokenLinks ?? second.allowsBrokenLinks,
  };
}

/** Like `composeEdits`, for a follow-up that only collects edits in a builder. */
export function extendEdit(first: EditResult, collect: (builder: EditBuilder) => void): EditResult {
  const builder = new EditBuilder(first.after);
  collect(builder);
  return composeEdits(first, () => builder.finish(''));
}

/** Runs `edit` for each of `items`, each time on the previous result. */
export function editEach<Item>(
  memory: Memory,
  items: readonly Item[],
  edit: (memory: Memory, item: Item) => EditResult,
): EditResult {
  const initial: EditResult = { title: '', after: memory };
  return items.reduce((result, item) => composeEdits(result, (after) => edit(after, item)), initial);
}

export function diffSnapshots(before: Memory, after: Memory, renamed?: ReadonlyMap<string, string>): FileChange[] {
  return [...new Set([...after.notes.keys(), ...before.notes.keys()])].flatMap((path) => {
    const oldFile = before.notes.get(path)?.file;
    const newFile = after.notes.get(path)?.file;
    if (oldFile?.source === newFile?.source) return [];
    const movedFrom = renamed?.get(path);
    const time = oldFile || newFile?.mtimeMs === after.context.now ? undefined : newFile?.mtimeMs;
    return { path, before: oldFile?.source ?? null, after: newFile?.source ?? null, movedFrom, time };
  });
}
