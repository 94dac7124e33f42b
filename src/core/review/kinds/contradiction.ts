import { t } from '@vscode/l10n';
import { sum } from '../../collections';
import type { Memory } from '../../model/memory';
import { getEntryHook } from '../../model/outline/entry';
import { getEntriesByPath } from '../../model/outline/outline';
import { combinePatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import { FINISHED_PATTERN, OPEN_PATTERN } from '../../text/status-keywords';
import { computeSimilarity, countSharedTerms, tokenizeTerms } from '../../text/terms';
import type { Quote, ReviewInput, Suggestion, SuggestionStream } from '../model';
import { createQuote, formatLocation } from '../quote';
import { getClaims, getDocumentSentences, type ReviewedMemory, type Sentence } from '../reviewed-memory';
import { SimilarityIndex } from '../similarity-index';

const MAX_CLAIMS = 40;
const UNFINISHED = combinePatterns(
  createWordPattern('in progress, wip, pending, unmerged, not (?:yet )?(?:merged|done|started|built|implemented)'),
  createPhrasePattern('未完了, 対応中, 進行中, 未着手'),
);
const OPEN_OR_UNFINISHED = combinePatterns(OPEN_PATTERN, UNFINISHED);
const RULE_WORDING = combinePatterns(
  createWordPattern("always, never, must, only, use, prefer, avoid, do not, don['’]t"),
  createPhrasePattern('必ず, 禁止, ない, こと, する, 使う'),
);

/** Finds rules that contradict each other in nearly the same words, and entries that contradict their topic. */
export function* findContradictions({ memory, memories, documents }: ReviewInput): SuggestionStream {
  const rules = new SimilarityIndex<{ sentence: Sentence; owners: ReviewedMemory[] }>();
  for (const { note } of documents) {
    for (const sentence of getDocumentSentences(note)) {
      if (RULE_WORDING.test(sentence.text)) rules.add({ sentence, owners: [] }, new Set(tokenizeTerms(sentence.text)));
      yield;
    }
  }
  for (const reviewed of memories) {
    let suggestion = reviewed.inlineSection ? undefined : findEntryConflict(reviewed, memory);
    const ownRules = getClaims(reviewed).filter(({ text }) => RULE_WORDING.test(text));
    for (const sentence of ownRules.slice(0, MAX_CLAIMS)) {
      const terms = new Set(tokenizeTerms(sentence.text));
      const opposite = rules
        .findSimilar(terms)
        .find((rule) => !rule.owners.includes(reviewed) && areContradictory(sentence.text, rule.sentence.text));
      rules.add({ sentence, owners: [reviewed] }, terms);
      if (!opposite) continue;
      const message = t('It disagrees with {0}.', formatLocation(opposite.sentence));
      suggestion ??= createSuggestion(message, sentence, opposite.sentence, [reviewed, ...opposite.owners]);
    }
    yield suggestion;
  }
}

function findEntryConflict(reviewed: ReviewedMemory, memory: Memory): Suggestion | undefined {
  const { note, labels } = reviewed;
  const [hook, ...otherHooks] = (getEntriesByPath(memory).get(note.path) ?? [])
    .filter(({ referencesOtherTopics }) => !referencesOtherTopics)
    .map((entry): Quote => ({ note: memory.index, line: entry.start, text: getEntryHook(memory, entry) }));
  if (!hook) return undefined;
  const otherHook = otherHooks.find(({ text }) => hasConflict(hook.text, text) || hasNumberMismatch(hook.text, text));
  if (otherHook) {
    const message = t('The index lists {0} twice, with lines that disagree.', note.path);
    return createSuggestion(message, hook, otherHook, [reviewed]);
  }
  const descriptions = labels.filter((label) => label.note === note);
  const claims = getClaims(reviewed).slice(0, MAX_CLAIMS);
  const conflicting =
    descriptions.find(({ text }) => hasConflict(hook.text, text) || hasCountMismatch(hook.text, text, note.text)) ??
    claims.find(({ text }) => areContradictory(hook.text, text));
  const message = t('Its line in the index disagrees with what {0} says.', note.path);
  return conflicting && createSuggestion(message, hook, conflicting, [reviewed]);
}

function hasConflict(a: string, b: string): boolean {
  return areContradictory(a, b) || isStatusOutdated(a, b) || isStatusOutdated(b, a);
}

function isStatusOutdated(older: string, newer: string): boolean {
  const isOlderUnfinished = UNFINISHED.test(older) && !FINISHED_PATTERN.test(older);
  return isOlderUnfinished && FINISHED_PATTERN.test(newer) && !OPEN_OR_UNFINISHED.test(newer);
}

function createSuggestion(message: string, first: Quote, second: Quote, memories: ReviewedMemory[]): Suggestion {
  return { kind: 'contradiction', message, quotes: [createQuote(first), createQuote(second)], memories };
}

const MIN_SHARED_TERMS = 2;
const MAX_STATEMENT_LENGTH = 240;
const NEGATIVE_WORD = combinePatterns(
  createWordPattern('never, not, no, cannot, avoid, without, removed, deprecated, banned, forbidden'),
  /n['’]t\b/,
  createPhrasePattern('ない, ません, [わせさら]ず, 禁止, 不要, 不可'),
);
const NEGATION = new RegExp(NEGATIVE_WORD, 'gi');
/** Each list holds mutually exclusive choices. */
const ALTERNATIVES = [
  'tabs spaces',
  'npm pnpm yarn bun',
  'pip uv poetry',
  'jest vitest mocha',
  'merge rebase squash',
  'single double',
  'english japanese',
  'camelCase snake_case',
  'タブ スペース',
].map((list) => new Set(tokenizeTerms(list)));
const IMPERATIVE = combinePatterns(
  createWordPattern('always, must, only, use, prefer'),
  createPhrasePattern('必ず, 使[うっ用], にする, こと'),
);
/** Statements with different conditions or contrasts can both be true. */
const QUALIFIER = combinePatterns(
  createWordPattern('if, when, unless, except, instead, but, before, after, until'),
  createPhrasePattern('場合, とき, 以外, なら'),
);

/** A number and the preceding text, which identifies what it measures. */
const NUMBER_WITH_PREFIX = /(\D{0,8})(\d+(?:[.,]\d+)*)/g;
/** An exact count with its unit, as in "14 applications" or "14 件". */
const COUNT = /(?<![\w.#/,:<>~+-])(\d[\d,]*)(?: ([a-z]{3,}s)\b| ?([件個本種]))/gi;

/** Two statements conflict if their terms are nearly equal and the difference is mutually exclusive. */
function areContradictory(a: string, b: string): boolean {
  if (a.length > MAX_STATEMENT_LENGTH || b.length > MAX_STATEMENT_LENGTH) return false;
  const termsA = getAssertedTerms(a);
  const termsB = getAssertedTerms(b);
  if (countSharedTerms(termsA, termsB) < MIN_SHARED_TERMS) return false;
  if (QUALIFIER.exec(a)?.[0].toLowerCase() !== QUALIFIER.exec(b)?.[0].toLowerCase()) return false;

  const negationCount = sum([a, b], (text) => text.match(NEGATION)?.length ?? 0);
  if (negationCount === 1) {
    const isProse = /[a-z][ ,]+[a-z]|[ぁ-ん]/i.test(a + b) && Math.min(a.length, b.length) > 8;
    return isProse && computeSimilarity(termsA, termsB) === 1;
  }
  if (negationCount > 0 || !IMPERATIVE.test(a) || !IMPERATIVE.test(b)) return false;
  const differingTerms = termsA.symmetricDifference(termsB);
  const isSingleSubstitution = differingTerms.size === 2 && termsA.size === termsB.size;
  return isSingleSubstitution && ALTERNATIVES.some((choices) => differingTerms.isSubsetOf(choices));
}

function getAssertedTerms(text: string): Set<number> {
  return new Set(tokenizeTerms(text.replace(NEGATION, ' ').replace(/\bdo(?:es)?\b/gi, '')));
}

/** Detects equal wording with different numbers, as in "the latest release is 54" and "the latest release is 141". */
function hasNumberMismatch(a: string, b: string): boolean {
  const getNumbersByPrefix = (text: string): Map<string, string> =>
    new Map(Array.from(text.matchAll(NUMBER_WITH_PREFIX), ([, prefix = '', number = '']) => [prefix, number]));
  const getWordTerms = (text: string): Set<number> => new Set(tokenizeTerms(text.replace(/\d/g, '')));
  const numbersB = getNumbersByPrefix(b);
  if (![...getNumbersByPrefix(a)].some(([prefix, number]) => numbersB.has(prefix) && !b.includes(number))) return false;
  return getWordTerms(a).size >= MIN_SHARED_TERMS && computeSimilarity(getWordTerms(a), getWordTerms(b)) >= 0.7;
}

/** Returns true if `hook` and `description` count the same unit, and the hook's count is absent from `topicText`. */
function hasCountMismatch(hook: string, description: string, topicText: string): boolean {
  const extractCounts = (text: string): [unit: string, count: string][] =>
    Array.from(text.matchAll(COUNT), ([, count = '', noun, counter = '']) => [noun ?? counter, count]);
  const describedCounts = new Map(extractCounts(description));
  const isInTopic = (count: string): boolean => new RegExp(`(?<!\\d)${count}(?!\\d)`).test(topicText);
  return extractCounts(hook).some(([unit, count]) => describedCounts.has(unit) && !isInTopic(count));
}
