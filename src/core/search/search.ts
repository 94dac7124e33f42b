// A linear substring scan. It needs no word boundaries, which Japanese lacks, and no index to build or invalidate.
import { memoize } from '../collections';
import { parseFields } from '../markdown/frontmatter';
import { Note } from '../model/note';
import { getNoteTitle } from '../model/summary';
import { maskSecrets } from '../secrets/detect';
import { countLineEnds } from '../text/lines';
import { getLineMarkers, stripInlineMarkdown } from '../text/strip-markdown';

/** The maximum number of results in the editor's incremental search. */
export const MAX_VISIBLE_RESULTS = 30;

type Searchable = { note: Note };

interface SearchResults<Item> {
  /** Sorted by descending score. */
  hits: Item[];
  /** The normalized terms that every hit contains. */
  terms: string[];
}

/** Returns a note's searchable fields. Other frontmatter is excluded, because it contains "memory" in every note. */
export const getSearchText = memoize(({ path, frontmatter, body, modified, role }: Note) => ({
  name: normalizeForSearch(`${role === 'index' ? '' : path.replace(/\.md$/i, '')}\n${frontmatter.name ?? ''}`),
  description: normalizeForSearch(frontmatter.description ?? ''),
  body: normalizeForSearch(body),
  modified,
}));

