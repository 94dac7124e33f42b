// Distributes entries over sub-indexes, each of which has one entry at the top of the index.
import type { EditResult } from '../../change/edit-result';
import { memoize } from '../../collections';
import { MAX_ENTRY_LENGTH } from '../../limits';
import type { MemoryType } from '../../markdown/frontmatter';
import { parseTypeHeading } from '../../model/guess-type';
import type { Memory } from '../../model/memory';
import { getEntryTitle, type Entry } from '../../model/outline/entry';
import { findListingsInNote, isSubIndex } from '../../model/outline/listings';
import { getOutline, getParentHeadings } from '../../model/outline/outline';
import { getStem, normalizeName } from '../../model/paths';
import { getNoteTitle, toTitle } from '../../model/summary';
import { Batch } from '../../operations/batch';
import { findWritableTopic, formatIndexText, stageMove, type MoveOperation } from '../../operations/move';
import { mapIncrementally, type Task } from '../../task';
import { concatPatterns, createPhrasePattern } from '../../text/patterns';
import { selectPartsWithinLength } from '../../text/sentences';
import { isJapanese, stripMarkdown } from '../../text/strip-markdown';

export interface FoldResult extends EditResult {
  /** The sub-indexes that were created or extended. */
  paths: string[];
}

type GroupKind = MemoryType | 'notes' | 'indexes';

interface EntryGroup {
  kind: GroupKind;
  subject?: string;
  entries: Entry[];
}

const TITLES = {
  user: ['Older notes on the user', '過去のユーザー情報'],
  feedback: ['Older feedback', '過去のフィードバック'],
  project: ['Older project notes', '過去のプロジェクトメモ'],
  reference: ['Older references', '過去の参照情報'],
  notes: ['Older notes', '過去のメモ'],
  indexes: ['Older indexes', '過去のインデックス'],
} as const;
/** The new entries of one fold share this many characters, in proportion to the sizes of their sub-indexes. */
const SHARED_CHARACTERS = 4500;
const MAX_LISTED_TITLES = 60;

const GENERIC_SUBJECT = concatPatterns(
  /^/,
  createPhrasePattern(
    'topics?, topic files, index, notes?, memory, memories, entries, other, misc, general, トピック, メモ, その他',
    'the, and, for, not, with, from, before, after, via, use, new, fix, fixes, issues?, bugs?, session, plan, status, done',
  ),
  /$/,
);

/** A smaller group would save too little to justify its entry. */
const MIN_GROUP_SIZE = 5;
const MAX_SUBJECTS = 12;
/** The maximum length of an entry whose hook lists the titles of the text in its file. */
export const MAX_LISTING_LENGTH = 1000;

export const getSubIndexEntries = memoize((memory: Memory) =>
  getOutline(memory).entries.filter(({ path }) => isSubIndex(memory.notes.get(path))),
);

export function* foldEntries(memory: Memory, entries: readonly Entry[]): Task<FoldResult> {
  const batch = new Batch(memory);
  const paths: string[] = [];
  for (const group of yield* groupEntries(memory, entries)) {
    // A smaller sub-index is easier to describe in one line, but each one takes a line of the index.
    const capacity = group.kind === 'indexes' ? 40 : Math.min(200, Math.max(30, Math.ceil(memory.topics.length / 64)));
    const remaining = group.entries.toSorted((a, b) => a.start - b.start);
    paths.push(...extendLastSubIndex(batch, group, remaining, capacity));
    while (remaining.length > 0) {
      yield;
      const members = remaining.splice(0, capacity);
      const share = group.kind === 'indexes' ? 0 : (SHARED_CHARACTERS * members.length) / entries.length;
      const maxLength = Math.min(MAX_LISTING_LENGTH, Math.max(MAX_ENTRY_LENGTH, share));
      const move = createSubIndexMove(memory, { ...group, entries: members }, maxLength);
      paths.push(stageMove(batch, move).subject ?? '');
    }
  }
  yield;
  return { ...batch.finish(), paths };
}

/** Returns the English and the Japanese title. */
function getGroupTitles({ kind, subject }: EntryGroup): string[] {
  return TITLES[kind].map((title) => (subject ? `${title}: ${subject}` : title));
}

/** Moves as many of `remaining` as fit to the last existing sub-index of `group`. Returns its path if any moved. */
function extendLastSubIndex(batch: Batch, group: EntryGroup, remaining: Entry[], capacity: number): string[] {
  const { memory } = batch;
  const entry = getSubIndexEntries(memory).findLast((candidate) =>
    getGroupTitles(group).includes(getEntryTitle(memory, candidate).replace(/ \d+$/, '')),
  );
  const note = findWritableTopic(memory, entry?.path);
  if (!entry || !note || remaining.includes(entry)) return [];
  const members = remaining.splice(0, Math.max(0, capacity - findListingsInNote(memory, note).length));
  if (members.length === 0) return [];
  stageMove(batch, { sources: members, destination: note.path });

  // The hook is only ever extended, so that text that someone added to it is not lost.
  const line = memory.index.lines.getLine(entry.start);
  if (group.kind !== 'indexes' && !line.endsWith('…')) {
    const end = memory.index.lines.getEndOffset(entry.start);
    const text = getListSeparator(line) + (listContents(memory, members, MAX_LISTING_LENGTH - line.length) || '…');
    batch.builder.reword(memory.index, { start: end, end }, text);
  }
  return [note.path];
}

