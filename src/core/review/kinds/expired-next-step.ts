// "Next: wire the API" and "来月リリースする予定" describe future work. "Next.js", "Node 20 or later" and "予定表" do not.
import { combinePatterns, concatPatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import type { Quote } from '../model';
import type { Sentence } from '../reviewed-memory';

const NEXT_PREFIX = combinePatterns(
  /^(?:up )?next(?: up| steps?| actions?| tasks?| session| time)?(?=\s*[:：—–]|$)/,
  /^next(?=,? (?:we|I)\b|,| is to\b)/,
  /^(?:(?:still|left) to do|remaining(?: work| tasks| steps)?|follow-ups?)(?=[:：])/,
);
const PLAN_VERB = /\b(?:will|plan\w*|going to|scheduled|due|starts?|ships?|launch\w*|we(?: are|['’]re))|['’]ll/;
const NEXT_PHRASE = combinePatterns(
  /\bnext (?:steps?|tasks?|phase|milestone)(?= (?:is|are|will)\b|:)/,
  // The lookahead comes first, so that the long lookbehind is not tried at every offset.
  concatPatterns(
    new RegExp(`(?=next )(?<=(?:${PLAN_VERB.source})\\b.{0,80})`),
    /(?<!\b(?:the|from) )\bnext (?:week|month|sprint|quarter)\b/,
  ),
  /\b(?:comes?|is|are|up|do \w+|tackle [\w ]{1,30}) next(?=\.?$|;|,? (?:after|once)\b)/,
);
const TODO_MARK = /(?<![\w/.-]|\b(?:[Aa]n?|[Tt]he|[Nn]o|[Aa]ny|as|with|of) )(?:TODOs?(?![A-Z])|To-?dos?(?=:|$))/;
const TODO_AS_NOUN =
  /[\w/.-]\w| ?(?:comments?|lists?|markers?|app|items?|column|コメント|リスト|アプリ|列|[を、,/→]|->|and\b)/;
/** Case-sensitive, unlike the other patterns. */
const TODO_PHRASE = new RegExp(`${TODO_MARK.source}(?!${TODO_AS_NOUN.source})`);
const DEFERRAL = combinePatterns(
  /(?:\b(?:will|plan to|need to|going to|revisit|defer(?:red)?|postponed?|come back)\b|['’]ll\b).{0,80}/,
  /^(?:add|fix|do|remove|clean|migrate|refactor|handle|finish)\b.{0,80}/,
  /\b(?:for|until|comes?) /,
);
const LATER_PHRASE = combinePatterns(
  concatPatterns(
    new RegExp(`(?=later)(?<=${DEFERRAL.source})`),
    /(?<!\b(?:or|and|no|(?:second|minute|hour|day|week|month|year)s?) )/,
    /\blater\b(?= ?[.,;:)]|$| (?:on|this|once|when|after)\b)/,
  ),
  /^later(?=:|,? (?:we will|we['’]ll))/,
);
const NEXT_PHRASE_JA = combinePatterns(
  /(?<=^|[:：] ?|(?:済み?|完了|終わり|ので|、(?=次は))、?)次(?:に|は)(?!.*(?:た。?$|とき|場合|際))/,
  /次の(?:ステップ|タスク|作業|アクション)(?=[:：は]|$)/,
  /次回(?=[:：はに])|残タスク|残作業|来(?:週|月)(?![のまで分])/,
);
const PLANNED_PHRASE_JA = concatPatterns(
  /(?<=[るう]|対応|実装|リリース|移行|着手|削除|廃止|導入|追加|公開|修正|開始|完了|変更|を|の)/,
  /予定(?=です|である|だ。|[。、)）(（:：]|$)/,
);
const LATER_PHRASE_JA =
  /(?<![のた前直午最以背\d]|んだ|[時分秒日])(?:後で|あとで)(?!も|.*(?:た。?$|ように|よう、|ため|と、|ても))/;
const FUTURE_WORK_PATTERNS = [
  NEXT_PREFIX,
  NEXT_PHRASE,
  TODO_PHRASE,
  LATER_PHRASE,
  NEXT_PHRASE_JA,
  PLANNED_PHRASE_JA,
  LATER_PHRASE_JA,
];
/** A description of product behavior or of a precedence order. */
const GENERAL_STATEMENT = combinePatterns(
  /^(?:if|when|whenever|once|each|every|\w+s (?:that|which|who))\b/,
  createWordPattern('so that, users? (?:can|may|will), can be, retried, automatically'),
  /(?:(?:仕様|仕組み)(?:です|だ)?|(?:でき|され|られ|われ|可能にな)(?:る|ます)|可能)。?$/,
  createPhrasePattern('毎[日週月], 月末締め, 最優先, 最後に, 多い, 多く'),
);
/** In a procedure, "next" introduces a step. Near "Next.js", it is a product name. */
const PROCEDURE = /^(?:first|start by)\b|^(?:まず|最初に|はじめに)|手順|\bNext\.js/i;
/** Without this wording, a "How to apply" sentence describes any future occasion. */
const EXPLICIT_TASK = /\bnext steps?(?: is| are|:)|TODO:|次の(?:ステップ|タスク|作業)は/i;
const NO_REMAINING_WORK =
  /^(?:none|nothing|all (?:done|completed?)|done)\b|^(?:特に)?(?:なし|無し)|^(?:すべて|全て)完了/i;
const PROCEDURE_STEP = /^next,|次に/i;

export function findNextStepQuote(sentences: readonly Sentence[]): Quote | undefined {
  const isProcedure = sentences.some(({ text }) => PROCEDURE.test(text));
  for (const [index, sentence] of sentences.entries()) {
    if (sentence.role === 'reason' || (sentence.role === 'method' && !EXPLICIT_TASK.test(sentence.text))) continue;
    if (sentence.role === 'heading' && NO_REMAINING_WORK.test(sentences[index + 1]?.text ?? 'None')) continue;
    const prose = sentence.text.replace(/`[^`]*`|"[^"]*"|「[^」]*」/g, '_');
    if (GENERAL_STATEMENT.test(prose) && !prose.includes('TODO:')) continue;
    for (const pattern of FUTURE_WORK_PATTERNS) {
      const highlight = pattern.exec(prose)?.[0];
      if (highlight && !isFollowedByNone(prose, highlight) && !(isProcedure && PROCEDURE_STEP.test(prose)))
        return { ...sentence, highlight };
    }
  }
  return undefined;
}

function isFollowedByNone(prose: string, highlight: string): boolean {
  const value = /^ ?[:：は] ?(.*)/.exec(prose.slice(prose.indexOf(highlight) + highlight.length))?.[1];
  return NO_REMAINING_WORK.test(value ?? '');
}