/** Returns the body without emphasis and with wrapped lines joined. Japanese wraps without a space. */
const getUnwrappedBody = memoize((note: Note) =>
  getSearchText(note)
    .body.replace(/[*`]|(?<!\w)_+|_+(?!\w)/g, '')
    .replace(/(?<=[^\0-~])\r?\n[ \t>]*(?=[^\0-~])/g, '')
    .replace(/\s[\s>]*/g, ' '),
);

/** Returns the items whose note contains every term of `query`. An empty `query` matches all of them. */
export function searchNotes<Item extends Searchable>(items: readonly Item[], query: string): SearchResults<Item> {
  const exact = rankMatches(items, parseQueryTerms(query), hasPhrase(query));
  if (exact.hits.length > 0) return exact;
  const looseTerms = parseLooseQueryTerms(query);
  return looseTerms.join() === exact.terms.join() ? exact : rankMatches(items, looseTerms);
}

function rankMatches<Item extends Searchable>(
  items: readonly Item[],
  terms: string[],
  matchesPhrases = false,
): SearchResults<Item> {
  const termsByLength = terms.toSorted((a, b) => b.length - a.length);
  const scored: { item: Item; score: number; modified: number }[] = [];
  for (const item of items) {
    const score = computeScore(item.note, termsByLength, matchesPhrases);
    if (score !== undefined) scored.push({ item, score, modified: getSearchText(item.note).modified });
  }
  scored.sort((a, b) => b.score - a.score || b.modified - a.modified);
  return { hits: scored.map(({ item }) => item), terms };
}

function computeScore(note: Note, terms: readonly string[], matchesPhrases: boolean): number | undefined {
  const { name, description, body } = getSearchText(note);
  let score = note.role === 'topic' ? 0.5 : 0;
  const isInBody = (term: string): boolean =>
    body.includes(term) || (matchesPhrases && getUnwrappedBody(note).includes(term));
  for (const term of terms) {
    const weight = name.includes(term) ? 3 : description.includes(term) ? 2 : isInBody(term) ? 1 : 0;
    if (weight === 0) return undefined;
    score += weight;
  }
  return score;
}

const WORD = /[\p{sc=Katakana}ー]+|[\p{sc=Han}々]+|[a-z\d]+/gu;

/** Normalizes case, character width and Unicode form. Preserves line ends. */
function normalizeForSearch(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** Returns the terms that a result must contain: each word, and each "quoted phrase". */
export function parseQueryTerms(query: string): string[] {
  const matches = normalizeForSearch(query).matchAll(/["“「]([^"”」]*)["”」]?|\S+/g);
  const terms = Array.from(matches, ([word, phrase]) => phrase ?? word);
  return [...new Set(terms.filter((term) => term.trim()))];
}

/**
 * Returns fallback terms without Japanese particles and English suffixes, so that デプロイ手順 matches デプロイの手順 and
 * "deploying" matches "deploys". A `query` with a phrase is not loosened.
 */
function parseLooseQueryTerms(query: string): string[] {
  if (hasPhrase(query)) return parseQueryTerms(query);
  const words = parseQueryTerms(query).flatMap((term) => (/^[ -~]+$/.test(term) ? term : (term.match(WORD) ?? term)));
  return [...new Set(words.map((word) => word.replace(/(?<=^[a-z]{3,})(ing|ed|ies|es|s)$/, '')))];
}

function hasPhrase(query: string): boolean {
  return /["“「]/.test(query);
}

/** The part of a note that a search result displays, with secrets masked. */
export interface Excerpt {
  title: string;
  /** Zero-based. */
  line: number;
  text: string;
}

const MAX_SNIPPET_LENGTH = 160;
const LEAD_IN_LENGTH = 30;
/** A longer line keeps its markup, because stripping it would be slow. */
const MAX_STRIPPED_LENGTH = 1000;
const MAX_CANDIDATE_LINES = 200;
/** Characters scanned for secrets on each side of a match: more than a private key, far fewer than a huge file. */
const MASK_RADIUS = 10_000;

const getMaskedHead = memoize((note: Note) =>
  Note.fromSource(note.path, maskSecrets(note.text.slice(0, 2 * MASK_RADIUS))),
);

/** Selects the first line that contains the most `terms`, or the description if that contains more. */
export function buildExcerpt(note: Note, terms: readonly string[]): Excerpt {
  const head = getMaskedHead(note);
  const title = note.role === 'index' ? note.path : getNoteTitle(head);
  const { body } = getSearchText(note);
  // A phrase that crosses emphasis or a line end is found by its words.
  const bodyTerms = terms.flatMap((term) => (body.includes(term) ? term : parseLooseQueryTerms(term)));
  const { offset, count } = findBestMatch(body, bodyTerms);
  const { description } = head.frontmatter;
  if (description && (count === 0 || countTerms(normalizeForSearch(description), terms) > count))
    return { title, line: findDescriptionLine(note), text: buildSnippet(description, terms) };

  const line = note.lines.getLineIndex(note.frontmatterBlock?.bodyStart ?? 0) + countLineEnds(body.slice(0, offset));
  if (note.text.length <= 2 * MASK_RADIUS) return { title, line, text: buildSnippet(head.lines.getLine(line), terms) };
  const matchOffset = note.lines.getStartOffset(line) + offset - (body.lastIndexOf('\n', offset) + 1);
  const start = Math.max(0, Math.min(matchOffset, note.lines.getEndOffset(line)) - MASK_RADIUS);
  const maskedLines = maskSecrets(note.text.slice(start, start + 2 * MASK_RADIUS)).split('\n');
  return { title, line, text: buildSnippet(maskedLines[line - note.lines.getLineIndex(start)] ?? '', terms) };
}

function findDescriptionLine({ text, frontmatterBlock, lines }: Note): number {
  const field = frontmatterBlock && parseFields(text, frontmatterBlock).find(({ key }) => key === 'description');
  return lines.getLineIndex(field?.start ?? 0);
}

function findBestMatch(body: string, terms: readonly string[]): { offset: number; count: number } {
  let best = { offset: Math.max(0, body.search(/\S/)), count: 0 };
  for (const term of terms) {
    let offset = body.indexOf(term);
    for (let attempt = 0; offset >= 0 && attempt < MAX_CANDIDATE_LINES && best.count < terms.length; attempt++) {
      const end = body.indexOf('\n', offset);
      const count = countTerms(body.slice(body.lastIndexOf('\n', offset) + 1, end < 0 ? undefined : end), terms);
      if (count > best.count) best = { offset, count };
      offset = end < 0 ? -1 : body.indexOf(term, end);
    }
  }
  return best;
}

function countTerms(normalizedText: string, terms: readonly string[]): number {
  return terms.filter((term) => normalizedText.includes(term)).length;
}

function buildSnippet(line: string, terms: readonly string[]): string {
  const markdown = line.slice(getLineMarkers(line).length);
  // Link syntax and emphasis are noise, unless the match is in them.
  const plainText = markdown.length <= MAX_STRIPPED_LENGTH ? maskSecrets(stripInlineMarkdown(markdown)) : markdown;
  const countMatches = (text: string): number => countTerms(normalizeForSearch(text), terms);
  const text = countMatches(plainText) < countMatches(markdown) ? markdown : plainText;
  const normalizedText = normalizeForSearch(text);
  const offsets = terms.map((term) => normalizedText.indexOf(term)).filter((offset) => offset >= 0);
  const firstOffset = offsets.length > 0 ? Math.min(...offsets) : 0;
  const truncatesStart = firstOffset > 2 * LEAD_IN_LENGTH && text.length > 3 * LEAD_IN_LENGTH;
  const leadIn = text.slice(firstOffset - LEAD_IN_LENGTH, firstOffset).replace(/^\S* /, '');
  const start = truncatesStart ? firstOffset - leadIn.length : 0;
  const end = start + MAX_SNIPPET_LENGTH;
  const snippet = text.slice(start, end).replace(/\p{Surrogate}/gu, '');
  return `${start > 0 ? '…' : ''}${snippet.replace(/\s+/g, ' ').trim()}${end < text.length ? '…' : ''}`;
}
