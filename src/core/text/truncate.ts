import { lazy } from '../collections';
import { isBalanced, SENTENCE_END } from './sentences';

const CLAUSE_END = /[;:,](?=\s)|[、；，]|\s(?=[—–(→]|--\s)|(?=（)/g;

const getSegmenter = lazy(() => new Intl.Segmenter('ja', { granularity: 'word' }));

/**
 * Truncates `text` to `maxLength` for display. Prefers a sentence boundary, then a clause, then a word, and avoids
 * cutting inside code or brackets.
 */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const prefix = text.slice(0, maxLength + 1);
  const boundary =
    findLastBalancedOffset(prefix, findMatchOffsets(prefix, SENTENCE_END), maxLength * 0.3) ??
    findLastBalancedOffset(prefix, findMatchOffsets(prefix, CLAUSE_END), maxLength * 0.45);
  if (boundary) return trimPunctuation(text.slice(0, boundary));

  const offsets = findWordStarts(prefix).filter((offset) => offset < maxLength);
  const end = findLastBalancedOffset(prefix, offsets, maxLength * 0.3) ?? offsets.findLast((offset) => offset > 0);
  const truncated = trimPunctuation(text.slice(0, end ?? maxLength - 1).replace(/\p{Surrogate}$/u, ''));
  return `${isBalanced(truncated) ? truncated : truncated.replaceAll('`', '')}…`;
}

/** Returns the start offsets of the words in `text`, in any script. */
export function findWordStarts(text: string): number[] {
  if (/^[ -~]*$/.test(text)) return findMatchOffsets(text, /(?<= )\S/g);
  // Breaking before hiragana would separate a word from its ending or its particle.
  return [...getSegmenter().segment(text)]
    .filter(({ segment, isWordLike }) => isWordLike && !/^\p{sc=Hiragana}/u.test(segment))
    .map(({ index }) => index)
    .filter((offset) => !/[!-~]{2}/.test(text.slice(Math.max(0, offset - 1), offset + 1)));
}

export function trimPunctuation(text: string): string {
  return text.replace(/[\s.,:;、。：；，—–→-]{1,9}$/, '');
}

function findMatchOffsets(text: string, pattern: RegExp): number[] {
  return [...text.matchAll(pattern)].map(({ index }) => index);
}

function findLastBalancedOffset(text: string, offsets: readonly number[], minOffset: number): number | undefined {
  return offsets.findLast((offset) => offset >= minOffset && isBalanced(text.slice(0, offset)));
}