function createSubIndexMove(memory: Memory, group: EntryGroup, maxLength: number): MoveOperation {
  const { kind, subject, entries } = group;
  const title = getGroupTitles(group)[isJapanese(formatIndexText(memory, entries)) ? 1 : 0] ?? '';
  const getHook = (capacity: number): string => listContents(memory, entries, capacity);
  const type = kind === 'notes' || kind === 'indexes' ? 'reference' : kind;
  const description = `${title}: ${getHook(130)}`;
  return {
    sources: entries,
    destination: { name: subject ?? kind, type, description, modified: memory.context.now, isSubIndex: true },
    entry: { title, getHook, maxLength, position: 'top' },
  };
}

function listContents(memory: Memory, entries: readonly Entry[], capacity: number): string {
  return joinTitles([...new Set(entries.slice(0, MAX_LISTED_TITLES).flatMap(getTitleReader(memory)))], capacity);
}

/** Returns a cached function that lists the titles of the topics that an entry links to. */
const getTitleReader = memoize((memory: Memory) =>
  memoize((entry: Entry): string[] => {
    const otherTitles = getOutline(memory)
      .getLineReferences(entry.start)
      .flatMap(({ reference, target }) => {
        const note = target.path === entry.path ? undefined : memory.notes.get(target.path ?? '');
        return note?.role === 'topic' ? reference.label || getNoteTitle(note) : [];
      });
    // A trailing date says little about the content.
    return [getEntryTitle(memory, entry), ...otherTitles]
      .map((title) => toTitle(title.replace(/\s*(\(20\d\d-\d\d-\d\d\)|20\d\d-\d\d-\d\d)$/, '')))
      .filter(Boolean);
  }),
);

/** Groups entries by subject: their heading, else a word that their file names share, else their type. */
function* groupEntries(memory: Memory, entries: readonly Entry[]): Task<EntryGroup[]> {
  const getKind = ({ path }: Entry): GroupKind => {
    const note = memory.notes.get(path);
    return isSubIndex(note) ? 'indexes' : (note?.type ?? 'notes');
  };
  const ungrouped = new Set(entries);
  const groups: EntryGroup[] = [];
  const topicEntries = entries.filter((entry) => getKind(entry) !== 'indexes');
  for (const getSubjects of [(entry: Entry) => getHeadingSubjects(memory, entry), getFileNameWords]) {
    const remaining = topicEntries.filter((entry) => ungrouped.has(entry));
    const pairs = yield* mapIncrementally(remaining, (entry) =>
      getSubjects(entry).map((subject) => ({ subject, entry })),
    );
    const matchesBySubject = Map.groupBy(pairs.flat(), ({ subject }) => subject);
    const candidates = [...matchesBySubject].sort(([, a], [, b]) => b.length - a.length);
    for (const [subject, matches] of candidates) {
      if (groups.length === MAX_SUBJECTS) break;
      const members = matches.map(({ entry }) => entry).filter((entry) => ungrouped.has(entry));
      if (members.length < MIN_GROUP_SIZE || GENERIC_SUBJECT.test(subject)) continue;
      const kind = members.every((entry) => getKind(entry) === 'feedback') ? 'feedback' : 'notes';
      groups.push({ kind, subject, entries: members });
      for (const entry of members) ungrouped.delete(entry);
    }
  }
  return [...groups, ...[...Map.groupBy(ungrouped, getKind)].map(([kind, members]) => ({ kind, entries: members }))];
}

function getHeadingSubjects(memory: Memory, entry: Entry): string[] {
  const heading = getParentHeadings(memory, entry).findLast(({ kind }) => kind === 'heading');
  const title = heading && toTitle(stripMarkdown(memory.index.lines.getLine(heading.start)));
  const isTypeName = title && !title.includes(' ') && parseTypeHeading(title);
  return title && !isTypeName ? [title] : [];
}

const getFileNameWords = memoize(({ path }: Entry): string[] =>
  [...new Set(normalizeName(getStem(path)).split('-'))].filter((word) => /^\p{L}{3}/u.test(word)),
);

/** Joins as many whole `titles` as fit in `capacity` characters, with an ellipsis if any are omitted. */
export function joinTitles(titles: readonly string[], capacity: number): string {
  const selectedTitles = selectPartsWithinLength(titles, capacity - 3);
  const ellipsis = selectedTitles.length > 0 && selectedTitles.length < titles.length ? ['…'] : [];
  return [...selectedTitles, ...ellipsis].join(getListSeparator(titles.join('')));
}

function getListSeparator(text: string): string {
  return isJapanese(text) ? '、' : '; ';
}
