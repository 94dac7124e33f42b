import { t } from '@vscode/l10n';
import { memoize, sum } from '../../collections';
import { getStem, normalizeName } from '../../model/paths';
import { hasRuleKeyword } from '../../text/sentences';
import { computeSimilarity, countSharedTerms, getBigrams, tokenizeTerms } from '../../text/terms';
import type { Quote, ReviewInput, Suggestion, SuggestionStream } from '../model';
import { createQuote, formatLocation, quoteBody } from '../quote';
import {
  getClaims,
  getDocumentSentences,
  getMemoryTerms,
  type ReviewedMemory,
  type Sentence,
} from '../reviewed-memory';
import { SimilarityIndex } from '../similarity-index';

const MIN_SIMILARITY = { terms: 0.6, bigrams: 0.2, containment: 0.85 };
const MIN_SHARED_TERMS = 4;
/** Code spans, URLs and numbers, which distinguish otherwise similar memories. */
const LITERAL = /`[^`\n]{1,100}`|\bhttps?:\S{1,200}|\d[\d.:-]{0,20}/g;
const TEST_RUN_TITLE = /^test (?:results|run)\b|^テスト結果/i;

const getTermSet = memoize((reviewed: ReviewedMemory) => new Set(getMemoryTerms(reviewed)));
const getClaimTerms = memoize((reviewed: ReviewedMemory) =>
  getClaims(reviewed).flatMap(({ text }) => tokenizeTerms(text)),
);

/** Reports each memory at most once, paired with the most similar earlier memory. */
export function* findDuplicates({ memories }: ReviewInput): SuggestionStream {
  const earlierMemories = new SimilarityIndex<ReviewedMemory>();
  for (const reviewed of memories) {
    // Test run reports share their wording, and so do memories that contain only code.
    if (TEST_RUN_TITLE.test(reviewed.title) || getClaims(reviewed).length === 0) continue;
    const terms = getTermSet(reviewed);
    const match = earlierMemories.findSimilar(terms).find((candidate) => areDuplicates(reviewed, candidate));
    earlierMemories.add(reviewed, terms);
    // Between an inline section and a topic, the section is always reported as the duplicate.
    if (match?.inlineSection && !reviewed.inlineSection) yield createSuggestion(match, reviewed);
    else yield match && createSuggestion(reviewed, match);
  }
}

function createSuggestion(duplicate: ReviewedMemory, original: ReviewedMemory): Suggestion {
  const name = original.inlineSection ? formatLocation(original) : original.note.path;
  const message = t('It says nearly the same as {0}. Check that the two agree.', name);
  const quotes: Suggestion['quotes'] = [quoteBody(duplicate), quoteBody(original)];
  return { kind: 'duplicate', message, quotes, memories: [duplicate, original] };
}

function areDuplicates(a: ReviewedMemory, b: ReviewedMemory): boolean {
  const sharedCount = countSharedTerms(getTermSet(a), getTermSet(b));
  const minSize = Math.min(getTermSet(a).size, getTermSet(b).size);
  const maxSize = Math.max(getTermSet(a).size, getTermSet(b).size);
  if (sharedCount < MIN_SHARED_TERMS || sharedCount < minSize * 0.3) return false;
  const isContained = minSize >= 10 && sharedCount >= minSize * MIN_SIMILARITY.containment && minSize * 3 >= maxSize;
  // The claims are also compared alone, because one rule is often recorded twice with different reasons.
  const isSimilar =
    areSimilar(getMemoryTerms(a), getMemoryTerms(b), isContained) || areSimilar(getClaimTerms(a), getClaimTerms(b));
  return isSimilar && !haveDifferentSubjects(a, b);
}

function areSimilar(a: readonly number[], b: readonly number[], isContained = false): boolean {
  const setA = new Set(a);
  const setB = new Set(b);
  const hasSimilarTerms =
    countSharedTerms(setA, setB) >= MIN_SHARED_TERMS && computeSimilarity(setA, setB) >= MIN_SIMILARITY.terms;
  if (!isContained && !hasSimilarTerms) return false;
  // Word order is compared only in longer texts.
  return a.length + b.length < 40 || computeSimilarity(getBigrams(a), getBigrams(b)) >= MIN_SIMILARITY.bigrams;
}

/** Detects similar wording about different subjects, such as staging and production. */
function haveDifferentSubjects(a: ReviewedMemory, b: ReviewedMemory): boolean {
  const literalsA = extractLiterals(a);
  const literalsB = extractLiterals(b);
  const hasOwnLiterals = literalsA.difference(literalsB).size >= 2 && literalsB.difference(literalsA).size >= 2;
  return hasOwnLiterals || (hasDistinctName(a, b) && hasDistinctName(b, a)) || haveSameTemplate(a, b);
}

/** Returns true if a term of the title or filename of `reviewed` occurs in its claims but not in `other`. */
function hasDistinctName(reviewed: ReviewedMemory, other: ReviewedMemory): boolean {
  const filename = reviewed.inlineSection ? '' : normalizeName(getStem(reviewed.note.path));
  const nameTerms = tokenizeTerms(`${reviewed.title} ${filename}`);
  return nameTerms.some((term) => getClaimTerms(reviewed).includes(term) && !getTermSet(other).has(term));
}

/** Returns true if the claims are the same sentences with several terms substituted. */
function haveSameTemplate(a: ReviewedMemory, b: ReviewedMemory): boolean {
  const termsA = getClaimTerms(a);
  const termsB = getClaimTerms(b);
  if (termsA.length !== termsB.length) return false;
  const substituted = termsA.filter((term, index) => term !== termsB[index]);
  return substituted.length >= Math.max(2, termsA.length / 5) && substituted.every((term) => !getTermSet(b).has(term));
}

function extractLiterals(reviewed: ReviewedMemory): Set<string> {
  return new Set(getClaims(reviewed).flatMap(({ text }) => text.match(LITERAL) ?? []));
}

const MIN_RESTATED_TERMS = 3;
const MAX_CLAIMS = 40;
/** The fraction of a memory's claims, by length, that the instruction files must also state. */
const MIN_REPEATED_RATIO = 0.55;

type SentenceIndex = SimilarityIndex<{ sentence: Sentence; terms: Set<number> }>;

/** Finds each memory that repeats an instruction file. */
export function* findDocumented({ memories, documents }: ReviewInput): SuggestionStream {
  if (documents.length === 0) return;
  const documentIndex: SentenceIndex = new SimilarityIndex();
  for (const { note } of documents) {
    for (const sentence of getDocumentSentences(note)) {
      const terms = new Set(tokenizeTerms(sentence.text));
      documentIndex.add({ sentence, terms }, terms);
      yield;
    }
  }
  // An inline section that states no rule only summarizes or points to the document, which is harmless.
  for (const reviewed of memories)
    yield !reviewed.inlineSection || hasRuleKeyword(reviewed.body)
      ? findRepetition(reviewed, documentIndex)
      : undefined;
}

function findRepetition(reviewed: ReviewedMemory, documentIndex: SentenceIndex): Suggestion | undefined {
  const claims = getClaims(reviewed).slice(0, MAX_CLAIMS);
  const maxUnmatchedLength = sum(claims, ({ text }) => text.length) * (1 - MIN_REPEATED_RATIO);
  const matches: { claim: Sentence; source: Sentence }[] = [];
  let unmatchedLength = 0;
  for (const claim of claims) {
    const terms = new Set(tokenizeTerms(claim.text));
    const match = documentIndex.findSimilar(terms).find((candidate) => isRestatement(terms, candidate.terms));
    if (match) matches.push({ claim, source: match.sentence });
    else if ((unmatchedLength += claim.text.length) > maxUnmatchedLength) return undefined;
  }
  const [first] = matches;
  if (!first) return undefined;
  const quotedMatches = matches.filter(({ source }) => source.note === first.source.note);
  const quoteSide = (side: 'claim' | 'source'): Quote =>
    createQuote({ ...first[side], text: [...new Set(quotedMatches.map((match) => match[side].text))].join('\n') });
  const message = t('It repeats {0}. Check that the two agree.', formatLocation(first.source));
  return { kind: 'duplicate', message, quotes: [quoteSide('claim'), quoteSide('source')], memories: [reviewed] };
}

function isRestatement(claimTerms: Set<number>, sourceTerms: Set<number>): boolean {
  const sharedCount = countSharedTerms(claimTerms, sourceTerms);
  const isContained = sharedCount >= 5 && sharedCount >= claimTerms.size * 0.85;
  return sharedCount >= MIN_RESTATED_TERMS && (isContained || computeSimilarity(claimTerms, sourceTerms) >= 0.7);
}
