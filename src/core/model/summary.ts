import { getLeafBlocks, type Block } from '../markdown/blocks';
import { parseBlocks } from '../markdown/parse-blocks';
import { maskSecrets } from '../secrets/detect';
import { Lines } from '../text/lines';
import { createPhrasePattern, concatPatterns, createWordPattern } from '../text/patterns';
import { hasRuleKeyword, isLeadIn, selectPartsWithinLength, splitSentences } from '../text/sentences';
import { getLineMarkers, hasWords, isJapanese, stripInlineMarkdown, stripMarkdown } from '../text/strip-markdown';
import { trimPunctuation } from '../text/truncate';
import type { Note } from './note';
import { getStem } from './paths';

export interface Summary {
  title: string;
  /** Returns whole sentences or subheadings of about `maxLength`, if any. Rules may use up to `maxRuleLength`. */
  getHook: (maxLength: number, maxRuleLength?: number) => string;
  rules: string[];
}

const MAX_TITLE_LENGTH = 160;
const MAX_SENTENCE_TITLE_LENGTH = 80;
const MAX_SENTENCE_LENGTH = 300;
const MAX_INPUT_LENGTH = 60_000;

/** Builds an extractive summary of `text` with secrets masked. `fallbackTitle` applies if the text has no title. */
export function summarizeText(text: string, fallbackTitle = ''): Summary {
  const lines = new Lines(maskSecrets(text.slice(0, MAX_INPUT_LENGTH)).replace(/^[ \t]+/, ''));
  const blocks = parseBlocks(lines).blocks.slice(0, text.length > MAX_INPUT_LENGTH ? -1 : undefined);
  const heading = blocks[0]?.kind === 'heading' ? toTitle(getHeadingText(lines, blocks[0])) : '';
  const rest = heading ? blocks.slice(1) : blocks;
  const isJapaneseText = isJapanese(text);
  const ownTitle = heading || inferTitle(lines, rest);
  const title = ownTitle || toTitle(fallbackTitle) || (isJapaneseText ? 'メモ' : 'Notes');

  const statements = extractStatements(lines, rest);
  for (const statement of statements) statement.text = stripTitlePrefix(statement.text, title);
  const sentences = [...new Set(statements.map(({ text }) => text).filter(hasWords))];
  const rules = sentences.filter((sentence) => statements.some(({ text, isRule }) => isRule && text === sentence));
  const getHook = (maxLength: number, maxRuleLength = MAX_SENTENCE_LENGTH): string => {
    const separator = isJapaneseText ? '。' : '; ';
    const retained = selectPartsWithinLength(rules, maxRuleLength);
    // Reserves space for the subject, regardless of the length of the rules.
    const reservedLength = maxRuleLength > MAX_SENTENCE_LENGTH ? maxLength : 0;
    let remainingLength = Math.max(maxLength - retained.join(separator).length, reservedLength);
    const subjects = selectPartsWithinLength(listSubjects(lines, rest), Math.max(remainingLength, maxLength / 2));
    if (subjects.length > 1) return [subjects.join(isJapaneseText ? '、' : ', '), ...retained].join(separator);
    // Takes only a prefix, because a later sentence depends on the earlier ones.
    const leadingSentences = sentences
      .filter((sentence) => !rules.includes(sentence))
      .slice(0, 4)
      .filter(({ length }) => (remainingLength -= length + 2) >= -2);
    const selected = sentences.filter((sentence) => retained.includes(sentence) || leadingSentences.includes(sentence));
    if (selected.length > 0) return selected.join(separator);
    // A slightly long hook is better than none, especially with a fallback title.
    const maxFallbackLength = ownTitle ? maxLength + MAX_SENTENCE_LENGTH / 2 : MAX_SENTENCE_LENGTH;
    return selectPartsWithinLength(sentences.slice(0, 1), maxFallbackLength).join('');
  };
  return { title, getHook, rules };
}

/** Returns the title from the frontmatter, first heading or filename, for use when no entry provides one. */
export function getNoteTitle(note: Note): string {
  const { name } = note.frontmatter;
  const heading = /^\s*#{1,2} +(.+)/.exec(note.body)?.[1];
  if (name && !/^[a-z\d_-]+$/.test(name)) return toTitle(name) || getStem(note.path);
  return toTitle(heading ?? '') || toTitle(convertSlugToWords(name ?? getStem(note.path))) || getStem(note.path);
}

export function getNoteHook(note: Note, maxLength: number): string {
  const { description } = note.frontmatter;
  if (!description) return summarizeText(note.body).getHook(maxLength);
  const text = maskSecrets(description);
  const firstSentence = splitSentences(text).slice(0, 1);
  return shortenText(text, maxLength) || selectPartsWithinLength(firstSentence, MAX_SENTENCE_LENGTH).join('');
}

