// The rules for a file's syntax: `bad-frontmatter`, `conflict-marker`, `unclosed-fence` and `unreadable`.
import { t } from '@vscode/l10n';
import { isUnclosedFence } from '../../markdown/blocks';
import { MEMORY_TYPES, parseFields } from '../../markdown/frontmatter';
import { guessType } from '../../model/guess-type';
import type { Memory } from '../../model/memory';
import { describeReadProblem, findConflictOffsets, type Note } from '../../model/note';
import { getNoteTitle } from '../../model/summary';
import { findUnquotedFields, isFixedByQuoting } from '../../operations/edit-frontmatter';
import { createFix, createLineFinding, createNoteRule, getLineLocation, type Finding, type Fix } from '../finding';

export const checkFrontmatter = createNoteRule((note) =>
  note.role === 'index' || note.file.problem ? [] : [...checkStructure(note), ...checkValues(note), ...checkType(note)],
);

function checkStructure(note: Note): Finding[] {
  const { frontmatterBlock, frontmatter, text } = note;
  if (!frontmatterBlock && /^---[ \t]*\r?\n[\w-]+:/.test(text))
    return reportOnFirstLine(note, t('The frontmatter has no closing “---”, so its fields are not read.'));
  if (!frontmatterBlock || frontmatter.description || frontmatter.name) return [];
  const fields = parseFields(text, frontmatterBlock);
  const isBlank = fields.some(({ key, value }) => key === 'name' && /^(""|'')?$/.test(value));
  return isBlank
    ? reportOnFirstLine(note, t('The frontmatter is blank: it has an empty name and no description.'))
    : [];
}

function checkValues(note: Note): Finding[] {
  const fields = findUnquotedFields(note);
  if (fields.length === 0 && !note.frontmatter.isValid)
    return reportOnFirstLine(note, t('The frontmatter is not valid YAML, or is too long to read.'));
  const fixes = (): Fix[] =>
    isFixedByQuoting(note) ? [createFix(t('Quote the value'), { op: 'quote', topic: note.path })] : [];
  return fields.map((field) => {
    const message =
      /(^|\s)#/.test(field.value) && !/: /.test(field.value.split(' #')[0] ?? '')
        ? t('Claude Code cuts this {0} at “ #”, which starts a comment in YAML.', field.key)
        : t('This {0} is not valid YAML without quotes.', field.key);
    return { severity: 'information', note, span: field, message, fixes };
  });
}

/** A topic without a type works like any other, so only an unknown type is reported. */
function checkType(note: Note): Finding[] {
  const { type } = note.frontmatter;
  if (note.type || !type) return [];
  const field =
    note.frontmatterBlock && parseFields(note.text, note.frontmatterBlock).find(({ key }) => key === 'type');
  const location = field ? { note, span: field } : getLineLocation(note, 0);
  const message = t('“{0}” is not one of Claude Code’s types: user, feedback, project, reference.', type);
  return [{ severity: 'hint', ...location, message, fixes: () => getTypeFixes(note) }];
}

function getTypeFixes(note: Note): Fix[] {
  const likelyType = guessType(`${note.path.replaceAll('_', ' ')} ${getNoteTitle(note)}`, note.body);
  return [...new Set([likelyType, ...MEMORY_TYPES])].map((type) =>
    createFix(t('Set the type to {0}', type), { op: 'type', topics: [note.path], type }),
  );
}

function reportOnFirstLine(note: Note, message: string): Finding[] {
  return [createLineFinding('information', note, 0, message)];
}

export function checkConflictMarkers(memory: Memory): Finding[] {
  const copies = [...memory.notes.values()].filter((note) => note.role === 'conflict-copy');
  const message = t(
    'This is a sync-conflict copy, which Claude does not read. Move what matters to the original, then delete it.',
  );
  return [...checkGitConflicts(memory), ...copies.map((note) => createLineFinding('error', note, 0, message))];
}

const checkGitConflicts = createNoteRule((note) =>
  findConflictOffsets(note).map((offset) => {
    const message = t('Unresolved git conflict: Claude reads both sides as fact.');
    return createLineFinding('error', note, note.lines.getLineIndex(offset), message);
  }),
);

export function checkUnclosedFences({ index }: Memory): Finding[] {
  const message = t('This code block is never closed, so all that follows looks like code.');
  const unclosed = index.blocks.filter((block) => isUnclosedFence(index.lines, block));
  return unclosed.map(({ start }) => createLineFinding('information', index, start, message));
}

export const checkUnreadable = createNoteRule((note) => {
  const { path, text, file } = note;
  if (file.problem) return [createLineFinding('error', note, 0, describeReadProblem(path, file.problem))];
  const firstLineFeed = text.indexOf('\n');
  if ((firstLineFeed >= 0 && firstLineFeed < text.length - 1) || !text.trim().includes('\r')) return [];
  const message = t('{0} ends its lines with CR alone, so Claude Code takes it for one line. Save it with LF.', path);
  return [{ severity: 'warning', note, span: { start: 0, end: text.indexOf('\r') }, message }];
});
