// Text that is written to an index consists of whole sentences, because a fragment can invert the meaning.
import { combinePatterns, createPhrasePattern, concatPatterns, createWordPattern } from './patterns';
import { hasWords, MAX_SCANNED_LENGTH, stripInlineMarkdown } from './strip-markdown';

export const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|vs|etc|cf|No|approx|incl))(?<!(?:^|: )\d+)[.!?](?=\s+[^\sa-z])|[。！？]/g;
const OPENING_BRACKETS = '([「『（【“';
const CLOSING_BRACKETS = ')]」』）】”';

const DEPENDENT_WORD = combinePatterns(
  createWordPattern('but, except, exception, unless, however, only, otherwise, instead, then, so, not, or, and'),
  createWordPattern('it, its, this, that, these, those, they, both, must'),
  createPhrasePattern('ただし, 但し, しかし, 例外, それ, これ, その, この, 但, 否则, 除非'),
);
/** Matches the start of a sentence that qualifies the previous sentence or depends on it. */
const DEPENDS_ON_PREVIOUS = concatPatterns(/^/, DEPENDENT_WORD);
const RULE_KEYWORD = combinePatterns(
  createWordPattern("never, always, must, do not, don['’]t, should not, shouldn['’]t, forbidden, prohibited"),
  createWordPattern('not allowed, read (?:this |it )?(?:before|first), mandatory'),
  createPhrasePattern('禁止, 厳禁, 必ず, 絶対, 必須, 常に, [てで]は(?:いけ|なら)(?:ない|ません), ないこと, ないで'),
  createPhrasePattern('べからず, べきで, (?:しない|使わない)(?:。|$), 必须, 不得, 切勿, 严禁, 务必, 不要[^。]'),
);

/** Whether `text` has the keywords of a rule or a prohibition. This heuristic is used only to keep text loaded. */
export function hasRuleKeyword(text: string): boolean {
  return RULE_KEYWORD.test(text);
}

/** Splits `markdown` into plain-text sentences without final periods. A dependent sentence joins its predecessor. */
export function splitSentences(markdown: string): string[] {
  const text = stripInlineMarkdown(markdown);
  const sentences: string[] = [];
  let start = 0;
  for (const { index } of text.matchAll(SENTENCE_END)) {
    const sentence = text.slice(start, index + 1);
    if (sentence.length < 9 || !isBalanced(sentence) || DEPENDS_ON_PREVIOUS.test(text.slice(index + 1).trimStart()))
      continue;
    sentences.push(sentence);
    start = index + 1;
  }
  // Longer input was truncated, so its last sentence is incomplete.
  if (markdown.length <= MAX_SCANNED_LENGTH) sentences.push(text.slice(start));
  return sentences.map((sentence) => sentence.trim().replace(/(?<!\.)[.。]$/, '')).filter(hasWords);
}

/** Returns the `parts` that fit in `maxLength` when joined by a two-character separator, skipping any that do not. */
export function selectPartsWithinLength(parts: readonly string[], maxLength: number): string[] {
  let remainingLength = maxLength + 2;
  return parts.filter(({ length }) => length + 2 <= remainingLength && (remainingLength -= length + 2) >= 0);
}

export function isBalanced(text: string): boolean {
  let depth = 0;
  let inCode = false;
  let inQuotes = false;
  for (const character of text) {
    if (character === '`') inCode = !inCode;
    else if (inCode) continue;
    else if (character === '"') inQuotes = !inQuotes;
    else if (OPENING_BRACKETS.includes(character)) depth++;
    else if (CLOSING_BRACKETS.includes(character) && depth > 0) depth--;
  }
  return depth === 0 && !inCode && !inQuotes;
}

/** Whether `text` ends with a colon, and so introduces the following list, table or code. */
export function isLeadIn(text: string): boolean {
  return /[:：][*_]*\s*$/.test(text.slice(-12));
}
