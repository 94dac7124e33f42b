// Finds memories that only record completed work. They form one suggestion, so that they are archived together.
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../limits';
import type { Memory } from '../../model/memory';
import { getEntriesByPath } from '../../model/outline/outline';
import { isPinned } from '../../model/outline/pins';
import { getStem } from '../../model/paths';
import { combinePatterns, concatPatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import { hasRuleKeyword } from '../../text/sentences';
import { FINISHED_PATTERN, OPEN_PATTERN } from '../../text/status-keywords';
import { findDates } from '../dates';
import type { Quote, ReviewInput, SuggestionStream } from '../model';
import { createQuote } from '../quote';
import { getClaims, type ReviewedMemory } from '../reviewed-memory';

const MIN_AGE_DAYS = { supersededLog: 7, resolved: 7, log: 21, done: 30 };
/** A longer body describes the implementation, which is still valid, and not only the outcome. */
const MAX_BODY_LENGTH = { done: 300, resolved: 2500 };
/** A shorter section uses little of the budget, or only points to the list. */
const MIN_LIST_LENGTH = 500;

/** A status of the whole memory, as opposed to a statement that something in it is obsolete. */
const RETIRED_STATUS =
  /^\P{L}*(?:[Ss]uperseded\b|[Oo]bsolete\b|廃止済み?(?:[。:：】）]|$))|(?<!PARTIALLY |PARTLY |[Pp]artially |[Pp]artly )\b(?:SUPERSEDED|HISTORICAL|OBSOLETE)\b|^DEPRECATED\b|\(archived\)|[;,—] superseded by\b/u;
const RESOLVED_STATUS = /(?:^|[.—] )(?:RESOLVED\b|解決済み?(?:[。:：]|$))/;
const DATED_LOG = combinePatterns(
  /^(?:\w+ ){0,2}(?:session|run|review|audit|scan|test result)s?(?: of| on| log| work)?\W{1,3}(?:\w+\W{1,3}){0,2}20\d\d-\d\d-\d\d/,
  /^(?:PR|pull request) #\d+ review\W+20\d\d/,
  /作業(?:ログ|記録)(?![のはをに])/,
);
const COMPLETED_LIST_HEADING = combinePatterns(
  /^(?:recently )?(?:completed|finished) (?:\w+ )?(?:work|tasks|epics|stor(?:y|ies)|sprints|phases|milestones|tickets|issues)\b/,
  /^(?:review|test count|run|scan|sprint) history\b/,
  /^(?:完了(?:した|済みの?)(?:作業|タスク)|作業履歴)/,
);
const OPEN_TASK = /\[ \]|\bTODO\b|\b[Bb]acklog\b|未対応|残[タ作課]|待办/;
const LESSON = combinePatterns(
  createWordPattern(
    'lessons?, learnings?, decisions?, conventions?, workarounds?, gotchas?, pitfalls?, traps?, discover\\w+, breakthrough',
  ),
  createPhrasePattern('教訓, 注意, 教训'),
);

export function* findFinished({ memory, memories }: ReviewInput): SuggestionStream {
  const supersededLogs = findSupersededLogs(memories);
  const quotesByMemory = new Map<ReviewedMemory, Quote>();
  for (const reviewed of memories) {
    yield;
    const evidence = findCompletionEvidence(reviewed, memory.context.now, supersededLogs.has(reviewed));
    if (evidence && !hasPin(reviewed, memory)) quotesByMemory.set(reviewed, createQuote(evidence));
  }
  if (quotesByMemory.size === 0) return;

  // A topic that an unfinished topic links to is still in use.
  const linkedPaths = new Set<string | undefined>();
  for (const reviewed of memories) {
    if (reviewed.inlineSection || quotesByMemory.has(reviewed)) continue;
    for (const { target } of memory.getReferences(reviewed.note)) linkedPaths.add(target.path);
    yield;
  }
  for (const reviewed of quotesByMemory.keys())
    if (!reviewed.inlineSection && linkedPaths.has(reviewed.note.path)) quotesByMemory.delete(reviewed);
  const [firstQuote, ...otherQuotes] = quotesByMemory.values();
  if (!firstQuote) return;
  const message = t('Memories that record finished work, or say that they are superseded: {0}.', quotesByMemory.size);
  yield { kind: 'finished', message, quotes: [firstQuote, ...otherQuotes], memories: [...quotesByMemory.keys()] };
}

function findCompletionEvidence(reviewed: ReviewedMemory, now: number, isSupersededLog: boolean): Quote | undefined {
  const { note, line, title, body, labels, inlineSection } = reviewed;
  const titleQuote = { note, line, text: title };
  const summaries: Quote[] = [titleQuote, ...labels];
  const findMatch = (pattern: RegExp, quotes = summaries): Quote | undefined => {
    const quote = quotes.find(({ text }) => pattern.test(text));
    return quote && { ...quote, highlight: pattern.exec(quote.text)?.[0] };
  };
  // Text directly under the index's title is a warning about the whole index.
  if (inlineSection?.section.isRoot) return undefined;
  const retiredStatus = findMatch(RETIRED_STATUS);
  if (retiredStatus) return retiredStatus;
  if (OPEN_TASK.test(body) || findMatch(OPEN_PATTERN) || findMatch(LESSON)) return undefined;
  if (inlineSection && COMPLETED_LIST_HEADING.test(title))
    return body.length < MIN_LIST_LENGTH || /\b(?:open|in progress|planned)\b/i.test(body) ? undefined : titleQuote;
  if ((note.type ?? 'project') !== 'project') return undefined;

  const ageDays = (now - getWrittenTime(reviewed)) / DAY_MS;
  if (isSupersededLog) return ageDays >= MIN_AGE_DAYS.supersededLog ? titleQuote : undefined;
  // The newest findings of a series may still be open.
  if (isRunLog(reviewed))
    return ageDays >= MIN_AGE_DAYS.log && !/findings|audit|review/i.test(note.path) ? titleQuote : undefined;
  if (hasRuleKeyword(body) || LESSON.test(body)) return undefined;
  const isShort = body.length <= MAX_BODY_LENGTH.done;
  const isProjectNote = inlineSection !== undefined || reviewed.type === 'project';
  return (
    (ageDays >= MIN_AGE_DAYS.log &&
      findMatch(DATED_LOG, isShort ? [...summaries, ...getClaims(reviewed)] : summaries)) ||
    (ageDays >= MIN_AGE_DAYS.resolved && body.length <= MAX_BODY_LENGTH.resolved && findMatch(RESOLVED_STATUS)) ||
    (ageDays >= MIN_AGE_DAYS.done && isShort && isProjectNote && findMatch(FINISHED_PATTERN)) ||
    undefined
  );
}

/** The index's modification time does not date its sections, so a date in the heading takes precedence. */
function getWrittenTime({ note, title, inlineSection }: ReviewedMemory): number {
  const headingDate = inlineSection && /20\d\d/.test(title) ? findDates(title, note.modified).at(-1) : undefined;
  return headingDate?.day ?? note.modified;
}

function hasPin({ note, inlineSection }: ReviewedMemory, memory: Memory): boolean {
  const items = inlineSection ? [inlineSection] : (getEntriesByPath(memory).get(note.path) ?? []);
  return items.some((item) => isPinned(memory, item));
}

const RUN_NOUN = combinePatterns(
  createWordPattern('session, (?:test|scan|run) (?:results?|runs?|log), findings, audit'),
  createPhrasePattern('セッション, 作業(?:ログ|記録)'),
);
const RECORD_NOUN = createPhrasePattern('log, notes?, results?, summary');
/** The number must end the name, since `session_30_min_timeout` is not a log. */
const DATE_OR_NUMBER = combinePatterns(/20\d\d ?\d\d/, new RegExp(`\\d{1,3}(?: (?:${RECORD_NOUN.source}))?$`));
const LOG_FILENAME = combinePatterns(
  concatPatterns(RUN_NOUN, new RegExp(` ?(?:(?:${RECORD_NOUN.source}) )?`), DATE_OR_NUMBER),
  /\d (?:results|findings)$|^review .*20\d\d \d\d \d\d/,
);

/** Recognizes a session or run log by its filename. */
function isRunLog({ note, inlineSection }: ReviewedMemory): boolean {
  return !inlineSection && LOG_FILENAME.test(getStem(note.path).replace(/[_-]|(?<=[a-z])(?=\d)/g, ' '));
}

/** Returns all but the newest log of each series, such as `session9.md` and `session10.md`. */
function findSupersededLogs(memories: readonly ReviewedMemory[]): Set<ReviewedMemory> {
  const series = Map.groupBy(memories.filter(isRunLog), ({ note }) => note.path.replace(/\d.*|(?<=^review)[_-].*/, ''));
  const compareByAge = ({ note: a }: ReviewedMemory, { note: b }: ReviewedMemory): number =>
    a.modified - b.modified || a.path.localeCompare(b.path, 'en', { numeric: true });
  return new Set([...series.values()].flatMap((logs) => logs.sort(compareByAge).slice(0, -1)));
}
