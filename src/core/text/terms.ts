// Texts are compared by their terms: word stems and, because Japanese has no spaces, pairs of kanji. "Always" and
// "never" are stop words, so that a rule and its contradiction count as similar.

const STOP_WORDS = new Set(
  `a about after all also always an and any apply are as at be because been before being both but by can could did do does
  don each every for from had has have he her his how if in instead into is it its just may me must my never no not of on
  once one only or our out please rather she should so such than that the their them then there these they this those to too
  up us use used user uses using via was we were what when whenever where which while who why will with would you your
  必 絶対 常 理由 適用 用方 方法 場合 使 使用 行 際 時`.split(/\s+/),
);
const WORD = /[a-z\d\u00DF-\u024F\u0370-\u052F]+|[\u30A1-\u30FA\u30FC]{2,}|[\u3005\u3400-\u9FFF\uAC00-\uD7AF]+/g;
const INFLECTION_SUFFIX = /(?<=...)(?:ations?|y?ing|i?e[ds]|(?<!s)s|e|l?y|ー)$/;
const FULL_WIDTH = /[\uFF01-\uFF9F]/;

/** Returns the hash of each term in order. Hashes are cheaper to store and compare than strings. */
export function tokenizeTerms(text: string): number[] {
  const terms: number[] = [];
  const addTerm = (term: string): unknown => STOP_WORDS.has(term) || terms.push(computeFnvHash(term));
  for (const word of (FULL_WIDTH.test(text) ? text.normalize('NFKC') : text).toLowerCase().match(WORD) ?? []) {
    const isIdeographic = word >= '\u3400' || word.startsWith('々');
    if (isIdeographic)
      for (let index = 0; index < Math.max(1, word.length - 1); index++) addTerm(word.slice(index, index + 2));
    else if ((word.length > 1 || word <= '9') && !STOP_WORDS.has(word))
      terms.push(computeFnvHash(word.replace(INFLECTION_SUFFIX, '')));
  }
  return terms;
}

/** Returns the hashes of adjacent term pairs, which distinguish a repeated statement from shared vocabulary. */
export function getBigrams(terms: readonly number[]): Set<number> {
  return new Set(terms.slice(1).map((term, index) => (Math.imul(terms[index] ?? 0, 31) + term) >> 1));
}

export function countSharedTerms(a: ReadonlySet<number>, b: ReadonlySet<number>): number {
  if (a.size > b.size) return countSharedTerms(b, a);
  let count = 0;
  for (const term of a) if (b.has(term)) count++;
  return count;
}

/** Dice's coefficient: 1 for equal sets, 0 for disjoint ones. */
export function computeSimilarity(a: ReadonlySet<number>, b: ReadonlySet<number>): number {
  return (2 * countSharedTerms(a, b)) / Math.max(1, a.size + b.size);
}

/** FNV-1a, truncated to 31 bits so that V8 stores it as a small integer. */
export function computeFnvHash(term: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < term.length; index++) value = Math.imul(value ^ term.charCodeAt(index), 0x01000193);
  return value >> 1;
}
