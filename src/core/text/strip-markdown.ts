import { createUnicodeMatcher } from './unicode';

const LINE_MARKERS = /^(?:\s*(?:>|[-*+](?=\s)|\d{1,9}[.)](?=\s)|#{1,6}(?=\s)|\[[ xX]\](?=\s)))*\s*/;
const CODE_OR_LINK = /(`+)[^`]+\1|!?\[((?:[^[\]]|\[[^[\]]*\])*)\]\([^)]*\)|\[\[([^[\]]+)\]\]/g;
const CODE_OR_MARKUP = /(`+)[^`]+\1|\*\*|<!--.*?(?:-->|$)|<\/?(?:br|b|details|summary)\s*\/?>/g;
const WHITESPACE_OR_CONTROL = /(?:\s|[^!-~\xA1-\uFFFF])+/g;
/** Titles and hooks are short, so only this many characters of a line are scanned. */
export const MAX_SCANNED_LENGTH = 2000;

/** Returns the quote, list, task and heading markers at the start of `line`. */
export function getLineMarkers(line: string): string {
  return LINE_MARKERS.exec(line.slice(0, MAX_SCANNED_LENGTH))?.[0] ?? '';
}

/** Converts `line` to plain text without its leading markers. */
export function stripMarkdown(line: string): string {
  return stripInlineMarkdown(line.slice(getLineMarkers(line).length));
}

/** Converts `text` to a single line of plain text. Code spans are preserved. */
export function stripInlineMarkdown(text: string): string {
  return text
    .slice(0, MAX_SCANNED_LENGTH)
    .replace(CODE_OR_LINK, (match, backticks, label, name) => (backticks ? match : (label ?? name)))
    .replace(CODE_OR_MARKUP, (match, backticks) => (backticks ? match : ''))
    .replace(/(^|\s)([*_])(\S[^*_]*)\2(?=[\s.,:;]|$)/g, '$1$3')
    .replace(WHITESPACE_OR_CONTROL, ' ')
    .trim();
}

export const hasWords = createUnicodeMatcher(String.raw`[\p{L}\p{N}]`);

/** Detects the language of a note. Generated text uses that language, not the editor's locale. */
export function isJapanese(text: string): boolean {
  const sample = text.slice(0, MAX_SCANNED_LENGTH);
  if (!/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(sample)) return false;
  return (sample.match(/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]/gu)?.length ?? 0) * 8 > sample.length;
}

/** Removes parenthesized text. Returns `text` unchanged if nothing else would remain. */
export function stripParentheticals(text: string): string {
  const stripped = text.replace(/\s*[(（][^()（）]*[)）]/g, ' ').replace(/ +(?= |[:：]|$)/g, '');
  return stripped.trim() || text;
}
