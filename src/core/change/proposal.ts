import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { runTaskSync, type Task } from '../task';
import { toLineSpan } from '../text/lines';
import { sortForSafeWrite, type Change } from './change';
import { EditBuilder, getUnwritableReason } from './edit-builder';
import { diffSnapshots, type EditResult } from './edit-result';
import { computeLinkRepairs } from './link-repairs';
import { verifyChangeIncrementally } from './verify';

/** A verified change that has not been written. Every planner returns one, and every front end renders one. */
export interface Proposal extends Pick<EditResult, 'steps' | 'subject' | 'isTypeGuessed'> {
  change: Change;
  before: Memory;
  after: Memory;
  /** Sentences to display with the change. */
  messages: string[];
  /** Sentences that the user must confirm before the change is written. */
  warnings: string[];
}

/** What the user excluded from an earlier version of a proposal. */
export interface Exclusions {
  skippedStepIds?: ReadonlySet<string>;
  /** Topics whose entries must stay in the index. */
  keptPaths?: ReadonlySet<string>;
}

/** Verifies `edit` against `before`. Throws `VerificationError` if it would lose text or break a link. */
export function createProposal(before: Memory, edit: EditResult, details?: Partial<Proposal>): Proposal {
  return { ...runTaskSync(verifyEdit(before, edit)), ...details };
}

/** The incremental form of `createProposal`. First repairs the links in and to the text that `edit` moves. */
export function* verifyEdit(before: Memory, edit: EditResult): Task<Proposal> {
  const { title, steps, subject, isTypeGuessed, renamed, allowsBrokenLinks, externalChanges = [] } = edit;
  const newPaths = new Map([...(renamed ?? [])].map(([path, oldPath]) => [oldPath, path]));
  const builder = new EditBuilder(edit.after);
  const repairedNotes = new Map<string, Note>();
  for (const { note, lines, definitions } of yield* computeLinkRepairs(before, edit.after, newPaths)) {
    if (getUnwritableReason(note)) continue;
    for (const [line, text] of lines) builder.reword(note, note.lines.toOffsetSpan(toLineSpan(line)), text);
    if (definitions.length > 0) builder.append(note, definitions.join('\n'));
    repairedNotes.set(note.path, builder.getEditedNote(note));
    yield;
  }
  const after = edit.after.withNotes(repairedNotes);
  const fileChanges = sortForSafeWrite([...externalChanges, ...diffSnapshots(before, after, renamed)]);
  const change = yield* verifyChangeIncrementally({
    title,
    steps: fileChanges,
    rewrittenLines: builder.rewrittenLines.union(edit.rewrittenLines ?? new Set<string>()),
    memory: { sources: [{ memory: before, newPaths }], after, allowsBrokenLinks },
  });
  return { change, before, after, steps, subject, isTypeGuessed, messages: [], warnings: [] };
}
