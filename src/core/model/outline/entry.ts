import { MAX_ENTRY_LENGTH } from '../../limits';
import type { Memory, ResolvedReference } from '../memory';
import { INDEX, getStem } from '../paths';
import { getNoteTitle, toTitle } from '../summary';
import type { Span } from '../../text/lines';
import { hasWords, getLineMarkers, stripInlineMarkdown } from '../../text/strip-markdown';
import { hasLetter } from '../../text/unicode';

/** An index line that references a topic, including its nested lines. */
export interface Entry extends Span, ResolvedReference {
  kind: 'entry';
  /** A list item, a table row, or a standalone line. */
  shape: 'item' | 'row' | 'line';
  /** The path of the topic, which may not exist. */
  path: string;
  /** The start offset of the hook. Undefined unless the line starts with its reference. */
  hookStart?: number;
  /** The exclusive end line of the hook. Later lines are nested under the entry. */
  hookEnd: number;
  /** True if the first line also references another topic. */
  referencesOtherTopics: boolean;
}

const MAX_LEAD_IN_LENGTH = 60;
const BLOCK_START = /^\s*(?:$|[-*+]\s|\d+[.)]\s|[>|]|```|~~~)/;
const HOOK_SEPARATOR = /[*_]{0,3}(?:(?!\r?\n)\s)*(?:[—–―:：|→-]+(?:(?!\r?\n)\s)*)?/y;

/** Parses `span` as an entry. Returns undefined if its first line names no topic, or is prose that only mentions one. */
export function readEntry(
  { index: { lines, text } }: Memory,
  { start, end }: Span,
  shape: Entry['shape'],
  lineReferences: readonly ResolvedReference[],
): Entry | undefined {
  const first = lineReferences.find(targetsTopic);
  const path = first?.target.path;
  if (!path) return undefined;

  const { reference, target } = first;
  const lineStart = lines.getStartOffset(start);
  const lineEnd = lines.getEndOffset(start);
  const prefix = text.slice(lineStart, reference.start);
  const leadIn = prefix === '- ' ? '' : prefix.slice(getLineMarkers(prefix).length);
  const referencesOtherTopics = lineReferences.some((other) => other.target.path !== path && targetsTopic(other));
  let hookStart: number | undefined;
  if (reference.end <= lineEnd && (leadIn === '' || !hasLetter(leadIn))) {
    HOOK_SEPARATOR.lastIndex = reference.end;
    HOOK_SEPARATOR.test(text);
    hookStart = HOOK_SEPARATOR.lastIndex;
  } else if (target.kind === 'missing' && reference.form !== 'link') return undefined;
  else if (lineEnd - lineStart > MAX_ENTRY_LENGTH && (referencesOtherTopics || leadIn.length > MAX_LEAD_IN_LENGTH))
    return undefined;

  let hookEnd = start + 1;
  while (hookEnd < end && !BLOCK_START.test(lines.getLine(hookEnd))) hookEnd++;
  return { kind: 'entry', shape, start, end, reference, target, path, hookStart, hookEnd, referencesOtherTopics };
}

export function getEntryTitle(memory: Memory, { reference, path, start }: Entry): string {
  const label = stripInlineMarkdown(reference.label)
    .replace(/\\([[\]])/g, '$1')
    .replaceAll('`', '');
  if (hasWords(label) && !/\.md$/i.test(label)) return label;
  const note = memory.notes.get(path);
  const boldText = /^\*\*([^*]+)\*\*/.exec(memory.index.lines.getLine(start).replace(/^\s*[-*+]\s+/, ''))?.[1] ?? '';
  return (/\.md|\[\[/i.test(boldText) ? '' : toTitle(boldText)) || (note ? getNoteTitle(note) : getStem(path));
}

export function getEntryHook(memory: Memory, entry: Entry): string {
  return stripInlineMarkdown(getRawHook(memory, entry)).replace(/^\| | \|$/g, '');
}

/** Returns the Markdown source of the hook, including its continuation lines. */
export function getRawHook({ index: { text, lines } }: Memory, { hookStart, start, hookEnd }: Entry): string {
  const offset = hookStart ?? lines.getStartOffset(start) + getLineMarkers(lines.getLine(start)).length;
  return text.slice(offset, lines.getEndOffset(hookEnd - 1));
}

export function targetsTopic({ reference, target }: ResolvedReference): boolean {
  if (target.kind === 'note') return target.path !== INDEX;
  return target.kind === 'missing' && target.path !== undefined && (target.isCertain || reference.form !== 'link');
}

/** Returns the offset after the entry's link and any closing emphasis marker. */
export function getLinkEnd({ index }: Memory, { reference: { end } }: Entry): number {
  return end + (/^[*_]{1,3}/.exec(index.text.slice(end, end + 3))?.[0].length ?? 0);
}
