import { DAY_MS } from '../limits';
import type { Span } from '../text/lines';

/** A day, month or quarter, with its offsets in the text. */
export interface DateMention extends Span {
  /** Midnight UTC of its last day. */
  day: number;
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH =
  '(?<name>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\\b\\.?';
const YEAR = '(?<year>20\\d\\d)';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
/** Date formats, longest first. They do not match inside a name, a path or a version. */
const DATE_FORMATS = [
  `${YEAR}(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>${DAY}(?:T[\\d:.]{5,12}Z?)?`,
  `(?:(?:${YEAR}|(?:令和|R) ?(?<reiwa>\\d\\d?)) ?年 ?)?(?<month>\\d\\d?) ?月 ?(?:${DAY} ?日|末日?|中|いっぱい)?`,
  `${MONTH} (?:\\d\\d? ?[-–] ?)?${DAY}(?:,? ${YEAR})?`,
  `${DAY} (?:of )?${MONTH}(?:,? ${YEAR})?`,
  `${MONTH},? ${YEAR}`,
  `(?<=end of )${MONTH}`,
  `Q(?<quarter>[1-4]) ${YEAR}`,
  `${YEAR}[ -]?Q(?<quarter>[1-4])`,
  `(?<first>\\d\\d?)[/.](?<second>\\d\\d?)[/.]${YEAR}`,
  `${YEAR}[-/](?<month>\\d\\d)`,
  `(?<month>\\d\\d?)/${DAY}(?= ?(?:[(（][月火水木金土日][)）]|まで))`,
].map((format) => new RegExp(`(?<![\\w/]|\\w[.-])${format}(?![\\w/]|[.-]\\w)`, 'gi'));
const DATE_PREFILTER = new RegExp(`20\\d\\d|\\d ?月|\\d/\\d|\\b${MONTH}`, 'i');
/** A date without a year is assumed to be at most this long before `writtenTime`. */
const LOOKBACK_MS = 90 * DAY_MS;

/** Returns the dates in `text`, sorted by offset. A missing year is inferred from `writtenTime`. */
export function findDates(text: string, writtenTime: number): DateMention[] {
  if (!DATE_PREFILTER.test(text)) return [];
  const dates: DateMention[] = [];
  for (const format of DATE_FORMATS) {
    for (const { 0: match, index: start, groups = {} } of text.matchAll(format)) {
      const end = start + match.trimEnd().replace(/\.$/, '').length;
      const day = parseLastDay(groups, writtenTime);
      if (day && !dates.some((date) => date.start < end && start < date.end)) dates.push({ start, end, day });
    }
  }
  return dates.sort((a, b) => a.start - b.start);
}

export function formatIsoDate(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Returns true if `day` has ended in every time zone. */
export function hasPassed(day: number, now: number): boolean {
  return day + 1.5 * DAY_MS <= now;
}

function parseLastDay(parts: Record<string, string | undefined>, writtenTime: number): number | undefined {
  const { first, second, name, quarter, reiwa } = parts;
  if (first && second) {
    // 3/4/2026 is ambiguous between M/D and D/M, so use the later date.
    const parseAs = (month: string, day: string): number =>
      parseLastDay({ year: parts.year, month, day }, writtenTime) ?? 0;
    return Math.max(parseAs(first, second), parseAs(second, first));
  }
  if (name === 'may') return undefined;
  const month = name ? MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1 : Number(parts.month ?? Number(quarter) * 3);
  if (month < 1 || month > 12 || Number(parts.day) > 31) return undefined;
  const getTimeInYear = (year: number): number =>
    parts.day ? Date.UTC(year, month - 1, Number(parts.day)) : Date.UTC(year, month, 0);
  if (parts.year ?? reiwa) return getTimeInYear(reiwa ? 2018 + Number(reiwa) : Number(parts.year));
  const earliest = writtenTime - LOOKBACK_MS;
  const year = new Date(earliest).getUTCFullYear();
  return getTimeInYear(getTimeInYear(year) < earliest ? year + 1 : year);
}
