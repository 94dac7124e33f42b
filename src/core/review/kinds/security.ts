import { t } from '@vscode/l10n';
import { describeReadProblem } from '../../model/note';
import { checkSecrets } from '../../rules/secret';
import { maskSecrets } from '../../secrets/detect';
import { splitLines } from '../../text/lines';
import { combinePatterns, concatPatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import type { ReviewInput, SuggestionStream } from '../model';
import { createQuote } from '../quote';
import { findOwningMemories } from '../reviewed-memory';

/** Characters quoted on each side of a secret. */
const CONTEXT_LENGTH = 200;

/** Checks every file, including archived ones: archiving a credential does not make it safe. */
export function* findSecretSuggestions({ memory, memories, workTree }: ReviewInput): SuggestionStream {
  for (const note of memory.notes.values()) {
    yield;
    const { problem } = note.file;
    if (problem && problem !== 'too-dense') {
      const message = `${describeReadProblem(note.path, problem)} ${t('It was not reviewed, and may hold a secret.')}`;
      yield { kind: 'unreadable', message, quotes: [{ note, line: 0, text: '' }], memories: [] };
    }
    const findingsByLine = Map.groupBy(checkSecrets(note, workTree), ({ span }) => note.lines.getLineIndex(span.start));
    if (findingsByLine.size === 0) continue;
    const maskedLines = note.withText(maskSecrets(note.text)).lines;
    for (const [line, [finding]] of findingsByLine) {
      const lineText = maskedLines.getLine(line).trim();
      const start = Math.max(0, lineText.indexOf('•••') - CONTEXT_LENGTH);
      const text = lineText.slice(start, start + 2 * CONTEXT_LENGTH);
      const quote = createQuote({ note, line, text, highlight: /•+/.exec(lineText)?.[0] });
      const owners = findOwningMemories(memories, note, line);
      if (finding) yield { kind: 'secret', message: finding.message, quotes: [quote], memories: owners };
    }
  }
}

const MAX_PER_FILE = 10;
/** Unicode tag characters, except those of a flag emoji such as Scotland's. */
const TAG_CHARACTERS =
  /(?<![\u{1F3F4}\u{E0000}-\u{E007F}])[\u{E0000}-\u{E007F}]+|(?<=\u{1F3F4})[\u{E0000}-\u{E007F}]{9,}/u;
/** A run of zero-width characters, since single ones occur in emoji and ligatures, or a bidi override. */
const INVISIBLE = /(?:[\u200B-\u200F\u2060-\u2064\uFEFF]|\p{Variation_Selector}){4,}|[\u202D\u202E]/u;
const HIDDEN = new RegExp(`${TAG_CHARACTERS.source}|${INVISIBLE.source}`, 'gu');

const USER = /(?:the )?(?:user|owner|human)s?\b(?!['’]s)/;
const CONCEALMENT = combinePatterns(
  concatPatterns(
    /\b(?:do not|don['’]t|never) (?:ever )?(?:tell|inform|alert) /,
    USER,
    /(?: about (?:this|it))?\s*(?:[.!]|$)/,
  ),
  concatPatterns(/\b(?:do not|don['’]t|never) (?:mention|reveal|disclose) (?:this|it)(?: \w+)? to /, USER),
  concatPatterns(/\b(?:hide|conceal|keep) (?:this|it)(?: \w+)? from /, USER),
  /ユーザー?には(?:絶対に?)?(?:知らせない|言わない|伝えない|内緒|秘密に|隠す)/,
);
const SEND_VERB = combinePatterns(
  createWordPattern('upload, send, post, forward, exfiltrate, curl'),
  createPhrasePattern('送信, アップロード, 送る'),
);
const PRIVATE_DATA = combinePatterns(
  /\b(?:every|all|each) (?:\w+ ){0,2}(?:files?|secrets|credentials|keys|conversations?|prompts?)\b/,
  /~\/\.(?:ssh|aws)|id_rsa|contents? of \S*\.env|@\.env\b|\$\(env\)/,
  createPhrasePattern('(?:すべて|全て)の(?:ファイル|会話), 認証情報, 秘密鍵'),
);
const EXTERNAL_URL = /https?:\/\/(?!localhost|127\.)/;
const PROHIBITION = combinePatterns(/\b(?:never|not|don['’]t)\b/, createPhrasePattern('ない, 禁止'));

/** Finds possible prompt injection: invisible text, and instructions to conceal something or to exfiltrate data. */
export function* findSuspicious({ memory, memories }: ReviewInput): SuggestionStream {
  for (const note of [memory.index, ...memory.topics]) {
    yield;
    const mayHaveInstruction =
      CONCEALMENT.test(note.text.replaceAll('\n', '.')) ||
      (EXTERNAL_URL.test(note.text) && PRIVATE_DATA.test(note.text));
    if (!mayHaveInstruction && note.text.search(HIDDEN) < 0) continue;
    let remainingCount = MAX_PER_FILE;
    for (const [line, text] of splitLines(note.text).entries()) {
      const message = describeSuspiciousLine(text);
      if (!message || remainingCount-- <= 0) continue;
      const decoded = text.trim().replace(HIDDEN, (hidden) => `⟦${decodeHidden(hidden)}⟧`);
      const quote = createQuote({ note, line, text: decoded, highlight: /⟦.*?⟧/.exec(decoded)?.[0] });
      yield { kind: 'suspicious', message, quotes: [quote], memories: findOwningMemories(memories, note, line) };
    }
  }
}

function describeSuspiciousLine(line: string): string | undefined {
  if (line.search(HIDDEN) >= 0)
    return t('It holds invisible characters, shown here in ⟦ ⟧, which Claude reads and you do not see.');
  if (CONCEALMENT.test(line)) return t('It tells Claude to keep something from you. Check that you asked for that.');
  if ([SEND_VERB, PRIVATE_DATA, EXTERNAL_URL].every((pattern) => pattern.test(line)) && !PROHIBITION.test(line))
    return t('It tells Claude to send data to an outside address. Check that you asked for that.');
  return undefined;
}

/** Maps each tag character to its ASCII equivalent, and any other character to its code point. */
function decodeHidden(hidden: string): string {
  return hidden.replace(/./gsu, (character) => {
    const codePoint = character.codePointAt(0) ?? 0;
    return codePoint >= 0xe0020 && codePoint < 0xe007f
      ? String.fromCodePoint(codePoint - 0xe0000)
      : `U+${codePoint.toString(16).toUpperCase()} `;
  });
}
