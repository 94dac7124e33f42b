// Finds `@path` imports in marked's tokens, as Claude Code does. That includes the quirk that a list item is also
// searched as raw text, inline code included.
import { dirname, relative, join, resolve } from 'node:path';
import type { MarkedToken, Token } from 'marked';
import { stripComments } from '../claude/comments';
import { findDroppedFrontmatter, getMarkdownBody } from '../claude/loading';
import { loadMarked, parseTopLevelBlocks, normalizeLineEnds } from '../claude/top-level';
import { memoize } from '../collections';
import type { Note } from '../model/note';
import { toForwardSlashes } from '../model/paths';
import { detectLineEnd, type Span } from '../text/lines';

/** An `@` and the text after it, up to the next whitespace. */
export interface Mention extends Span {
  /** Undefined if Claude Code does not treat the mention as an import. */
  path?: string;
  /** False in inline code, comments and other contexts where no import is intended. */
  isInProse: boolean;
}

type Insertion = { offset: number; line: string };

/** Tokens have no positions, so every `@` is replaced with `@offset@` before lexing. */
const OFFSET_TAG = /@(\d+)@/g;
const MAX_PATH_LENGTH = 1024;
/** marked is superlinear within a block, and an imported data file can be a single huge block. */
const MAX_LEXED_LENGTH = 8000;
const EXCESSIVE_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){40}/m;
/** An `@` after a letter or digit belongs to an address or a version, never to an import. */
const MENTION_START = /(?<![A-Za-z\d])@\S/;
const HTML_BLOCK_START = /^[^A-Za-z`\r\n]*</m;
/** Excludes code with an `@` after whitespace, which a list item imports. */
const SIMPLE_CODE_SPAN = /(?<!`)`(?:[^`\s]| (?!@))+`(?!`)/g;

export const findImportMentions = memoize((note: Note): Mention[] => {
  const { text, shift } = getMarkdownBody(note);
  if (!mayContainMention(text)) return [];
  const taggedText = normalizeLineEnds(text.replace(/@/g, (_, offset: number) => `@${shift + offset}@`));
  const tokens = (parseTopLevelBlocks(taggedText, '@').blocks as MarkedToken[]).flatMap((block) => {
    if (block.type === 'html') return block;
    if (block.type === 'list') return block.items.flatMap(({ raw }) => lexBlock(raw));
    return block.type === 'code' || block.type === 'def' ? [] : lexBlock(block.raw);
  });
  return (tokens as MarkedToken[]).flatMap(findMentionsInToken);
});

/** Avoids loading marked (50 ms) if every `@` is in an address, a version, or inline code such as `@types/node`. */
function mayContainMention(text: string): boolean {
  if (!MENTION_START.test(text)) return false;
  // An HTML block can span empty lines, and contains no inline code.
  if (HTML_BLOCK_START.test(text)) return true;
  return text.split(/\n\r?\n/).some((paragraph) => {
    const prose = paragraph.replace(SIMPLE_CODE_SPAN, '_');
    // Any other backtick, escape, tag or link could change which backticks pair up.
    return MENTION_START.test(/[`\\<[]/.test(prose) ? paragraph : prose);
  });
}

/** Skips a block without an `@`. One that is too long or too deeply nested is lexed by line, or kept as plain text. */
function lexBlock(raw: string): Token[] {
  if (!raw.includes('@')) return [];
  if (raw.length <= MAX_LEXED_LENGTH && !EXCESSIVE_NESTING.test(raw))
    return loadMarked().Lexer.lex(raw, { gfm: false });
  const lines = raw.split('\n');
  return lines.length > 1 ? lines.flatMap((line) => lexBlock(line.trimStart())) : [{ type: 'text', raw, text: raw }];
}

function findMentionsInToken(token: MarkedToken): Mention[] {
  if (!token.raw.includes('@') || token.type === 'image') return [];
  if (token.type === 'html') return findMentionsInText(stripComments(token.raw) ?? '', true);
  const children = token.type === 'list' ? token.items : 'tokens' in token ? token.tokens : undefined;
  const mentions = token.type === 'text' ? findMentionsInText(token.text, !children) : [];
  return mentions.concat(((children ?? []) as MarkedToken[]).flatMap(findMentionsInToken));
}

function findMentionsInText(text: string, isInProse: boolean): Mention[] {
  return [...text.matchAll(OFFSET_TAG)].flatMap(({ 0: tag, 1: offset, index }) => {
    const suffix = text.slice(index + tag.length, index + tag.length + MAX_PATH_LENGTH);
    const rawPath = /^(?:[^\s\\]|\\ )+/.exec(suffix)?.[0].replace(OFFSET_TAG, '@') ?? '';
    const path = /\S/.test(text[index - 1] ?? '') ? undefined : parseImportPath(rawPath);
    const start = Number(offset);
    return path || isInProse ? { start, end: start + 1 + rawPath.length, path, isInProse } : [];
  });
}

function parseImportPath(rawPath: string): string | undefined {
  const [beforeAnchor = ''] = rawPath.replaceAll('\\ ', ' ').split('#');
  const path = beforeAnchor.replace(/(?<![.,;:!?)\]}])[.,;:!?)\]}]+$/, '');
  return /^(?:[\w.-]|~\/|\/.)/.test(path) ? path : undefined;
}

/** Returns up to three prefixes of the text after the `@` at `offset` that end in a file extension. */
export function listCandidatePaths(text: string, offset: number): string[] {
  const [suffix = ''] = text.slice(offset + 1, offset + 257).split(/[\r\n@]/, 1);
  const extensions = [...suffix.matchAll(/[^\s.]\.[A-Za-z0-9]+/g)].slice(0, 3);
  return extensions.map(({ 0: extension, index }) => suffix.slice(0, index + extension.length));
}

/** The import goes at the top of `text`, the content of `importer`, so that no unclosed fence or list hides it. */
export function computeImportInsertion(text: string, importer: string, imported: string): Insertion {
  const offset = findDroppedFrontmatter(text)?.bodyStart ?? 0;
  const lineEnd = detectLineEnd(text);
  const path = escapeSpaces(toForwardSlashes(relative(dirname(importer), imported)));
  const prefix = offset > 0 && text[offset - 1] !== '\n' ? lineEnd : '';
  return { offset, line: `${prefix}@${path}${lineEnd}${text ? lineEnd : ''}` };
}

export function resolveImportPath(path: string, directory: string, home: string): string {
  return path.startsWith('~/') ? join(home, path.slice(2)) : resolve(directory, path);
}

export function escapeSpaces(path: string): string {
  return path.replaceAll(' ', '\\ ');
}
