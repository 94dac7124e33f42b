// Extracts a memory's references to the project, which git can check.
import { memoize } from '../collections';
import { RETIRED_KEYWORD } from '../model/reachability';
import { combinePatterns, concatPatterns, createPhrasePattern, createWordPattern } from '../text/patterns';
import { isLogHeading } from '../text/status-keywords';
import { stripParentheticals } from '../text/strip-markdown';
import { getMemorySentences, type ReviewedMemory, type Sentence } from './reviewed-memory';

// Historical records are excluded, because their outdated names are intentional.
const DATE = /20\d\d-?\d\d-?\d\d/;
const DATED_ENTRY = /^[^:：]{0,40}20\d\d-\d\d-\d\d\)?[:：]/;
const HISTORICAL_MARKER = combinePatterns(
  RETIRED_KEYWORD,
  createWordPattern('historical, snapshot, audit, files (?:reviewed|changed|modified)'),
);
const RECORD_FILENAME = combinePatterns(
  createWordPattern(
    'history, log, reviews, analysis, evaluation, investigation, resolved, confirmed, coverage, specs?, status',
  ),
  /\b(?:story|issue|epic|pr|bug)\W*\d|\d.*\breview\b|\breview\b.*\d/,
  createPhrasePattern('履歴, 調査, 記録'),
);

/** Returns the body sentences that describe the present state. The description and hook are not included. */
const getCurrentSentences = memoize((reviewed: ReviewedMemory): Sentence[] => {
  if (isHistoricalRecord(reviewed)) return [];
  let isInHistoricalSection = false;
  return getMemorySentences(reviewed).filter(({ text, role, isDone }) => {
    // `isHistoricalRecord` has checked an inline section's heading, whose date is only that of its last update.
    if (role === 'heading' && !reviewed.inlineSection)
      isInHistoricalSection = DATE.test(text) || HISTORICAL_MARKER.test(text);
    // Headings are excluded, because updating one would break links to its anchor.
    return role !== 'heading' && role !== 'reason' && !isInHistoricalSection && !isDone && !DATED_ENTRY.test(text);
  });
});

function isHistoricalRecord({ title, heading = '', note, body, inlineSection }: ReviewedMemory): boolean {
  const [firstLine = ''] = body.trimStart().split('\n', 1);
  if (HISTORICAL_MARKER.test(`${title} ${heading} ${/^[#>*]/.test(firstLine) ? firstLine : ''}`)) return true;
  return inlineSection
    ? isLogHeading(title.replace(/\(.*\)/, ''))
    : DATE.test(note.path) || RECORD_FILENAME.test(note.path.replaceAll('_', ' '));
}

/** A project path or identifier that a memory assumes to exist. */
export interface ProjectMention {
  name: string;
  /** A directory's `name` ends in a slash. */
  kind: 'path' | 'identifier';
  sentence: Sentence;
  /** The sentence may not assert that `name` exists now, so only git evidence can report it. */
  isUncertain: boolean;
}

