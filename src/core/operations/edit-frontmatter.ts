// Edits frontmatter by splicing its text: a round trip through YAML would change most real files.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult } from '../change/edit-result';
import { requireNote } from '../change/relocate-span';
import { UserError } from '../errors';
import { parseFields, type Field, type MemoryType } from '../markdown/frontmatter';
import { parseSimpleValue } from '../markdown/simple-yaml';
import { formatYamlScalar, parseYaml } from '../markdown/yaml';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getStem, normalizeName } from '../model/paths';
import { getNoteHook } from '../model/summary';
import { detectLineEnd } from '../text/lines';
import type { Batch, StagedResult } from './batch';
import { MAX_DESCRIPTION_LENGTH } from './new-topic';

/** The `type` of a one-line YAML mapping, or the position at which to insert one. */
const INLINE_TYPE = /\btype: *[\w-]+,? *|(?<=^\{ *)(?![^]*\btype:)/;

export function executeSetType(memory: Memory, { topics, type }: { topics: string[]; type: MemoryType }): EditResult {
  const builder = new EditBuilder(memory);
  for (const path of topics) setType(builder, requireNote(memory, path), type);
  const result = builder.finish(t('Set the type of {0} to {1}', topics.join(', '), type));
  const failedPath = topics.find((path) => result.after.notes.get(path)?.type !== type);
  if (!failedPath) return result;
  const message = t('The frontmatter of {0} is too unusual to edit safely. Please edit it by hand.', failedPath);
  throw new UserError('not-applicable', message);
}

/** Quotes the frontmatter values that `findUnquotedFields` returns. */
export function stageQuote({ memory, builder }: Batch, { topic }: { topic: string }): StagedResult {
  const note = requireNote(memory, topic);
  for (const field of findUnquotedFields(note)) builder.reword(note, field, quoteValue(field));
  return { title: t('Quoted the frontmatter of {0}', topic) };
}

/** Returns the fields whose value YAML rejects or truncates at ` #`. */
export function findUnquotedFields({ text, frontmatterBlock: block, frontmatter }: Note): Field[] {
  if (!block || (frontmatter.isValid && !text.slice(block.start, block.end).includes(' #'))) return [];
  return parseFields(text, block).filter(({ key, value }) => {
    const simpleValue = parseSimpleValue(value);
    if (!value || simpleValue === value || /^[|>][-+\d]*$/.test(value)) return false;
    if (!frontmatter.isValid && (simpleValue === undefined ? !parseYaml(`key: ${value}`) : simpleValue === null))
      return true;
    // In other fields, such as a type or a date, ` #` starts an intended comment.
    return (key === 'description' || key === 'name') && /^(?!["'])(.*\s)?#/.test(value);
  });
}

export function isFixedByQuoting(note: Note): boolean {
  const fields = findUnquotedFields(note);
  let { text } = note;
  for (const field of fields.toReversed())
    text = text.slice(0, field.start) + quoteValue(field) + text.slice(field.end);
  return fields.length > 0 && note.withText(text).frontmatter.isValid;
}

function quoteValue({ value }: Field): string {
  // Single quotes leave backslashes and double quotes unescaped.
  return /["\\]/.test(value) && !value.includes("'") ? `'${value}'` : JSON.stringify(value);
}

function setType(builder: EditBuilder, note: Note, type: MemoryType): void {
  const block = note.frontmatterBlock;
  const metadataLines = ['metadata:', `  type: ${type}`];
  const lineEnd = detectLineEnd(note.text);
  const insertLines = (offset: number, lines: string[]): void =>
    builder.reword(note, { start: offset, end: offset }, lines.map((line) => line + lineEnd).join(''));
  if (!block) {
    const name = formatYamlScalar(normalizeName(getStem(note.path)));
    const description = formatYamlScalar(getNoteHook(note, MAX_DESCRIPTION_LENGTH));
    return insertLines(0, ['---', `name: ${name}`, `description: ${description}`, ...metadataLines, '---', '']);
  }
  const fields = parseFields(note.text, block);
  const typeFields = fields.filter(({ key }) => key === 'type');
  for (const field of typeFields) builder.reword(note, field, note.text[field.start - 1] === ':' ? ` ${type}` : type);
  if (typeFields.length > 0) return;

  const metadata = fields.find(({ key }) => key === 'metadata');
  if (!metadata) return insertLines(block.end, metadataLines);
  if (metadata.value) return builder.reword(note, metadata, metadata.value.replace(INLINE_TYPE, `type: ${type}, `));
  const indent = fields[fields.indexOf(metadata) + 1]?.indent || '  ';
  insertLines(note.lines.getStartOffset(note.lines.getLineIndex(metadata.start) + 1), [`${indent}type: ${type}`]);
}
