// Fast path for inline links, which avoids loading markdown-it. A property test compares the two.
import type { Span } from '../text/lines';

/** A link, with offsets relative to the text that was searched. */
export interface Link extends Span {
  /** `label` is `[text][id]`, whose destination is in a separate definition. */
  form: 'link' | 'wikilink' | 'label';
  label: string;
  destination: string;
  destinationOffset: number;
}

const WIKILINK = /\[\[([^[\]\n|]{1,200})(?:\|([^[\]\n]{0,200}))?\]\](?!\()/y;
/** An escape, a backtick run, an opening bracket, or the possible start of an HTML tag. */
const SYNTAX = /\\[^]|`+|\[|<[A-Za-z/!?]/g;
/** Contains nothing that starts other syntax, so it does not matter whether it is a valid tag. */
const INERT_TAG = /<\/?[A-Za-z][^<>`[\\"']{0,200}>/y;
/** A label of plain text, single-backtick code spans and bracket pairs that are not links. */
const SIMPLE_LABEL = /\[((?:[^[\]`\\<]|`[^`]{1,200}`(?!`)|<(?![A-Za-z/!?])|\[[^[\]`\\<]{0,200}\](?!\()){0,500})\]/y;
const SIMPLE_DESTINATION = /\(((?:(?![\s()<\\])[!-~\x80-\uFFFF]){0,2000})\)/y;
/** Each unclosed code span scans the rest of the text, so a limit keeps the total time linear. */
const MAX_UNCLOSED_CODE_SPANS = 3;

/** Returns the links in `text`, or undefined if only markdown-it can parse it. Ignores link definitions. */
export function findSimpleLinks(text: string): Link[] | undefined {
  const links: Link[] = [];
  let unclosedCount = 0;
  SYNTAX.lastIndex = 0;
  for (let match = SYNTAX.exec(text); match; match = SYNTAX.exec(text)) {
    const { 0: syntax, index: start } = match;
    if (syntax.startsWith('<') && !matchAtOffset(INERT_TAG, text, start)) return undefined;
    if (syntax.startsWith('`')) {
      const end = findCodeSpanEnd(text, syntax, SYNTAX.lastIndex);
      if (end !== undefined) SYNTAX.lastIndex = end;
      else if (++unclosedCount > MAX_UNCLOSED_CODE_SPANS) return undefined;
    }
    if (syntax !== '[') continue;
    const link = readWikilink(text, start) ?? readSimpleLink(text, start);
    if (link === undefined) return undefined;
    if (link === null) continue;
    links.push(link);
    SYNTAX.lastIndex = link.end;
  }
  return links;
}

export function readWikilink(text: string, start: number): Link | undefined {
  const match = text[start + 1] === '[' ? matchAtOffset(WIKILINK, text, start) : null;
  if (!match?.[1]) return undefined;
  const end = start + match[0].length;
  return { form: 'wikilink', label: match[2] ?? '', destination: match[1], destinationOffset: start + 2, start, end };
}

/** Runs `pattern`, which must be sticky or global, from `offset`. */
export function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Returns null if the bracket at `start` opens no link, and undefined if only markdown-it can decide. */
function readSimpleLink(text: string, start: number): Link | null | undefined {
  const label = matchAtOffset(SIMPLE_LABEL, text, start)?.[1];
  if (label === undefined) return undefined;
  const destinationOffset = start + label.length + 3;
  if (text[destinationOffset - 1] !== '(') return null;
  const destination = matchAtOffset(SIMPLE_DESTINATION, text, destinationOffset - 1)?.[1];
  if (destination === undefined) return undefined;
  const end = destinationOffset + destination.length + 1;
  return { form: 'link', label, destination, destinationOffset, start, end };
}

/** Returns the offset after the first backtick run from `offset` that equals `opener`. */
function findCodeSpanEnd(text: string, opener: string, offset: number): number | undefined {
  for (let start = text.indexOf('`', offset); start >= 0;) {
    let end = start + 1;
    while (text[end] === '`') end++;
    if (end - start === opener.length) return end;
    start = text.indexOf('`', end);
  }
  return undefined;
}
