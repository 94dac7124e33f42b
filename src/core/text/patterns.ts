// Composes long patterns from short parts. Every result is case-insensitive.

export function combinePatterns(...parts: RegExp[]): RegExp {
  return new RegExp(parts.map(({ source }) => source).join('|'), 'i');
}

/** Returns a pattern that matches `parts` in sequence. */
export function concatPatterns(...parts: RegExp[]): RegExp {
  return new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), 'i');
}

/** Returns a pattern that matches any phrase in the comma-separated `lists`. A phrase may use RegExp syntax. */
export function createPhrasePattern(...lists: string[]): RegExp {
  return new RegExp(lists.join(', ').replaceAll(', ', '|'), 'i');
}

/** Like `createPhrasePattern`, but matches whole words. Unsuitable for Japanese, which has no word boundaries. */
export function createWordPattern(...lists: string[]): RegExp {
  return concatPatterns(/\b/, createPhrasePattern(...lists), /\b/);
}
