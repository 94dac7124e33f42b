// Splits a directory into the memories under review, and each memory into sentences.
import { memoize } from '../collections';
import { getLeafBlocks, type Block } from '../markdown/blocks';
import type { MemoryType } from '../markdown/frontmatter';
import { guessType } from '../model/guess-type';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getEntryHook, getEntryTitle } from '../model/outline/entry';
import { getInlineSections, getItemTitle, type InlineSection } from '../model/outline/items';
import { getEntriesByPath, getOutline } from '../model/outline/outline';
import { getNoteTitle } from '../model/summary';
import { maskSecrets } from '../secrets/detect';
import type { Task } from '../task';
import { contains, toLineSpan, type Span } from '../text/lines';
import { hasWords, stripMarkdown } from '../text/strip-markdown';
import { tokenizeTerms } from '../text/terms';

/** One memory under review: a topic, or an inline section of the index. */
export interface ReviewedMemory {
  /** Stable across reviews. */
  id: string;
  note: Note;
  inlineSection?: InlineSection;
  title: string;
  /** The index heading above its entry. */
  heading?: string;
  /** Inferred if the memory declares no type. */
  type: MemoryType | undefined;
  /** The first nonblank line after the frontmatter. */
  line: number;
  body: string;
  /** The description and the hook. */
  labels: Sentence[];
}

/** A longer body usually has several parts, written at different times. */
export const LONG_BODY_LENGTH = 1200;

/** Returns the inline sections in index order, then the topics. Derived data is memoized on these objects. */
export function* listReviewedMemories(memory: Memory): Task<ReviewedMemory[]> {
  const memories: ReviewedMemory[] = [];
  const countsById = new Map<string, number>();
  for (const inlineSection of memory.index.file.problem ? [] : getInlineSections(memory)) {
    const reviewed = describeInlineSection(memory, inlineSection);
    const count = (countsById.get(reviewed.id) ?? 0) + 1;
    countsById.set(reviewed.id, count);
    yield memories.push(count > 1 ? { ...reviewed, id: `${reviewed.id}#${count}` } : reviewed);
  }
  for (const note of memory.topics) if (!note.file.problem) yield memories.push(describeTopic(memory, note));
  return memories;
}

function getBlocks({ note, inlineSection }: ReviewedMemory): Block[] {
  if (!inlineSection) return getReviewedBlocks(note);
  const end = note.lines.getLineIndex(note.lines.getStartOffset(inlineSection.start) + MAX_REVIEWED_LENGTH);
  const nodes = [...(inlineSection.section.isRoot ? [] : [inlineSection.section.heading]), ...inlineSection.details];
  return nodes.flatMap((node) => (node && node.kind !== 'entry' && node.start <= end ? node.block : []));
}

export const getMemorySentences = memoize((reviewed: ReviewedMemory): Sentence[] =>
  extractSentences(reviewed.note, getBlocks(reviewed)),
);

/** Returns the body sentences except headings, reasons and methods. */
export function getClaims(reviewed: ReviewedMemory): Sentence[] {
  return getMemorySentences(reviewed).filter(({ role }) => role === 'claim');
}

export const getMemoryTerms = memoize((reviewed: ReviewedMemory): number[] =>
  tokenizeTerms(reviewed.body.slice(0, MAX_REVIEWED_LENGTH)),
);

function describeTopic(memory: Memory, note: Note): ReviewedMemory {
  const { body, frontmatter, lines } = note;
  const entry = getEntriesByPath(memory).get(note.path)?.[0];
  const title = maskSecrets(entry ? getEntryTitle(memory, entry) : getNoteTitle(note));
  const labels: Sentence[] = [];
  if (frontmatter.description) {
    const line = lines.getLineIndex(Math.max(0, note.text.indexOf('description:')));
    labels.push({ note, line, text: frontmatter.description.slice(0, 2000), role: 'label' });
  }
  if (entry && !entry.referencesOtherTopics)
    labels.push({ note: memory.index, line: entry.start, text: getEntryHook(memory, entry), role: 'label' });
  const type = frontmatter.type ? note.type : guessType(`${note.path.replaceAll('_', ' ')} ${title}`, body);
  const line = lines.getLineIndex(Math.min(note.text.length - body.trimStart().length, note.text.trimEnd().length));
  const heading =
    entry && getOutline(memory).sections.findLast(({ start, isRoot }) => !isRoot && start <= entry.start)?.title;
  return { id: note.path, note, title, heading, type, line, body, labels };
}

function describeInlineSection(memory: Memory, inlineSection: InlineSection): ReviewedMemory {
  const note = memory.index;
  const title = maskSecrets(getItemTitle(memory, inlineSection));
  const body = inlineSection.details.map((node) => note.lines.slice(node)).join('');
  const type = guessType(title, body);
  return { id: `${note.path}#${title}`, note, inlineSection, title, type, line: inlineSection.start, body, labels: [] };
}

