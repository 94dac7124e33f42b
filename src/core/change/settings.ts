// Locates and edits values in the text of a settings file.
import { t } from '@vscode/l10n';
import { findNodeAtLocation, parseTree, type JSONPath, type Node, type ParseError } from 'jsonc-parser';
import { describeSettingsError, parseSettings } from '../claude/settings';
import { UserError } from '../errors';
import { parseJson } from '../json';
import type { Note } from '../model/note';
import type { TextEdit } from '../operations/edit-text';
import { detectLineEnd, type Span } from '../text/lines';

export type MemorySetting =
  { key: 'autoMemoryEnabled'; value: boolean } | { key: 'autoMemoryDirectory'; value: string };

/**
 * Returns edits that set one key and preserve every other byte.
 * `note` is undefined if `path` does not exist. jsonc-parser's `modify` is unsuitable: it reformats the adjacent line,
 * and edits the first of two duplicate keys although the last one wins.
 */
export function setSetting(path: string, note: Note | undefined, setting: MemorySetting): TextEdit[] {
  const text = note?.text ?? '';
  const { start, end = start, replacement } = computeSplice(text, setting.key, JSON.stringify(setting.value));
  // Validates the result, not the original, because this edit may repair the file.
  const { error } = parseSettings('local', path, text.slice(0, start) + replacement + text.slice(end));
  if (error) {
    const message = t('{0} Nothing was changed. Correct the file first.', describeSettingsError(path, error));
    throw new UserError('invalid-settings', message, path);
  }
  if (!note) return [{ path, text: replacement }];
  return text.slice(start, end) === replacement ? [] : [{ note, span: { start, end }, text: replacement }];
}

/** Returns edits that remove the top-level `key`, with its comma, from a valid file. */
export function removeSetting(note: Note, key: string): TextEdit[] {
  const root = parseTree(note.text);
  const properties = root?.children ?? [];
  const index = properties.findLastIndex((property) => hasKey(property, key));
  const [previous, property, next] = [properties[index - 1], properties[index], properties[index + 1]];
  if (!root || !property) return [];
  const start = next ? property.offset : previous ? toSpan(previous).end : root.offset + 1;
  return [{ note, span: { start, end: next?.offset ?? toSpan(property).end }, text: '' }];
}

export function findValueSpan(text: string, path: JSONPath): Span {
  const root = parseTree(text);
  return toSpan((root && findNodeAtLocation(root, path)) ?? { offset: 0, length: 0 });
}

export function findFirstSyntaxError(text: string): Span {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  return toSpan(errors[0] ?? { offset: 0, length: 1 });
}

/** Returns an empty array unless removing the trailing commas makes `text` strict JSON. */
export function findTrailingCommas(text: string): Span[] {
  const stringOrComma = /("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[}\]])/g;
  if (parseJson(text.replace(stringOrComma, '$1')) === undefined) return [];
  const commas = [...text.matchAll(stringOrComma)].filter(([match]) => match === ',');
  return commas.map(({ index }) => ({ start: index, end: index + 1 }));
}

/** `end` is undefined for an insertion. */
function computeSplice(text: string, key: string, value: string): { start: number; end?: number; replacement: string } {
  const root = parseTree(text);
  const lineEnd = detectLineEnd(text);
  const property = `"${key}": ${value}`;
  if (!root) return { start: text.length, replacement: `{${lineEnd}  ${property}${lineEnd}}${lineEnd}` };
  const oldValue = root.children?.findLast((child) => hasKey(child, key))?.children?.[1];
  if (oldValue) return { ...toSpan(oldValue), replacement: value };

  const lastProperty = root.children?.at(-1);
  if (!lastProperty) {
    const isMultiline = text.slice(root.offset, toSpan(root).end).includes('\n');
    return { start: root.offset + 1, replacement: `${lineEnd}  ${property}${isMultiline ? '' : lineEnd}` };
  }
  const prefix = text.slice(0, lastProperty.offset);
  return { start: toSpan(lastProperty).end, replacement: `,${prefix.slice(prefix.trimEnd().length)}${property}` };
}

function hasKey({ children }: Node, key: string): boolean {
  return children?.[0]?.value === key;
}

function toSpan({ offset, length }: Pick<Node, 'offset' | 'length'>): Span {
  return { start: offset, end: offset + length };
}
