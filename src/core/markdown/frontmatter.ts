import { isRecord } from '../json';
import type { Span } from '../text/lines';
import { parseSimpleYaml } from './simple-yaml';
import { parseYaml } from './yaml';

export const MEMORY_TYPES = ['user', 'feedback', 'project', 'reference'] as const;
export type MemoryType = (typeof MEMORY_TYPES)[number];

/** The `role` of a topic that contains only index lines. */
export const SUB_INDEX = 'sub-index';

/** A `key: value` line, with the offsets of its value. */
export interface Field extends Span {
  key: string;
  indent: string;
  value: string;
}

export interface Frontmatter {
  isValid: boolean;
  name?: string;
  id?: string;
  description?: string;
  /** The raw value, which may be a custom type. */
  type?: string;
  modified?: string;
  originSessionId?: string;
  role?: string;
}

export interface FrontmatterBlock extends Span {
  /** The offset after the closing `---` line. */
  bodyStart: number;
}

/** Returns the offsets of the YAML between the two `---` lines, or undefined if `text` has no frontmatter. */
export function findFrontmatter(text: string): FrontmatterBlock | undefined {
  const opening = /^---[ \t]*\r?\n/.exec(text);
  if (!opening) return undefined;
  const closingPattern = /\n---[ \t]*(?:\r?\n|$)/g;
  closingPattern.lastIndex = opening[0].length - 1;
  const closing = closingPattern.exec(text);
  return closing
    ? { start: opening[0].length, end: closing.index + 1, bodyStart: closingPattern.lastIndex }
    : undefined;
}

export function readFrontmatter(text: string, block: Span): Frontmatter {
  const yaml = text.slice(block.start, block.end);
  const simpleData = parseSimpleYaml(yaml);
  const data = simpleData === null ? undefined : (simpleData ?? parseYaml(yaml));
  const metadata = isRecord(data?.metadata) ? data.metadata : {};
  let fields: Field[] | undefined;

  const readField = (key: string): string | undefined => {
    const value = metadata[key] ?? data?.[key];
    if (typeof value === 'string') return value.trim() || undefined;
    if (data && (value === undefined || value === null)) return undefined;
    // Falls back to the raw text: Claude Code tolerates invalid YAML, and a value such as 12:30 must stay verbatim.
    fields ??= parseFields(text, block);
    return fields.findLast((field) => field.key === key)?.value.replace(/^(["'])(.*)\1$/, '$2') || undefined;
  };
  return {
    isValid: data !== undefined,
    name: readField('name'),
    id: readField('id'),
    description: readField('description'),
    type: readField('type'),
    modified: readField('modified'),
    originSessionId: readField('originSessionId'),
    role: readField('role'),
  };
}

/** Returns the `key: value` lines in `block`, excluding continuation lines of a multiline value. */
export function parseFields(text: string, block: Span): Field[] {
  const fields: Field[] = [];
  let currentField: Field | undefined;
  for (const match of text.slice(block.start, block.end).matchAll(/^([ \t]*)([\w-]+):(?:[ \t]+|$)(.*)/gm)) {
    const [line, indent = '', key = '', rawValue = ''] = match;
    if (currentField && indent.length > currentField.indent.length) continue;
    const start = block.start + match.index + line.length - rawValue.length;
    const value = rawValue.trimEnd();
    const field = { key, indent, value, start, end: start + value.length };
    fields.push(field);
    currentField = value ? field : undefined;
  }
  return fields;
}

export function asMemoryType(type: string | undefined): MemoryType | undefined {
  return MEMORY_TYPES.find((memoryType) => memoryType === type?.toLowerCase());
}
