// Fast path for frontmatter that consists of unambiguous `key: text` lines, which avoids loading gray-matter.
// A property test compares the two.
import { INPUT_LIMITS } from '../limits';

const FIELD = /( *)([a-z][\w-]*):(?: +(.*[^ \r\n]))? *\r?\n/y;
const DOUBLE_QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;
const WORD_LIST = /^\[(?:\w[\w .+/-]*(?:, *\w[\w .+/-]*)*)?\]$/;
/** As in `[WIP] text`. */
const TEXT_AFTER_LIST = /^\[[^[\]{}"'#!&*]*\] +(?!\s)[\w\u00A1-\uFFFD]/;
const STARTS_WITH_SYNTAX = /^[-?:,[\]{}#&*!|>'"%@`~]|^null$/i;
const CONTAINS_KEY = /: |:$/;
/** A single word that YAML may parse as a type other than string. */
const MAY_BE_NON_STRING = /^[\d+.<=\s]|^(?:null|true|false) *$/i;
/** Tabs, control characters and noncharacters. */
const UNSUPPORTED_CHARACTER = /[^\r\n -~\u00A0-\uFFFD]/;

/** Returns the mapping with every value as a string, null if `yaml` is invalid, or undefined if it needs the parser. */
export function parseSimpleYaml(yaml: string): Record<string, unknown> | null | undefined {
  if (!yaml || yaml.length > INPUT_LIMITS.frontmatterCharacters || UNSUPPORTED_CHARACTER.test(yaml)) return undefined;
  const data: Record<string, unknown> = {};
  const keys = new Set<string>();
  let metadata: { values: Record<string, string>; indent?: string } | undefined;
  for (FIELD.lastIndex = 0; FIELD.lastIndex < yaml.length;) {
    const match = FIELD.exec(yaml);
    const key = match?.[2];
    if (!key || keys.has(key)) return undefined;
    keys.add(key);
    const indent = match[1];
    const rawValue = match[3] ?? '';
    if (!rawValue && !indent && key === 'metadata') {
      metadata = { values: {} };
      data[key] = metadata.values;
      continue;
    }
    const value = parseSimpleValue(rawValue);
    if (value === undefined || (indent && (!metadata || (metadata.indent ??= indent) !== indent))) return undefined;
    if (value === null) return null;
    if (!indent) metadata = undefined;
    (metadata?.values ?? data)[key] = value;
  }
  return data;
}

/** Returns the string that `rawValue` denotes, null if it is invalid, or undefined if it needs the parser. */
export function parseSimpleValue(rawValue: string): string | null | undefined {
  if (STARTS_WITH_SYNTAX.test(rawValue)) {
    if (rawValue.startsWith('"')) return DOUBLE_QUOTED.exec(rawValue)?.[1]?.replace(/\\(.)/g, '$1');
    if (TEXT_AFTER_LIST.test(rawValue) && !CONTAINS_KEY.test(rawValue)) return null;
    return WORD_LIST.test(rawValue) ? rawValue : undefined;
  }
  const commentStart = rawValue.indexOf(' #');
  const text = commentStart < 0 ? rawValue : rawValue.slice(0, commentStart);
  if (CONTAINS_KEY.test(text)) return null;
  // For a non-string, `readFrontmatter` returns the raw text, which includes the comment.
  return text && (commentStart < 0 || !MAY_BE_NON_STRING.test(text)) ? text : undefined;
}