const PATH_START = /(?<![\w/\\.~@:$*{}<>[\]-])(?:\.\/)?/;
const FILE_OR_DIRECTORY = /(?:\.?\w[\w.-]{0,80}\/){1,12}(?:\w[\w.-]{0,80}\.[a-z][a-z\d]{0,5}|(?=[`\s]|\.?$))/;
const QUOTED_WITHOUT_EXTENSION = /(?<=`)(?:\.\w+\/|(?:\w[\w-]{0,80}\/){2,12})[\w-]{1,80}(?=`)/;
const PATH_END = /(?![\w/*{<[(-]|\.\w)/;
/** A file path, or a directory path with a trailing slash. Globs, URLs and absolute paths do not match. */
const PATH = new RegExp(
  `${PATH_START.source}(${FILE_OR_DIRECTORY.source}|${QUOTED_WITHOUT_EXTENSION.source})${PATH_END.source}`,
  'g',
);
const PLACEHOLDER = /\b(?:foo|bar|baz|xxx?|yyyy|example|your|my|name|path\/to)\b|YYYY|NNN|XX|[a-z]Name[/.]/i;
const ABSENT_OR_EXAMPLE = combinePatterns(
  createWordPattern(
    'gone, missing, obsolete, retired, removed?, deleted, renamed, moved, replaced, dropped, eliminated, no longer, changed to',
    'used to, formerly, previous(?:ly)?, old, legacy, not exist, has no, there is no, never create, instead of',
    "(?:do not|don['’]t|never) use, not committed, e\\.g, for example, such as, (?:classes|files|functions|components|types) like",
  ),
  createPhrasePattern(
    '削除, 廃止, 移動, 以前, 旧, だった, あった, 例[:：え], に変更済み, 存在しない, なし, 不要, 删, 移除, 退役, 并入, 統合',
  ),
  /\.\w+ ?→ ?[\w/-]+\.\w/,
  /改名|リネーム/,
);
const PAST_REPORT = combinePatterns(
  concatPatterns(/^\W*/, createWordPattern('created, added, wrote, updated, fixed')),
  createWordPattern('was, were, had'),
);
/** The sentence may refer to the past, the future or another repository. */
const UNCERTAIN = combinePatterns(
  createWordPattern(
    "once, never, not, don['’]t, instead, new, creates?, will, generate[ds]?, writes, outputs?, like",
    'branch, upstream, repo(?:sitory)?(?! root), library, package, server, container',
  ),
  createPhrasePattern('新規, 新しい, 作成, 生成, 出力, 予定, ない, ブランチ, リポジトリ, サーバー'),
);
const FILE_NAME = /(?<![\w/.*}>-])\w[\w.-]{2,80}\.[a-z]{1,6}(?![\w/(-]|\.\w)/g;
const CODE_SPAN = /`[^`]{4,120}`/g;
/** camelCase or snake_case with several words, which excludes ordinary English words. */
const IDENTIFIER = /(?<![\w*{-])(?=\w{8})_?[A-Za-z]\w{0,80}(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w{1,80}(?![\w*{-])/g;

export const findProjectMentions = memoize((reviewed: ReviewedMemory): ProjectMention[] => {
  if (isHistoricalRecord(reviewed)) return [];
  const mentions = [...getCurrentSentences(reviewed), ...reviewed.labels].flatMap(extractMentions);
  // If any sentence says that a name is absent, its other mentions are historical.
  const absentNames = new Set(mentions.flatMap(({ name, isAbsent }) => (isAbsent ? name : [])));
  return mentions.filter(({ name }) => !absentNames.has(name));
});

function extractMentions(sentence: Sentence): (ProjectMention & { isAbsent: boolean })[] {
  const { text } = sentence;
  const paths = [...Array.from(text.matchAll(PATH), ([, path = '']) => path), ...(text.match(FILE_NAME) ?? [])];
  // An identifier in parentheses is usually an example, and one of more than four words is a test name.
  const remainingText = stripParentheticals(text).replace(PATH, '').replace(FILE_NAME, '');
  const identifiers = (remainingText.match(IDENTIFIER) ?? []).filter((name) => name.split('_').length <= 4);
  if (paths.length + identifiers.length === 0) return [];
  const prose = text.replace(CODE_SPAN, '').replace(PATH, '');
  if (PAST_REPORT.test(prose)) return [];
  const context = { sentence, isAbsent: ABSENT_OR_EXAMPLE.test(prose), isUncertain: UNCERTAIN.test(prose) };
  const names = [...paths.filter((path) => !PLACEHOLDER.test(path)), ...identifiers];
  return names.map((name) => ({ ...context, name, kind: paths.includes(name) ? 'path' : 'identifier' }));
}

/** A pull request or branch that a memory describes as unmerged. */
export interface PendingMerge {
  /** As in `#12` or `feat/export`. */
  name: string;
  sentence: Sentence;
  /** The modification time of the memory. */
  modified: number;
}

const PULL_REQUEST_OR_BRANCH =
  /(?<=\b(?:PRs?|pull request) ?)#\d{1,6}\b|\b(?:feat|feature|fix|chore|refactor|claude)\/[\w./-]*\w|(?<=\bbranch `?)\w[\w./-]*\w/gi;
const NOT_MERGED = combinePatterns(
  createWordPattern(
    'unmerged, uncommitted, not (?:yet )?(?:merged|pushed|committed), (?:awaiting|pending|waiting (?:for|on)) (?:\\w+ )?(?:review|merge), in review',
  ),
  /(?<=#\d+\W{1,4}(?:is |still ){0,2})open\b|\bopen PR\b/,
  createPhrasePattern('未マージ, 未コミット, マージ待ち, レビュー待ち, レビュー中, 未合'),
);
const MERGED = combinePatterns(
  /(?<!not |yet |once |when |until |be )\b(?:merged|landed|shipped)\b/,
  createPhrasePattern('マージ済, 已合'),
);
/** Status words more than this many characters from a name may refer to a different name. */
const CONTEXT_LENGTH = 60;

export const findPendingMerges = memoize((reviewed: ReviewedMemory): PendingMerge[] => {
  const currentSentences = new Set([...reviewed.labels, ...getCurrentSentences(reviewed)]);
  const mentions = [...reviewed.labels, ...getMemorySentences(reviewed)].flatMap((sentence) =>
    Array.from(sentence.text.matchAll(PULL_REQUEST_OR_BRANCH), ({ 0: name, index }) => {
      const context = sentence.text.slice(Math.max(0, index - CONTEXT_LENGTH), index + name.length + CONTEXT_LENGTH);
      return { name, sentence, context, modified: reviewed.note.modified };
    }),
  );
  const mergedNames = new Set(mentions.flatMap(({ name, context }) => (MERGED.test(context) ? name : [])));
  return mentions.filter(({ name, sentence, context }) => {
    if (!currentSentences.has(sentence) || sentence.text.startsWith('|')) return false;
    // A later sentence can report the merge, but a description or hook is read without the body.
    return NOT_MERGED.test(context) && !MERGED.test(context) && (sentence.role === 'label' || !mergedNames.has(name));
  });
});

/** A dependency version or a constant's value that a memory states. */
export interface StatedValue {
  /** The matched text, such as `Tailwind CSS 3.4` or `MAX_URLS = 8`. */
  name: string;
  kind: 'version' | 'constant';
  /** The constant's identifier, or the package name normalized by `toPackageKey`. */
  key: string;
  value: string;
  sentence: Sentence;
}

const CONSTANT = /\b([A-Z]\w*(?:[a-z][A-Z]|_[A-Z])\w+) ?= ?(\d[\d_]*(?:\.\d+)?)(?![\w*]|,\d| ?[*+×])/g;
/** A minimum version, such as `14+`, does not match. */
const VERSION =
  /(?<![\w/.@-])([A-Za-z][\w.-]{2,40}(?: CSS)?)(?: v?|@)[~^]?(\d+(?:\.\d+){0,2})(?![\w+%]|\.\d|以[降上])/g;

export const findStatedValues = memoize((reviewed: ReviewedMemory): StatedValue[] =>
  getCurrentSentences(reviewed).flatMap((sentence) => {
    const { text } = sentence;
    if (!/\d/.test(text) || text.startsWith('|') || ABSENT_OR_EXAMPLE.test(text) || PAST_REPORT.test(text)) return [];
    const extractValues = (pattern: RegExp, kind: StatedValue['kind']): StatedValue[] =>
      Array.from(text.matchAll(pattern), ([name, key = '', value = '']) => {
        return { name, kind, key: kind === 'version' ? toPackageKey(key) : key, value, sentence };
      });
    return [...extractValues(CONSTANT, 'constant'), ...extractValues(VERSION, 'version')];
  }),
);

/** Normalizes a package name: "Next.js" becomes `next`, and "Tailwind CSS" becomes `tailwindcss`. */
export function toPackageKey(name: string): string {
  return name.toLowerCase().replace(/\.js$|[ _-]/g, '');
}

/** Compares constants numerically, and versions by semver compatibility: the major, or the minor of 0.x. */
export function isSameValue({ kind, value }: StatedValue, actual: string): boolean {
  if (kind === 'constant') return Number(value.replaceAll('_', '')) === Number(actual.replaceAll('_', ''));
  const getMajor = (version: string): string | undefined => /^(?:0\.)?\d+/.exec(version)?.[0];
  return getMajor(value) === getMajor(actual);
}
