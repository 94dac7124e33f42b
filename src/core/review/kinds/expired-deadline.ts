// "Merge freeze until 2026-03-31" and "3月末までに移行する" are deadlines.
// "Released on 2026-03-31" and "2026年3月まではJenkinsを使っていた" are past events.
import { DAY_MS } from '../../limits';
import { combinePatterns, concatPatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import { findDates, hasPassed, type DateMention } from '../dates';
import type { Quote } from '../model';
import type { Sentence } from '../reviewed-memory';

const WEEKDAY = /(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?/;
const FILLER_WORD = createPhrasePattern('the, end, of, eod, at, least, on, is, for, to, set, date, early, mid, late');
/** The filler allowed between a keyword such as "until" and its date. */
const FILLER_BEFORE_DATE = new RegExp(`(?:[ :(—–-]|\\b(?:${FILLER_WORD.source}|${WEEKDAY.source}))*$`);
const DUE_PREFIX = concatPatterns(
  /\b/,
  createPhrasePattern(
    'until, till, due(?: by)?, deadline(?: for [\\w -]{1,40} is)?, no later than, expires?, ends',
    'eta, (?:scheduled|planned|slated) for, target(?:ing|ed|s)?',
  ),
  FILLER_BEFORE_DATE,
);
/** These prepositions need an obligation or a freeze: "rows created before 2024-01-01" is not a deadline. */
const LIMIT_PREFIX = concatPatterns(/\b(?:by|before|through)/, FILLER_BEFORE_DATE);
const OBLIGATION = combinePatterns(
  createWordPattern(
    'must, needs? to, ha(?:ve|s) to, should, will, wants?, aim, goal, plan to, do not',
    "don['’]t, no (?:merges|deploys|releases)",
  ),
  concatPatterns(
    /^/,
    createWordPattern('ship, finish, complete, submit, deliver, migrate, remove, renew, send, release, upgrade, get'),
  ),
);
const DATA_WORD = createWordPattern(
  'created, written, issued, recorded, dated, signed up, registered, made, placed, built, data',
  'rows, records, logs, events, entries, orders, transactions',
);
const DATA_RANGE_PREFIX = combinePatterns(
  concatPatterns(DATA_WORD, /[^,;]{0,25}$/),
  /(?:データ|ログ|レコード|履歴|取引|注文)[^、。]{0,6}$/,
);
const PAST_PREFIX = /\w[^e]ed (?:before|by|through) $|\b(?:history|available|valid for)\b/;
const FREEZE = combinePatterns(
  /\b(?<!\b(?:clock|time) is )(?:freeze|frozen|moratorium|embargo|blackout)\b(?! (?:the )?(?:clock|time|date))/,
  /フリーズ|凍結|(?:マージ|デプロイ|リリース)(?:は|を)?(?:禁止|停止)/,
);
const PERIOD_PREFIX = concatPatterns(
  /\b(?:begins|starts|starting|lifts|through|to|and)|[–〜~～-]|から|freeze:|期間[:：は]/,
  FILLER_BEFORE_DATE,
);
/** Follows an event's date, and makes something due by that event. */
const DUE_BY_THEN = /^[^.。]{0,80}(?:\b(?:before|until|by) then\b|それまで|それより前)/;
const DUE_PREFIX_JA = /(?:期限|期日|締め?切り?|〆切|納期|デッドライン|予定日?|目標)(?:は|が|:|：)?[ 、]*$/;
const WEEKDAY_AND_HOUR_JA = /^ ?(?:[(（].{1,3}[)）])? ?(?:\d\d?[:時]\d{0,2} ?)?/;
const DUE_SUFFIX_JA = concatPatterns(
  WEEKDAY_AND_HOUR_JA,
  combinePatterns(
    /(?:の[^、。]{1,10})?まで(?!の(?!間|期間))|迄/,
    /[がを]?(?:期限|締め?切|〆切)/,
    /[^、。]{0,14}予定(?!表|[ど通]|より)/,
  ),
);
const PAST_TENSE = createWordPattern(
  'was, were, had, did, said, used to, (?:we|it|they|i) (?:\\w+[^e]ed|kept), ran, lasted, ended, lifted',
  'missed, met, shipped',
);
const PAST_TENSE_JA =
  /(?:(?<!決まっ|なっ|決め|決定し|延期し|延期され|延長し|延長され)た|んだ|済み?|完了)(?:[。、が)）]|$)/;
const FINISHED = /(?<!\bbe |\bget \w{1,20} )\b(?:done|completed|finished|resolved)\b|✅|完了して(?:おり|いる。)/;
const EXAMPLE = /\b(?:e\.g|for example)\b|例[:：え]/;
const HISTORICAL = combinePatterns(PAST_TENSE, PAST_TENSE_JA, FINISHED, EXAMPLE);
const RECURRING = /\b(?:every|each|annual(?:ly)?|yearly|fiscal year (?:ends|runs))\b|毎[年月期]|例年/i;

type Deadline = Quote & { day: number };

export function findPassedDeadline(sentences: Sentence[], writtenTime: number, now: number): Deadline | undefined {
  const deadlines = sentences.flatMap((sentence) => {
    // Replace code spans with spaces and normalize full-width digits. The length is preserved, so offsets stay valid.
    const text = sentence.text
      .replace(/`[^`]*[^`\d/-][^`]*`|`/g, (code) => ' '.repeat(code.length))
      .replace(/[０-９／]/g, (character) => character.normalize('NFKC'));
    const dates = findDates(text, writtenTime);
    const dueDate = dates.findLast((date) => isDeadline(text, date, writtenTime));
    if (!dueDate || RECURRING.test(text)) return [];
    const isHistorical = HISTORICAL.test(text.replace(/までに[^、。]*完了(?!して)/, ''));
    const latestDay = Math.max(...dates.map((date) => date.day));
    if (isHistorical && hasPassed(latestDay, now)) return [];
    const day = hasPassed(latestDay, now) ? dueDate.day : latestDay;
    return { ...sentence, highlight: sentence.text.slice(dueDate.start, dueDate.end), day };
  });
  // A future deadline means that the memory is still maintained, or that the date was moved.
  return deadlines.every(({ day }) => hasPassed(day, now)) ? deadlines[0] : undefined;
}

function isDeadline(text: string, { start, end, day }: DateMention, writtenTime: number): boolean {
  const before = text.slice(Math.max(0, start - 80), start);
  const after = text.slice(end, end + 40);
  if (DATA_RANGE_PREFIX.test(before) && !OBLIGATION.test(before)) return false;
  if (DUE_PREFIX.test(before) || DUE_PREFIX_JA.test(before) || DUE_SUFFIX_JA.test(after)) return true;
  if (FREEZE.test(text) && (PERIOD_PREFIX.test(before) || LIMIT_PREFIX.test(before))) return true;
  if (DUE_BY_THEN.test(text.slice(end))) return true;
  const wasInFuture = day + DAY_MS > writtenTime;
  if (LIMIT_PREFIX.test(before))
    return OBLIGATION.test(before) || (!PAST_PREFIX.test(before) && (wasInFuture || OBLIGATION.test(text)));
  if (!/\bon $/.test(before)) return false;
  return (wasInFuture && /\bwill\b|\bis on $/.test(before)) || (OBLIGATION.test(before) && /\bbefore\b/.test(before));
}
