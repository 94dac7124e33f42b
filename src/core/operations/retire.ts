// Archives topics and inline sections in one change, with one skippable step each. A section is extracted first.
//
//   ## Session 2026-03-04       →   .archive/project_session_2026_03_04.md
//   - Moved the importer.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { composeEdits, editEach, type EditResult } from '../change/edit-result';
import { removeSpans } from '../change/index-lines';
import type { Exclusions } from '../change/proposal';
import { resolveAnchor, type Anchor } from '../change/relocate-span';
import { formatShortList } from '../format';
import type { Memory } from '../model/memory';
import { ARCHIVE, getStem } from '../model/paths';
import type { ReviewedMemory } from '../review/reviewed-memory';
import { executeArchive } from './archive';
import { describeDetail, executeExtract, requireDetail } from './extract';
import { allocateTopicPath, createTopic, MAX_DESCRIPTION_LENGTH } from './new-topic';

interface RetireOperation {
  /** The snapshot that `memories` belong to. */
  snapshot: Memory;
  memories: readonly ReviewedMemory[];
}

export function executeRetire(memory: Memory, operation: RetireOperation, exclusions: Exclusions): EditResult {
  const selected = operation.memories.filter(({ id }) => !exclusions.skippedStepIds?.has(id));
  const steps = selected.map(({ id, title, note }) => ({ id, title: t('Archive {0}', title), paths: [note.path] }));
  const edit = editEach(memory, selected, (current, reviewed) => retireMemory(current, operation.snapshot, reviewed));
  // `subject` means that the section was only appended to an existing topic, which the edit's own title reports.
  if (selected.length === 1 && edit.subject) return { ...edit, steps };
  const titles = selected.map(({ title }) => title);
  return { ...edit, steps, subject: undefined, title: t('Archived {0}', formatShortList(titles)) };
}

function retireMemory(memory: Memory, snapshot: Memory, { note, inlineSection }: ReviewedMemory): EditResult {
  if (!inlineSection) return executeArchive(memory, { topics: [note.path] });
  const selection = { memory: snapshot, lines: inlineSection };
  const extraction = executeExtract(memory, { selection, entryPosition: 'top' });
  const { subject } = extraction;
  // An existing topic that received the text must not be archived.
  if (!subject || memory.notes.has(subject)) return extraction;
  return composeEdits(extraction, (extracted) => executeArchive(extracted, { topics: [subject] }));
}

/** Archives the text of a promoted section. Unlike `retire`, it stores no entry and appends to no existing topic. */
export function executeArchiveSection(memory: Memory, { selection }: { selection: Anchor }): EditResult {
  const detail = requireDetail(memory, resolveAnchor(memory, selection));
  const { title, type, body, getHook } = describeDetail(memory, detail);
  const builder = new EditBuilder(memory);
  const path = builder.allocatePath(`${ARCHIVE}/${getStem(allocateTopicPath(builder, title, type))}.md`);
  const description = getHook(MAX_DESCRIPTION_LENGTH);
  createTopic(builder, path, { type, body, description, modified: memory.index.file.mtimeMs });
  removeSpans(builder, detail.spans);
  return builder.finish(t('Archived {0}', title), { allowsBrokenLinks: true });
}
