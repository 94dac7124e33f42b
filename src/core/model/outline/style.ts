import { memoize, findMostCommon } from '../../collections';
import { MAX_ENTRY_LENGTH } from '../../limits';
import type { Memory } from '../memory';
import { getStem } from '../paths';
import { detectLineEnd } from '../../text/lines';
import { getOutline } from './outline';

/** The conventions of a memory directory for index lines and filenames. */
interface IndexStyle {
  lineEnd: string;
  bullet: string;
  /** The separator between a link and its hook. */
  hookSeparator: string;
  /** The separator between the words of a filename. */
  wordSeparator: '_' | '-';
  /** The separator after the type prefix of a filename. Undefined if filenames have no type prefix. */
  typeSeparator?: string;
}

const SAMPLE_SIZE = 200;
const TYPE_PREFIX = /^(?:user|feedback|project|reference)([_-])/;

export const detectIndexStyle = memoize((memory: Memory): IndexStyle => {
  const { text, lines } = memory.index;
  const { entries, nodes } = getOutline(memory);
  const hookSeparators = entries
    .slice(0, SAMPLE_SIZE)
    .flatMap(({ reference: { end } }) => /^( (—|–|--?) |[:] )/.exec(text.slice(end, end + 4))?.[0] ?? []);
  const bullets = (entries.length > 0 ? entries : nodes)
    .slice(0, SAMPLE_SIZE)
    .flatMap(({ start }) => /^[-*+](?= )/.exec(lines.getLine(start)) ?? []);
  const stems = memory.topics.slice(0, SAMPLE_SIZE).map((note) => getStem(note.path));
  const typeSeparators = stems.map((stem) => TYPE_PREFIX.exec(stem)?.[1]);
  const wordSeparators = stems.flatMap((stem) => /[_-]/.exec(stem.replace(TYPE_PREFIX, '')) ?? []);
  // Without topics, default to Claude Code's convention: feedback_run_tests.md.
  const typeSeparator = stems.length > 0 ? findMostCommon(typeSeparators) : '_';
  return {
    lineEnd: detectLineEnd(text),
    bullet: findMostCommon(bullets) ?? '-',
    hookSeparator: findMostCommon(hookSeparators) ?? ' — ',
    wordSeparator: (findMostCommon(wordSeparators) ?? typeSeparator) === '_' ? '_' : '-',
    typeSeparator,
  };
});

/** Formats `- [Title](file.md) — hook`. `getHook` receives the number of characters that remain of `maxLength`. */
export function formatEntryLine(
  style: IndexStyle,
  title: string,
  path: string,
  getHook: (maxHookLength: number) => string,
  maxLength: number = MAX_ENTRY_LENGTH - 20,
): string {
  const label = title.replace(/[[\]\\`]|<(?=[a-z!/?])/gi, '\\$&');
  const link = `${style.bullet} [${label}](${formatLinkDestination(path)})`;
  const text = getHook(Math.max(24, maxLength - link.length - style.hookSeparator.length));
  return text ? link + style.hookSeparator + text : link;
}

/** Escapes `path` only where Markdown requires it, because Claude reads the raw text. */
export function formatLinkDestination(path: string): string {
  const escaped = path.replace(/[#<>\\]|%(?=[\da-f]{2})/gi, encodeURIComponent);
  return /[\s()]/.test(escaped) ? `<${escaped}>` : escaped;
}

export function percentEncode(character: string): string {
  return /[()]/.test(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character);
}
