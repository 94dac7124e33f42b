// Distinguishes the lines that a change lost from those that it moved, rewrapped or updated, or that occur again.
import { t } from '@vscode/l10n';
import type { FileChange } from '../change/change';
import { lazy, memoize, sum } from '../collections';
import { formatLineCount } from '../format';
import { getLeafBlocks } from '../markdown/blocks';
import type { Memory } from '../model/memory';
import { Note } from '../model/note';
import { getRole, getStem, isAbsolutePath, isMarkdown, normalizeName } from '../model/paths';
import { findOrphans } from '../model/reachability';
import { resolveReference } from '../model/resolve';
import { redactSecrets } from '../secrets/detect';
import { contains, splitLines, stripBom, toLineSpan } from '../text/lines';
import { computeHunks } from '../text/merge';
import { getLineMarkers, hasWords, stripMarkdown } from '../text/strip-markdown';
import { tokenizeTerms } from '../text/terms';
import { truncateText } from '../text/truncate';
import { formatLocalDate } from './record';

/** The lines that one change removed from one file. */
interface LostText {
  /** The file before the change. */
  before: Note;
  /** Line indexes in `before`. */
  lines: number[];
  isDeleted: boolean;
}

/** The fraction of a removed line's terms that an added line must contain to count as its update. */
const MIN_OVERLAP = { sameHunk: 0.2, anyHunk: 0.5 };
/** A deleted file that lost no more than this fraction of its lines counts as merged or renamed. */
const MAX_MERGE_LOSS = 0.3;

/** `memory` is the directory after `changes`. */
export function findLostText(changes: readonly FileChange[], memory: Memory): LostText[] {
  const diffs = changes
    .filter(({ path }) => isMarkdown(path) && !isAbsolutePath(path) && getRole(path) !== 'conflict-copy')
    .map(({ path, before, after, time }) => {
      const note = Note.fromSource(path, before ?? '', time);
      const hunks = computeHunks(splitLines(note.text), splitLines(stripBom(after ?? '')));
      return { note, hunks, isDeleted: after === null };
    });
  const scoreInAnyHunk = createOverlapScorer(diffs.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines)));

  return diffs.flatMap(({ note, hunks, isDeleted }) => {
    const contentLines = new Set(findContentLines(note, isDeleted));
    const lines = hunks.flatMap(({ start, end, lines: addedLines }) => {
      const scoreInHunk = createOverlapScorer(addedLines);
      const hunkLines = Array.from({ length: end - start }, (_, offset) => start + offset);
      const removedLines = hunkLines.filter((line) => contentLines.has(line));
      // If the added text is under half as long as the removed text, a few shared terms do not indicate an update.
      const isRewrite = addedLines.join('').length * 2 >= sum(removedLines, (line) => note.lines.getLine(line).length);
      const lostLines = removedLines.filter((line) => {
        const text = note.lines.getLine(line);
        if (findListedTopic(memory, note, line)) return true;
        if (isRewrite && scoreInHunk(text) >= MIN_OVERLAP.sameHunk) return false;
        return scoreInAnyHunk(text) < MIN_OVERLAP.anyHunk && !containsLine(memory, text);
      });
      return isRewrite ? excludeParagraphFragments(note, lostLines) : lostLines;
    });
    const toleratedCount = isDeleted ? contentLines.size * MAX_MERGE_LOSS : 0;
    return lines.length > toleratedCount ? { before: note, lines, isDeleted } : [];
  });
}

/** Excludes lines that are under half of their paragraph: after a rewrite, some wrapped lines match nothing. */
function excludeParagraphFragments({ blocks }: Note, lostLines: readonly number[]): number[] {
  const paragraphs = getLeafBlocks(blocks).filter(({ kind }) => kind === 'paragraph');
  const byParagraph = Map.groupBy(lostLines, (line) => paragraphs.find((block) => contains(block, toLineSpan(line))));
  return [...byParagraph]
    .flatMap(([paragraph, lines]) => (paragraph && lines.length * 2 < paragraph.end - paragraph.start ? [] : lines))
    .sort((a, b) => a - b);
}

/** Returns the body lines that are statements. If a deleted file has none, returns every line with a word. */
export function findContentLines({ lines, bodyLine }: Note, isDeleted = false): number[] {
  const allLines = Array.from({ length: lines.count }, (_, line) => line);
  const statements = allLines.slice(bodyLine).filter((line) => isStatement(lines.getLine(line)));
  return statements.length > 0 || !isDeleted ? statements : allLines.filter((line) => hasWords(lines.getLine(line)));
}

/** False for a heading, a code fence, or a line with too few terms. */
function isStatement(line: string): boolean {
  const minTermCount = /\p{L} \p{L}/u.test(line) ? 1 : 2;
  return !/^#+ |^\s*(?:```|~~~)/.test(line) && tokenizeTerms(line).length >= minTermCount;
}

