// Claude Code finds comments and imports with marked's grammar, which differs from CommonMark: an indented comment
// after a paragraph is retained, and a lone CR ends a line.
import type * as Marked from 'marked';
import { lazy } from '../collections';

const QUOTE_MARKER = /^ {0,3}>/;
const CONTAINER_MARKERS = /^(?: {0,3}> ?| {0,3}(?:[-+*]|\d{1,9}[.)]) ){1,100}/;
const BLANK_OR_ITEM = /^[ \t]*$|^(?:[-+*]|\d{1,9}[.)])(?:[ \t]|$)/;
const MAX_HEADING_LENGTH = 25_000;

export interface TopLevelBlocks {
  /** Quotes and list items have no children, and no inline content is lexed. */
  blocks: Marked.Token[];
  htmlStarts: Map<Marked.Token, number>;
}

/** Loaded on first use, because most files contain no comment and no `@`. */
export const loadMarked = lazy(() => require('marked') as typeof Marked);

export function normalizeLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/**
 * Parses the top-level blocks of `source`, which must use LF, up to the last that contains `searchText`. Takes linear
 * time.
 */
export function parseTopLevelBlocks(source: string, searchText: string): TopLevelBlocks {
  const { Lexer, Tokenizer } = loadMarked();
  const builtIn = Tokenizer.prototype;
  const tokenizer = new Tokenizer();
  const lexer = new Lexer({ gfm: false, tokenizer });
  const htmlStarts = new Map<Marked.Token, number>();
  const getOffset = (rest: string): number => source.length - rest.length;

  const lastMatchOffset = source.lastIndexOf(searchText);
  // Consumes the rest as one token. marked would merge a one-character space token into the previous token.
  tokenizer.space = (rest) =>
    rest.length > 1 && getOffset(rest) > lastMatchOffset
      ? { type: 'space', raw: rest }
      : builtIn.space.call(tokenizer, rest);

  tokenizer.html = (rest) => {
    const token = builtIn.html.call(tokenizer, rest);
    if (token) htmlStarts.set(token, getOffset(rest));
    return token;
  };

  // marked looks ahead for an underline from every paragraph, which is quadratic in a text with no empty line.
  const underline = /\n {0,3}(?:=+|-+) *(?:\n|$)/g;
  let nextUnderline = -1;
  tokenizer.lheading = (rest) => {
    if (nextUnderline < getOffset(rest)) {
      underline.lastIndex = getOffset(rest);
      nextUnderline = underline.exec(source)?.index ?? Infinity;
    }
    return nextUnderline - getOffset(rest) > MAX_HEADING_LENGTH ? undefined : builtIn.lheading.call(tokenizer, rest);
  };

  tokenizer.blockquote = (rest) => {
    if (!QUOTE_MARKER.test(rest)) return undefined;
    return { type: 'blockquote', raw: readLeadingQuote(rest, tokenizer.rules.block.paragraph), text: '', tokens: [] };
  };

  // Skips the content of list items. marked expects this call to reset `state.top`.
  lexer.blockTokens = () => {
    lexer.state.top = true;
    return [] as never;
  };
  return { blocks: Lexer.prototype.blockTokens.call(lexer, source, [] as never), htmlStarts };
}

/**
 * Returns the quote at the start of `text`. Unlike marked, Claude Code allows lazy continuation only for paragraph text
 * after paragraph text.
 */
function readLeadingQuote(text: string, paragraph: RegExp): string {
  const isParagraphText = (line: string): boolean => {
    const trimmed = line.replace(/^ {0,3}(?! )/, '');
    return !BLANK_OR_ITEM.test(trimmed) && paragraph.exec(`a\n${trimmed}\n`)?.[0] !== 'a';
  };
  let end = 0;
  let inParagraph = false;
  let inFence = false;
  for (const { 0: line, index } of text.matchAll(/(?<=^|\n)[^\n]*/g)) {
    if (QUOTE_MARKER.test(line)) {
      const content = line.replace(CONTAINER_MARKERS, '');
      if (/^ {0,3}(?:```|~~~)/.test(content)) inFence = !inFence;
      inParagraph = !inFence && isParagraphText(content) && (inParagraph || !/^(?: {4}|\t)/.test(content));
    } else if (!inParagraph || !isParagraphText(line)) break;
    end = index + line.length;
  }
  return text.slice(0, end);
}
