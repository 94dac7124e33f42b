import type { Lines, Span } from '../text/lines';
import { createUnicodeMatcher } from '../text/unicode';
import { getLeafBlocks, type Block, type BlockKind, type ParsedDocument } from './blocks';
import { findLinks, readDefinition } from './links';
import { decodePercentEscapes, getMarkdownParser } from './parser';
import { matchAtOffset, type Link } from './simple-links';

/** A link to a file or a mention of one, with offsets in the note. */
export interface Reference extends Span {
  /** `code` is a filename in backticks, and `bare` a filename in plain text. */
  form: Link['form'] | 'code' | 'bare';
  label: string;
  /** Decoded, without a `#fragment`. */
  target: string;
  /** The offsets of the undecoded target. */
  targetSpan: Span;
  line: number;
}

/** A reference with offsets relative to its block. */
type BlockReference = Omit<Reference, 'line'>;

interface ParsedBlock {
  kind: BlockKind;
  text: string;
  references: BlockReference[];
}

/** The leaf blocks of the most recently parsed version of a note. */
export interface ReferenceCache {
  blocks: ParsedBlock[];
}

const MAX_FILENAME_LENGTH = 255;
const REFERENCE_MARKER = /\]\(|\[\[|\.[Mm][Dd]|\/`/;
const NEXT_MARKER = new RegExp(REFERENCE_MARKER, 'g');
const MENTION_SUFFIX = /\.md(?![a-z\d-]|[._][a-z\d])|\/(?=`)/gi;
const isFilenameCharacter = createUnicodeMatcher(String.raw`[\p{L}\p{N}\p{M}_./\\~-]`);
const isWindowsPath = createUnicodeMatcher(String.raw`\\[\p{L}\p{N}]|^\.\.?\\`);

export function mayContainReference(text: string): boolean {
  return REFERENCE_MARKER.test(text);
}

export function findReferences(lines: Lines, { blocks, env }: ParsedDocument, cache?: ReferenceCache): Reference[] {
  // With link definitions, the same text can resolve to different files.
  const isCacheable = cache !== undefined && !env.references;
  const previous = isCacheable ? cache.blocks : [];
  const leaves = env.references || cache ? getLeafBlocks(blocks) : filterByMarker(lines, getLeafBlocks(blocks));
  const parsed = leaves.map((leaf, index): ParsedBlock => {
    const { kind } = leaf;
    const text = lines.slice(leaf);
    // After a single edit, an unchanged block has the same index from the start or from the end.
    let cached = previous[index + previous.length - leaves.length];
    if (cached?.text !== text) cached = previous[index];
    if (cached?.text === text && cached.kind === kind) return { kind, text, references: cached.references };
    return {
      kind,
      text,
      references: env.references || mayContainReference(text) ? findBlockReferences(text, kind, env) : [],
    };
  });
  if (isCacheable) cache.blocks = parsed;

  const references: Reference[] = [];
  leaves.forEach((leaf, index) => {
    const base = lines.getStartOffset(leaf.start);
    for (const { form, label, target, start, end, targetSpan } of parsed[index]?.references ?? []) {
      references.push({
        form,
        label,
        target,
        start: base + start,
        end: base + end,
        targetSpan: { start: base + targetSpan.start, end: base + targetSpan.end },
        line: leaf.end === leaf.start + 1 ? leaf.start : lines.getLineIndex(base + start),
      });
    }
  });
  return references;
}

/** Returns the `leaves` that contain a reference marker, in one pass over the text. */
function filterByMarker(lines: Lines, leaves: readonly Block[]): Block[] {
  let markerOffset = -1;
  return leaves.filter(({ start, end }) => {
    if (markerOffset < lines.getStartOffset(start))
      markerOffset = matchAtOffset(NEXT_MARKER, lines.text, lines.getStartOffset(start))?.index ?? Infinity;
    return markerOffset < lines.getStartOffset(end);
  });
}

function findBlockReferences(text: string, kind: BlockKind, env: ParsedDocument['env']): BlockReference[] {
  const links = kind === 'code' ? [] : kind === 'definition' ? [readDefinition(text)] : findLinks(text, env);
  const references = links.map(toReference);
  const remainder = replaceWithSpaces(text, links);
  if (!mayContainReference(remainder)) return references;
  return references.concat(findMentions(remainder, kind === 'code')).sort((a, b) => a.start - b.start);
}

function toReference({ form, label, destination, destinationOffset, start, end }: Link): BlockReference {
  const path = destination.replace(/(?:#|(?<=\.md):\d)[^]*/, '');
  const target = form === 'wikilink' ? path.trim() : decodePercentEscapes(unescapePath(path));
  const targetSpan = { start: destinationOffset, end: destinationOffset + path.length };
  return { form, label, target, start, end, targetSpan };
}

/** Markdown treats the `\.` in `C:\me\.claude` as an escape. Claude reads the raw text, where it is a separator. */
function unescapePath(path: string): string {
  if (!path.includes('\\') && !path.includes('&')) return path;
  return isWindowsPath(path) ? path.replace(/(?<=[^\\])\\\\/g, '\\') : getMarkdownParser().utils.unescapeAll(path);
}

function findMentions(text: string, isCodeBlock: boolean): BlockReference[] {
  const mentions: BlockReference[] = [];
  for (const { 0: suffix, index } of text.matchAll(MENTION_SUFFIX)) {
    const end = index + suffix.length;
    const minStart = Math.max(0, index - MAX_FILENAME_LENGTH);
    let start = index;
    while (start > minStart && isFilenameCharacter(text.charAt(start - 1))) start--;
    if (start === index) continue;
    // Includes a drive letter.
    if (text[start - 1] === ':' && /\b[a-z]:[\\/]$/i.test(text.slice(Math.max(0, start - 3), start + 1))) start -= 2;

    const endsCodeSpan = !isCodeBlock && text[end] === '`';
    if (endsCodeSpan && text[start - 1] === '`') mentions.push(createMention('code', text, start, end));
    else if (suffix !== '/') mentions.push(createMention('bare', text, start, end));

    // `my notes.md` is either one filename, or a command and its argument.
    const backtickIndex = endsCodeSpan && text[start - 1] === ' ' ? text.slice(minStart, start).lastIndexOf('`') : -1;
    if (backtickIndex >= 0) mentions.push(createMention('bare', text, minStart + backtickIndex + 1, end));
  }
  return mentions;
}

function createMention(form: 'code' | 'bare', text: string, start: number, end: number): BlockReference {
  const padding = form === 'code' ? 1 : 0;
  const target = text.slice(start, end);
  return { form, label: '', target, start: start - padding, end: end + padding, targetSpan: { start, end } };
}

function replaceWithSpaces(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans) result += text.slice(result.length, start) + ' '.repeat(end - start);
  return result + text.slice(result.length);
}