export function getHeadingText(lines: Lines, heading: Block): string {
  return stripMarkdown(lines.getLine(heading.start)).replace(/ #+$/, '');
}

/** Converts `text` to a title without truncating it. Returns an empty string if it has no words or is too long. */
export function toTitle(text: string): string {
  const words = stripInlineMarkdown(maskSecrets(text))
    .replace(/\s*(?:[—–-]+\s*|[(（])?(?:see|詳細は?)[:：]? ?`?[^\s`]+\.md.*$/i, '')
    .replace(/^[\p{Extended_Pictographic}\uFE0F\s]+/u, '')
    .replaceAll('`', '');
  return hasWords(words) && words.length <= MAX_TITLE_LENGTH ? trimPunctuation(words) : '';
}

/** Returns the rules in `text`, plus as many of its first sentences as fit in `maxLength`. */
export function shortenText(text: string, maxLength: number): string {
  const separator = isJapanese(text) || text.includes('。') ? '。' : '. ';
  const sentences = splitSentences(text).filter((sentence) => !isLeadIn(sentence) || hasRuleKeyword(sentence));
  let remainingLength = maxLength - sentences.filter(hasRuleKeyword).join(separator).length;
  const retained = sentences.filter((part) => hasRuleKeyword(part) || (remainingLength -= part.length + 2) >= -2);
  return trimPunctuation(retained.join(separator).replace(/([!?！？])[.。]/g, '$1'));
}

function convertSlugToWords(name: string): string {
  const words = name.replace(/^(user|feedback|project|reference)[_-](?=.)/, '').replace(/_|(?<!\d)-|-(?!\d)/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Returns the first block's label or short first sentence. A list of several items, a table or code has no title. */
function inferTitle(lines: Lines, [first, second]: readonly Block[]): string {
  if (!first || (first.kind === 'item' && second) || !['item', 'paragraph', 'quote'].includes(first.kind)) return '';
  const text = lines.slice(getLeafBlocks([first])[0] ?? first);
  const [sentence = ''] = splitSentences(text.slice(getLineMarkers(text).length));
  const label = getBlockLabel(lines, first);
  return toTitle(isInformativeTitle(label) ? label : sentence.length <= MAX_SENTENCE_TITLE_LENGTH ? sentence : '');
}

function stripTitlePrefix(sentence: string, title: string): string {
  if (sentence.replaceAll('`', '').startsWith(title) && sentence.length <= title.length + 8) return '';
  const rest = sentence.slice(title.length);
  return sentence.startsWith(title) && /^\s?[:：—–]/.test(rest) ? rest.replace(/^[\s:：—–]+/, '') : sentence;
}

/** Returns the subjects of a text that covers several: its subheadings, or otherwise the labels of its blocks. */
function listSubjects(lines: Lines, blocks: readonly Block[]): string[] {
  const headings = blocks.filter((block) => block.kind === 'heading');
  const minLevel = Math.min(...headings.map((block) => block.level));
  const subheadings = headings.filter((block) => block.level === minLevel).map((block) => getHeadingText(lines, block));
  const labels = blocks.map((block) => getBlockLabel(lines, block)).filter(Boolean);
  const isLabelled = labels.length >= 3 && labels.length * 3 >= blocks.length * 2;
  return filterDistinctTitles(subheadings.length > 1 ? subheadings : isLabelled ? labels : []);
}

/** Returns the informative titles, without duplicates or titles that differ only in their numbers. */
export function filterDistinctTitles(titles: readonly string[]): string[] {
  const groups = Map.groupBy(titles.map(toTitle).filter(isInformativeTitle), (title) => title.replace(/\d+/g, ''));
  return [...groups.values()].flatMap((group) => (new Set(group).size === 1 ? group.slice(0, 1) : []));
}

interface Statement {
  text: string;
  isRule: boolean;
}

const LABEL = /^\*\*([^*]{2,80})\*\*(?=\s*$|\s*[:：—–(-])|^\*\*([^*]{2,80}[:：.])\*\*|^([^:：.。`]{2,40})(?::\s|：)/;
const GENERIC_LABEL = concatPatterns(
  /^(?:key |test )?/,
  createPhrasePattern(
    'why, when, class, task, how to apply, notes?, files?(?: modified| changed)?, status, fix, problem, issue, solution, (?:root )?cause',
    'failure, fix needed, (?:baseline )?note, verdict, impact, total, output location',
    'example, patterns?, result, date, feature, critical, important, warning, rule, symptom, (?:task|step|round) ?#?\\d+',
    '理由, 適用方法, 注意, 重要, 原因, 対策',
  ),
  /$/,
);
/** Labels of metadata, whose values do not describe the subject. */
const METADATA_LABEL = /^(?:class|date|status|severity|branch|commit|日付|状態)$/i;
/** Labels of counterexamples, whose paragraph is misleading unless quoted whole. */
const NEGATIVE_LABEL = createWordPattern("anti-?patterns?, wrong, bad, don['’]t, avoid, NG");
const MAX_LIST_LENGTH = 200;

/**
 * Returns sentences that keep their meaning on an index line: every rule, and the first sentence of each block that has
 * no heading or lead-in. `scope` is the enclosing heading or lead-in.
 *
 *     ### Staging          →   Staging: Never run these: `wipe`, `reset`
 *     Never run these:
 *     - `wipe`
 *     - `reset`
 */
function extractStatements(lines: Lines, sourceBlocks: readonly Block[], scope = ''): Statement[] {
  const blocks = sourceBlocks.flatMap((block) => splitAtLabels(lines, block));
  const statements: Statement[] = [];
  let heading = '';
  let leadIn = '';
  for (const [index, block] of blocks.entries()) {
    const continuesLeadIn = block.kind === 'item' || blocks[index - 1]?.kind === 'paragraph';
    if (!continuesLeadIn || block.kind === 'paragraph' || block.kind === 'heading') leadIn = '';
    const context = leadIn || heading || scope;
    const addStatement = (text: string, label = ''): void => {
      const prefix = [text.startsWith(label) ? '' : label, context].find((name) => name && !GENERIC_LABEL.test(name));
      const isRule = hasRuleKeyword(text);
      if (isRule || (!context && !METADATA_LABEL.test(label)))
        statements.push({ text: prefix ? `${prefix}: ${text}` : text, isRule });
    };

    if (block.kind === 'heading') {
      heading = stripMarkdown(lines.getLine(block.start));
      if (hasRuleKeyword(heading)) statements.push({ text: heading, isRule: true });
    } else if (block.kind === 'table') {
      for (const { start } of block.children) {
        const row = splitSentences(lines.getLine(start).replace(/^\s*\||\|\s*$/g, ''));
        if (row.some(hasRuleKeyword)) addStatement(joinWithRules(row).replaceAll(' | ', ', '));
      }
    } else if (block.kind === 'item' || block.kind === 'quote') {
      statements.push(...extractStatements(lines, block.children, context));
    } else if (block.kind === 'paragraph') {
      const label = getBlockLabel(lines, block);
      const text = lines.slice(block).replace(/\n\s*>/g, '\n');
      const allSentences = splitSentences(text.slice(getLineMarkers(text).length));
      const sentences = NEGATIVE_LABEL.test(label) ? [allSentences.join('. ')] : allSentences;
      const trailingLeadIn = isLeadIn(lines.slice(block)) ? sentences.pop() : undefined;
      if (sentences.length > 0) addStatement(joinWithRules(sentences), label);
      if (trailingLeadIn && hasRuleKeyword(trailingLeadIn))
        addStatement(appendList(lines, trailingLeadIn, blocks.slice(index + 1, index + 40)), label);
      leadIn = trailingLeadIn?.replace(/[:：]$/, '') ?? '';
    }
  }
  return statements;
}

/** Returns the leading label of `block`, such as "Ports" in "**Ports**: …", or an empty string. */
export function getBlockLabel(lines: Lines, block: Block): string {
  if (block.kind !== 'item' && block.kind !== 'paragraph') return '';
  const line = lines.getLine(block.start);
  const match = LABEL.exec(`${line.slice(getLineMarkers(line).length)} `);
  return stripMarkdown(match?.[1] ?? match?.[2] ?? match?.[3] ?? '').replace(/[:：.]$/, '');
}

/** Whether `title` describes its content, unlike "Notes" or "Step 7". */
function isInformativeTitle(title: string): boolean {
  return /\p{L}{3}|\p{sc=Han}{2}/u.test(title) && !GENERIC_LABEL.test(title);
}

/** Splits a paragraph at each line that starts with a bold label, because readers treat those lines as separate. */
function splitAtLabels(lines: Lines, block: Block): Block[] {
  const starts = [block.start];
  for (let line = block.start + 1; block.kind === 'paragraph' && line < block.end; line++)
    if (/^\s*\*\*[^*]{2,40}(?::\*\*|\*\*:)/.test(lines.getLine(line))) starts.push(line);
  return starts.map((start, index) => ({ ...block, start, end: starts[index + 1] ?? block.end }));
}

/** Joins the first sentence and the later rules. Without the first sentence, a rule may lack its subject. */
function joinWithRules(sentences: readonly string[]): string {
  const terminator = isJapanese(sentences.join('')) ? '。' : '. ';
  return sentences.reduce((text, sentence, index) => {
    if (!hasRuleKeyword(sentence)) return text;
    const isAdjacent = index === 1 || hasRuleKeyword(sentences[index - 1] ?? '');
    return text + (isAdjacent ? terminator : ' … ') + sentence;
  });
}

/** Appends the whole list to `leadIn`, or none of it: a partial list would appear complete. */
function appendList(lines: Lines, leadIn: string, nextBlocks: readonly Block[]): string {
  const end = nextBlocks.findIndex(({ kind }) => kind !== 'item');
  const items = nextBlocks.slice(0, end < 0 ? undefined : end).map((item) => stripMarkdown(lines.slice(item)));
  const list = items.join(', ');
  return list && list.length <= MAX_LIST_LENGTH ? `${leadIn} ${list}` : leadIn.replace(/[:：]$/, '');
}