/** The scorer returns the largest fraction of the terms of `text` that two consecutive `lines` contain. */
function createOverlapScorer(lines: readonly string[]): (text: string) => number {
  const getPostingsByTerm = lazy(() => {
    const termsByLine = lines.map(tokenizeTerms);
    const postings = termsByLine.flatMap((terms, line) =>
      [...new Set([...terms, ...(termsByLine[line + 1] ?? [])])].map((term) => ({ term, line })),
    );
    return Map.groupBy(postings, ({ term }) => term);
  });
  return (text) => {
    const terms = new Set(tokenizeTerms(text));
    const countsByLine = new Map<number, number>();
    let maxCount = 0;
    for (const term of terms) {
      for (const { line } of getPostingsByTerm().get(term) ?? []) {
        const count = (countsByLine.get(line) ?? 0) + 1;
        countsByLine.set(line, count);
        maxCount = Math.max(maxCount, count);
      }
    }
    return maxCount / Math.max(1, terms.size);
  };
}

const MAX_QUOTE_LENGTH = 80;

export interface RecordedLoss extends LostText {
  /** The id of the history record. Undefined if the change is not recorded yet. */
  entry?: string;
  time: string;
}

/** Text that is still missing. */
export interface Loss extends RecordedLoss {
  /** For a deleted topic, its removed index lines. */
  listings: RecordedLoss[];
}

const getOrphanPaths = memoize((memory: Memory) => new Set(findOrphans(memory).map(({ path }) => path)));

/** Returns `recordedLosses` without the lines that `memory` contains again. */
export function findOpenLosses(memory: Memory, recordedLosses: readonly RecordedLoss[]): Loss[] {
  const listings: (RecordedLoss & { topic: string })[] = [];
  const remainingLosses = recordedLosses.map((loss) => {
    const lines = loss.lines.filter((line) => {
      const topic = findListedTopic(memory, loss.before, line);
      if (topic && !memory.notes.has(topic)) listings.push({ ...loss, lines: [line], topic });
      // A removed entry is a loss of its own only if its topic is now an orphan.
      return (!topic || getOrphanPaths(memory).has(topic)) && !containsLine(memory, loss.before.lines.getLine(line));
    });
    return { ...loss, lines };
  });
  const getKey = (path: string): string => normalizeName(getStem(path));
  const listingsByTopic = Map.groupBy(listings, ({ topic }) => getKey(topic));
  return remainingLosses
    .filter(({ lines }) => lines.length > 0)
    .map((loss) => ({ ...loss, listings: (loss.isDeleted && listingsByTopic.get(getKey(loss.before.path))) || [] }));
}

/** Returns `losses` followed by their listings. */
export function flattenLosses(losses: readonly Loss[]): RecordedLoss[] {
  return [...losses, ...losses.flatMap(({ listings }) => listings)];
}

function isWholeFile({ notes }: Memory, { isDeleted, before }: Loss): boolean {
  return isDeleted && !notes.has(before.path);
}

export function formatLossTitle(memory: Memory, loss: Loss): string {
  const { before, lines } = loss;
  return isWholeFile(memory, loss) ? before.path : t('{0} of {1}', formatLineCount(lines.length), before.path);
}

/** Returns the start of the first lost line, as plain text. */
export function formatLossQuote({ before, lines: [firstLine = 0] }: Loss): string {
  return truncateText(stripMarkdown(before.lines.getLine(firstLine)), MAX_QUOTE_LENGTH);
}

export function describeLoss(memory: Memory, loss: Loss): string {
  const { path } = loss.before;
  const date = formatLocalDate(loss.time);
  const quote = formatLossQuote(loss);
  if (isWholeFile(memory, loss))
    return t('{0} was deleted (seen on {1}), and its text occurs nowhere else: “{2}”', path, date, quote);
  const values = [path, date, formatLineCount(loss.lines.length), quote];
  return t('Removed from {0} (seen on {1}), and now nowhere in the folder: {2}, starting with “{3}”', ...values);
}

const IDEOGRAPH_OR_KANA = /[\u3040-\u30FF\u3400-\u9FFF]/g;

/** Returns lower-case words between single spaces, so that comparisons ignore markup, case and wrapping. */
function normalizeWords(text: string): string {
  return ` ${text.toLowerCase().replace(IDEOGRAPH_OR_KANA, ' $& ')} `.replace(/[^\p{L}\p{N}]+/gu, ' ');
}

/** Secrets are redacted, as they are in the history. */
const getNormalizedText = memoize((note: Note) => {
  const text = normalizeWords(redactSecrets(note.text));
  return { text, words: new Set(text.split(' ')) };
});

/** True if any note contains the words of `line` consecutively. */
function containsLine({ notes }: Memory, line: string): boolean {
  const phrase = normalizeWords(line.slice(getLineMarkers(line).length));
  const phraseWords = phrase.split(' ');
  return notes.values().some((note) => {
    const { text, words } = getNormalizedText(note);
    // The set lookup avoids the substring search in nearly every note.
    return phraseWords.every((word) => words.has(word)) && text.includes(phrase);
  });
}

const getReferencesByLine = memoize((note: Note) => Map.groupBy(note.references, ({ line }) => line));

/** If `line` of the old note `before` was an entry, returns the path of its topic, which may no longer exist. */
function findListedTopic(memory: Memory, before: Note, line: number): string | undefined {
  const [reference] = getReferencesByLine(before).get(line) ?? [];
  if (!reference) return undefined;
  if (/\p{L}/u.test(before.text.slice(before.lines.getStartOffset(line), reference.start))) return undefined;
  const target = resolveReference(reference, before, memory);
  if (target.kind === 'missing') return target.isCertain || before.role === 'index' ? target.path : undefined;
  return target.kind === 'note' ? target.path : undefined;
}
