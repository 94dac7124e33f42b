// The operations that replace or delete text without keeping it elsewhere.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult, ProposalStep } from '../change/edit-result';
import type { Exclusions } from '../change/proposal';
import { createStaleError, resolveAnchor, resolveEntryAnchor, type Anchor } from '../change/relocate-span';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getEntryTitle, type Entry } from '../model/outline/entry';
import { findDuplicateEntries } from '../model/outline/items';
import { isAbsolutePath } from '../model/paths';
import { REDACTED } from '../secrets/detect';
import { findSecretOccurrences } from '../secrets/occurrences';
import type { Span } from '../text/lines';
import type { Batch, StagedResult } from './batch';

export type TextEdit =
  /** Replaces the text between two offsets. An empty `span` inserts. */
  | { note: Note; span: Span; text: string }
  /** Removes whole lines. Verification fails unless another edit writes them elsewhere. */
  | { note: Note; movedLines: Span }
  /** Creates a file. */
  | { path: string; text: string };

interface EditTextOperation {
  /** The title of the history record. */
  title: string;
  edits: readonly TextEdit[];
}

/** Can also edit files outside the memory directory, which have absolute paths. */
export function stageEditText({ memory, builder }: Batch, { title, edits }: EditTextOperation): StagedResult {
  for (const edit of edits) {
    if ('path' in edit) builder.create(edit.path, edit.text);
    else if ('span' in edit) builder.reword(requireUnchanged(memory, edit.note), edit.span, edit.text);
    else builder.replaceLines(requireUnchanged(memory, edit.note), edit.movedLines, []);
  }
  return { title };
}

/** The writer makes this comparison for a file outside the directory. */
function requireUnchanged(memory: Memory, note: Note): Note {
  const currentNote = isAbsolutePath(note.path) ? note : memory.notes.get(note.path);
  if (currentNote?.text !== note.text) throw createStaleError(note.path);
  return currentNote;
}

interface RemoveEntriesOperation {
  entries: Anchor<Entry>[];
  /** Throws unless each entry still duplicates another. */
  areDuplicates?: boolean;
}

export function stageRemoveEntries(batch: Batch, operation: RemoveEntriesOperation): StagedResult {
  const { memory } = batch;
  const entries = operation.entries.map((anchor) => resolveEntryAnchor(memory, anchor));
  if (operation.areDuplicates && !new Set(entries).isSubsetOf(findDuplicateEntries(memory)))
    throw createStaleError(memory.index.path);
  for (const entry of entries) discardLines(batch, entry);
  const titles = entries.map((entry) => getEntryTitle(memory, entry)).join(', ');
  return {
    title: operation.areDuplicates
      ? t('Removed the duplicate of “{0}”', titles)
      : t('Removed “{0}” from the index', titles),
  };
}

/** Removes a first line of `---`, which makes Claude Code drop the text after it as frontmatter. */
export function stageRemoveOpeningRule(batch: Batch, { rule }: { rule: Anchor }): StagedResult {
  discardLines(batch, resolveAnchor(batch.memory, rule));
  return { title: t('Removed the opening --- of the index') };
}

function discardLines(batch: Batch, span: Span): void {
  batch.builder.allowRemoval(batch.memory.index, span);
  batch.removeLines(span);
}

/** Replaces each of `values` with REDACTED in every file, with one skippable step per occurrence. */
export function executeRemoveSecrets(
  memory: Memory,
  { values }: { values: readonly string[] },
  { skippedStepIds }: Exclusions,
): EditResult {
  const builder = new EditBuilder(memory);
  const steps: ProposalStep[] = [];
  for (const note of memory.notes.values()) {
    for (const span of findSecretOccurrences(note.text, new Set(values))) {
      const id = `${note.path}:${span.start}`;
      if (skippedStepIds?.has(id)) continue;
      builder.reword(note, span, REDACTED);
      steps.push({ id, title: `${note.path}:${note.lines.getLineIndex(span.start) + 1}`, paths: [note.path] });
    }
  }
  if (steps.length === 0 && !skippedStepIds?.size)
    throw new UserError('not-found', t('The secret no longer occurs in {0}.', memory.context.directory));
  const paths = new Set(steps.flatMap((step) => step.paths));
  return { ...builder.finish(t('Removed a secret from {0}', [...paths].join(', '))), steps };
}
