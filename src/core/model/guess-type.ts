import { lazy } from '../collections';
import { MEMORY_TYPES, type MemoryType } from '../markdown/frontmatter';
import { combinePatterns, createPhrasePattern, createWordPattern } from '../text/patterns';

/** Keywords that suggest each type when they occur in a title. */
const getTitlePatterns = lazy((): Record<MemoryType, RegExp> => ({
  user: combinePatterns(
    createWordPattern('user, about me, profile, persona, who i am'),
    createPhrasePattern('ユーザー?(情報|について|像|の), ^ユーザー?$, プロフィール, 自己紹介, 人物'),
  ),
  feedback: combinePatterns(
    createWordPattern('feedback, rules?, conventions?, guidelines?, preferences?, style, lessons?, corrections?'),
    createWordPattern('mistakes?, polic(y|ies), workflow'),
    createPhrasePattern('フィードバック, ルール, 規約, 規則, 方針, 注意, 禁止, 教訓, 指摘, 好み, 約束'),
  ),
  project: combinePatterns(
    createWordPattern('projects?, status, progress, roadmap, plans?, todo, decisions?, milestones?, migration'),
    createWordPattern('architecture, incident, current'),
    createPhrasePattern('プロジェクト, 進捗, 状況, 計画, 予定, 決定, 課題, 移行, 構成, 障害'),
  ),
  reference: combinePatterns(
    createWordPattern('references?, links?, urls?, commands?, endpoints?, dashboards?, resources?, cheat ?sheet'),
    createWordPattern('paths?, locations?, key files, glossary, contacts?, ports?'),
    createPhrasePattern('参照, 参考, リンク, 一覧, コマンド, 資料, 場所, 用語, 連絡先, 接続先'),
  ),
}));
/** Keywords that suggest each type when they occur in a body. */
const getBodyPatterns = lazy((): Record<MemoryType, RegExp> => ({
  user: combinePatterns(
    createWordPattern('the user (is|works|has|knows|speaks), i am an?, years of experience, time ?zone'),
    createWordPattern('native speaker'),
    createPhrasePattern('ユーザーは, 経験年数, 母語, 得意'),
  ),
  feedback: combinePatterns(
    createWordPattern("always, never, must, do not, don['’]t, avoid, prefer, instead of, make sure, how to apply"),
    createPhrasePattern('必ず, 絶対, 禁止, ないこと, すること, しない, 使わない, べき, 避ける, 常に'),
  ),
  project: combinePatterns(
    createWordPattern('deadline, in progress, decided, shipped, merged, blocked, sprint, \\d{4}-\\d\\d-\\d\\d'),
    createPhrasePattern('締め?切, 期限, 完了, 対応中, 決定, リリース'),
  ),
  reference: combinePatterns(
    /https?:\/\/|^```\w|^\|[-: |]+$/,
    createWordPattern('dashboard, tracked in, documented in, lives in'),
    createPhrasePattern('ダッシュボード, を参照'),
  ),
}));
const TITLE_WEIGHT = 4;

export function guessType(title: string, text: string): MemoryType {
  const sample = text.slice(0, 4000);
  const computeScore = (type: MemoryType): number => {
    const titleScore = getTitlePatterns()[type].test(title) ? TITLE_WEIGHT : 0;
    const matchCount = sample.match(new RegExp(getBodyPatterns()[type], 'gim'))?.length ?? 0;
    // `project` is the default, and wins a tie.
    return titleScore + Math.min(matchCount, TITLE_WEIGHT - 1) + (type === 'project' ? 0.5 : 0);
  };
  return MEMORY_TYPES.reduce((best, type) => (computeScore(type) > computeScore(best) ? type : best));
}

/** Returns the type that a heading such as "Feedback" or "参照" denotes. */
export function parseTypeHeading(title: string): MemoryType | undefined {
  return MEMORY_TYPES.find((type) => getTitlePatterns()[type].test(title));
}
