import type { Span } from '../text/lines';
import { findSecrets, mergeOverlappingSpans } from './detect';
import { looksRandom } from './passwords';

const MIN_UNLABELLED_LENGTH = 10;

/** Returns the credential in the span without CRs, so that comparison ignores line endings. */
export function getSecretValue(text: string, { start, end }: Span): string {
  return text.slice(start, end).replaceAll('\r', '');
}

/**
 * Returns the spans at which `values` occur in `text`. A weak password such as "staging" counts only where it is
 * detected as a secret. A long, random value counts wherever it occurs as a whole word.
 */
export function findSecretOccurrences(text: string, values: ReadonlySet<string>): Span[] {
  const spans: Span[] = findSecrets(text).filter((secret) => values.has(getSecretValue(text, secret)));
  for (const value of values) {
    if (value.length < MIN_UNLABELLED_LENGTH || !text.includes(value) || !looksRandom(value)) continue;
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
      const end = start + value.length;
      if (!/[A-Za-z\d]/.test(text.charAt(start - 1) + text.charAt(end))) spans.push({ start, end });
    }
  }
  return mergeOverlappingSpans(spans);
}
