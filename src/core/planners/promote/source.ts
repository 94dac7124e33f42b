import { t } from '@vscode/l10n';
import { assertWritable, EditBuilder } from '../../change/edit-builder';
import { relocateLines, requireNote } from '../../change/relocate-span';
import { UserError } from '../../errors';
import type { Memory } from '../../model/memory';
import type { Note } from '../../model/note';
import { getTopicTitle, type TopicOrSection } from '../../model/outline/items';
import { findTopicListings } from '../../model/outline/listings';
import { isPinned } from '../../model/outline/pins';
import { normalizeName, getStem } from '../../model/paths';
import { getNoteHook } from '../../model/summary';
import type { Operation } from '../../operations';
import { describeDetail, selectDetail } from '../../operations/extract';
import { allocateTopicPath } from '../../operations/new-topic';
import type { Span } from '../../text/lines';
import { hasWords } from '../../text/strip-markdown';

/** A topic or an inline section to promote. */
export interface PromoteSource {
  title: string;
  /** The stem of a new file. */
  name: string;
  description: string;
  /** The text that moves verbatim. */
  body: string;
  note: Note;
  /** The lines of `note` that contain `body`. */
  spans: readonly Span[];
  archiveOperation: Operation;
}

const MAX_DESCRIPTION_LENGTH = { topic: 1000, section: 150 };

/** Resolves a selection, which may come from an older snapshot, in `memory`. */
export function resolvePromoteSource(memory: Memory, { note, lines }: TopicOrSection): PromoteSource {
  if (lines) return resolveSection(memory, relocateLines(note, lines, memory.index));
  return resolveTopic(memory, requireNote(memory, note.path));
}

function resolveTopic(memory: Memory, note: Note): PromoteSource {
  if (note.role !== 'topic') {
    const message = t('Only a topic or an inline section can be promoted. Restore an archived memory first.');
    throw new UserError('not-applicable', message);
  }
  assertWritable(note);
  if (findTopicListings(memory, note.path).some((entry) => entry.note === memory.index && isPinned(memory, entry)))
    throw new UserError(
      'pinned',
      t('{0} is pinned, and promoting it would remove its entry from the index. Unpin it first.', note.path),
    );
  const body = hasWords(note.body) ? note.body : (note.frontmatter.description ?? '');
  if (!hasWords(body)) throw new UserError('not-applicable', t('{0} has no text to promote.', note.path));
  return {
    title: getTopicTitle(memory, note),
    name: normalizeName(getStem(note.path)),
    description: getNoteHook(note, MAX_DESCRIPTION_LENGTH.topic),
    body,
    note,
    spans: [{ start: note.bodyLine, end: note.lines.count }],
    archiveOperation: { op: 'archive', topics: [note.path] },
  };
}

function resolveSection(memory: Memory, lines: Span): PromoteSource {
  const detail = selectDetail(memory, lines);
  if (!detail)
    throw new UserError('not-applicable', t('Select a topic, or an index section that contains inline detail.'));
  const { title, body, getHook } = describeDetail(memory, detail);
  return {
    title,
    name: normalizeName(getStem(allocateTopicPath(new EditBuilder(memory), title))),
    description: `${title}: ${getHook(MAX_DESCRIPTION_LENGTH.section)}`,
    body,
    note: memory.index,
    spans: detail.spans,
    archiveOperation: { op: 'archive-section', selection: { memory, lines } },
  };
}