/** Returns the memories that contain `line` of `note`. */
export function findOwningMemories(memories: readonly ReviewedMemory[], note: Note, line: number): ReviewedMemory[] {
  const owners = memories.filter((reviewed) => reviewed.note === note);
  return owners.filter(({ inlineSection }) => !inlineSection || contains(inlineSection, toLineSpan(line)));
}

export interface Sentence {
  note: Note;
  line: number;
  /** Without Markdown syntax, except for code spans. */
  text: string;
  /** A `reason` is under "Why" and a `method` under "How to apply". A `label` is a description or a hook. */
  role: 'claim' | 'reason' | 'method' | 'heading' | 'label';
  /** A checked task item, or struck-through text. */
  isDone?: boolean;
}

/** Only this many characters of a file are reviewed. The search for secrets covers the whole file. */
const MAX_REVIEWED_LENGTH = 100_000;

const SENTENCE_END =
  /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc|cf|[A-Z][a-z]{2}|Sept|\d)\.)\s+(?=[^a-z\s])|(?<=[。！？])(?![」）])|(?<=\d\d\.)\s+(?=[A-Z])/;
const REASON_LABEL = /^(?:why|reason|context|background|理由|背景|経緯|なぜ)\s*(?:[:：]|$)/i;
const METHOD_LABEL = /^(?:how to apply|適用方法|適用|使い方)\s*(?:[:：]|$)/i;
const DONE_MARKER = /^\s*(?:[-*+]|\d+\.)\s+(?:\[[xX]\]|~~)|^~~/;
const STATEMENT_START = /^(?:\*\*|[\w ]{2,20}: |TODO)/;
const HAS_MARKUP = /[[*_<\p{Cc}]|^[^\p{L}]|\s\s/u;

/** Splits the prose of `blocks` into sentences. Code blocks are skipped. */
function extractSentences(note: Note, blocks: readonly Block[]): Sentence[] {
  const sentences: Sentence[] = [];
  let sectionRole: Sentence['role'] = 'claim';
  for (const leaf of getLeafBlocks(blocks)) {
    if (leaf.kind !== 'paragraph' && leaf.kind !== 'heading' && leaf.kind !== 'row') continue;
    for (const span of splitStatements(note, leaf)) {
      const source = note.lines.slice(span).slice(0, MAX_REVIEWED_LENGTH).trim();
      const text = HAS_MARKUP.test(source) ? stripMarkdown(maskSecrets(source)) : source.slice(0, 2000);
      const labelledRole = REASON_LABEL.test(text) ? 'reason' : METHOD_LABEL.test(text) ? 'method' : undefined;
      if (leaf.kind === 'heading') sectionRole = labelledRole ?? 'claim';
      const role = leaf.kind === 'heading' ? 'heading' : (labelledRole ?? sectionRole);
      const isDone = DONE_MARKER.test(source);
      let line = span.start;
      for (const part of text.split(SENTENCE_END)) {
        if (span.end > line + 1) line = findLineContaining(part.slice(0, 8), note, line, span.end);
        if (hasWords(part)) sentences.push({ note, line, text: part.trim(), role, isDone });
      }
    }
  }
  return sentences;
}

/** Returns the blocks in the first `MAX_REVIEWED_LENGTH` characters of `note`. */
function getReviewedBlocks(note: Note): Block[] {
  if (note.text.length <= MAX_REVIEWED_LENGTH) return note.blocks;
  return note.withText(note.text.slice(0, MAX_REVIEWED_LENGTH)).blocks;
}

/** Returns the sentences of an instruction file, without its headings. */
export const getDocumentSentences = memoize((note: Note): Sentence[] =>
  extractSentences(note, getReviewedBlocks(note)).filter(({ role }) => role !== 'heading'),
);

/** Splits a paragraph into lines, except that hard-wrapped lines stay in one span. */
function splitStatements({ lines }: Note, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  let spanStart = start;
  for (let line = start + 1; line <= end; line++) {
    const previousLine = line < end ? lines.getLine(line - 1).trimEnd() : '';
    const isWrapped = previousLine.length > 50 && !/[.。:]/.test(previousLine.slice(-1));
    if (isWrapped && !STATEMENT_START.test(lines.getLine(line))) continue;
    spans.push({ start: spanStart, end: line });
    spanStart = line;
  }
  return spans;
}

/** Returns the line of a hard-wrapped statement that contains `text`, or `start` if none does. */
export function findLineContaining(text: string, { lines }: Note, start: number, end = lines.count): number {
  for (let line = start; line < Math.min(end, start + 20); line++) if (lines.getLine(line).includes(text)) return line;
  return start;
}
