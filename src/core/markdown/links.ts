import type { Env, StateInline } from 'markdown-it';
import { lazy } from '../collections';
import { getMarkdownParser } from './parser';
import { findSimpleLinks, matchAtOffset, readWikilink, type Link } from './simple-links';

type InlineRule = (state: StateInline, silent: boolean) => boolean;

const PLAIN_TEXT = /[^[\]`\\<]+/y;
// A destination with spaces is invalid Markdown, but Claude reads the raw text and follows it.
const SPACED_DESTINATION = /\(([^\n()<>]{0,200}(?:\([^\n()]{0,99}\)[^\n()]{0,99})?\.md(?:#[^\n()]{0,99})?)\)/iy;

/** Inline tokens have no offsets, so the built-in link rule is wrapped to record each link in `env.links`. */
const getLinkParser = lazy(() => {
  const parser = getMarkdownParser();
  const { ruler } = parser.inline;
  ruler.enableOnly(['link']);
  const [builtInRule] = ruler.getRules('') as [InlineRule];
  ruler.enableOnly(['text', 'escape', 'backticks', 'link', 'html_inline']);
  // Skips the text between links in one step instead of one character at a time.
  ruler.at('text', (state) => {
    const length = matchAtOffset(PLAIN_TEXT, state.src, state.pos)?.[0].length ?? 0;
    state.pos = Math.min(state.pos + length, state.posMax);
    return length > 0;
  });
  ruler.at('link', (state, silent) => {
    if (state.src[state.pos] !== '[') return false;
    if (silent) return builtInRule(state, silent);
    const link = readWikilink(state.src, state.pos) ?? readLink(state, builtInRule);
    if (!link) return false;
    (state.env.links as Link[]).push(link);
    state.pos = link.end;
    return true;
  });
  return parser;
});

export function findLinks(text: string, env: Env): Link[] {
  if (env.references) return parseLinks(text, env);
  if (!text.includes('](') && !text.includes('[[')) return [];
  return findSimpleLinks(text) ?? parseLinks(text, env);
}

/** Returns the links in `text`, using markdown-it. */
export function parseLinks(text: string, env: Env): Link[] {
  const parser = getLinkParser();
  const links: Link[] = [];
  parser.inline.tokenize(new parser.inline.State(text, parser, { ...env, links }, []));
  return links;
}

/** Parses `[id]: destination`. */
export function readDefinition(text: string): Link {
  const destination = readDestination(text, text.indexOf(']:') + 2);
  return { form: 'link', label: '', start: text.indexOf('['), end: text.trimEnd().length, ...destination };
}

function readLink(state: StateInline, builtInRule: InlineRule): Link | undefined {
  const { src: text, pos: start, md: parser } = state;
  const labelEnd = parser.helpers.parseLinkLabel(state, start, true);
  if (labelEnd < 0) return undefined;
  const label = text.slice(start + 1, labelEnd);
  const end = builtInRule(state, true) ? state.pos : undefined;
  state.pos = start;

  const destinationOffset = labelEnd + 2;
  if (end === undefined) {
    const destination = matchAtOffset(SPACED_DESTINATION, text, labelEnd + 1)?.[1];
    if (!destination) return undefined;
    return { form: 'link', label, destination, destinationOffset, start, end: SPACED_DESTINATION.lastIndex };
  }
  if (text[end - 1] === ')') return { form: 'link', label, start, end, ...readDestination(text, destinationOffset) };
  const id = parser.utils.normalizeReference(text.slice(destinationOffset, end - 1) || label);
  const destination = state.env.references?.[id]?.href ?? '';
  return { form: 'label', label, destination, destinationOffset: start, start, end };
}

function readDestination(text: string, offset: number): Pick<Link, 'destination' | 'destinationOffset'> {
  const start = offset + (matchAtOffset(/\s*/y, text, offset)?.[0].length ?? 0);
  const { ok, pos: end } = getMarkdownParser().helpers.parseLinkDestination(text, start, text.length);
  const bracketLength = text[start] === '<' ? 1 : 0;
  const destinationOffset = start + bracketLength;
  return { destination: ok ? text.slice(destinationOffset, end - bracketLength) : '', destinationOffset };
}
