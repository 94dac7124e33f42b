// Keywords that indicate the status of a task.
import { combinePatterns, createPhrasePattern, concatPatterns, createWordPattern } from './patterns';
import { stripParentheticals } from './strip-markdown';

export const FINISHED_PATTERN = combinePatterns(
  createWordPattern('completed?, finished, done, closed, merged, shipped, resolved, released'),
  createPhrasePattern('✅, ✓, 完了, 対応済, 解決済, リリース済, 已完成'),
);
const WORK_ITEM = createWordPattern('stor(?:y|ies), bug, pr, issue, epic, sprint, task, wave, round, gap');
const LOG_TITLE = combinePatterns(
  concatPatterns(/^\W*(?:notes on |review of )?/, WORK_ITEM, /[ -]#?\d/),
  createWordPattern('^session, ^notes on, history, changelog, (?:work|run|session|review) log'),
  createWordPattern('(?:sync|run|review) (?:details|summary|findings)'),
  createPhrasePattern('作業(?:ログ|記録), 履歴, ^セッション'),
);
export const OPEN_PATTERN = combinePatterns(
  createWordPattern('current, in progress, open, next, todo, pending, known, remaining, blocked, wip'),
  createWordPattern('not (?:yet|done|finished|completed?), definition'),
  createPhrasePattern('未完了, 対応中, 進行中, 現在, 次[のに回], 残'),
);

export function isLogHeading(heading: string): boolean {
  // "(done)" describes the section, but "(learned when X shipped)" does not.
  const unwrappedHeading = heading.replace(/[(（]([\d\s,、/-]*[^\s\d()（）]+[\d\s,、/-]*)[)）]/g, ' $1 ');
  const isLog = FINISHED_PATTERN.test(stripParentheticals(unwrappedHeading)) || LOG_TITLE.test(heading);
  return isLog && !OPEN_PATTERN.test(heading);
}
