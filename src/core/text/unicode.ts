// Compiling a RegExp that has a Unicode property class takes milliseconds. For the characters that most notes consist
// of, short explicit ranges are equivalent. A test compares them with the property classes for every code point.
import { lazy } from '../collections';

const UPPERCASE = 'A-ZÀ-ÖØ-ÞА-Я';
const LOWERCASE = 'a-zß-öø-ÿа-я';
const CASELESS = String.raw`\u3041-\u3096\u30A1-\u30FA\u30FC\u4E00-\u9FFF\uAC00-\uD7A3`;
const SYMBOLS = String.raw`\xA0-\xA9\xB7\xD7\u2010-\u2027\u2190-\u23FF\u2500-\u2775\u2794-\u2BFF\u3000-\u3002\u3008-\u3011\u30FB\uFF01-\uFF0F\uFF1A-\uFF20\u{1F300}-\u{1FAFF}`;

/** The members of each supported property class among the characters that `UNCOMMON_CHARACTER` does not match. */
const COMMON_RANGES: Record<string, string> = {
  L: UPPERCASE + LOWERCASE + CASELESS,
  Ll: LOWERCASE,
  Lo: CASELESS.replace(String.raw`\u30FC`, ''),
  M: String.raw`\uFE0F`,
  N: String.raw`\d`,
};
const UNCOMMON_CHARACTER = new RegExp(String.raw`[^\0-\x7F${COMMON_RANGES.L}${COMMON_RANGES.M}${SYMBOLS}]`, 'u');

/**
 * Returns the equivalent of `new RegExp(source, 'u').test`.
 * @param source May use the property classes in `COMMON_RANGES`, inside brackets only.
 */
export function createUnicodeMatcher(source: string): (text: string) => boolean {
  const getFullPattern = lazy(() => new RegExp(source, 'u'));
  const getCommonPattern = lazy(() => {
    const expanded = source.replace(/\\p\{(\w+)\}/g, (property, name: string) => COMMON_RANGES[name] ?? property);
    return new RegExp(expanded, 'u');
  });
  return (text) => (UNCOMMON_CHARACTER.test(text) ? getFullPattern() : getCommonPattern()).test(text);
}

export const hasLetter = createUnicodeMatcher(String.raw`[\p{L}]`);
