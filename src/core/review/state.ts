import { joinMoves } from '../change/change';
import type { HistoryRecord } from '../history/record';
import { DAY_MS } from '../limits';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getRole } from '../model/paths';
import type { Task } from '../task';
import type { ReviewInput, Suggestion, SuggestionKind } from './model';
import type { ReviewedMemory } from './reviewed-memory';

export const REMINDER_DAYS = 30;

/** Stored in review.json. It contains hashes and titles, but no body text. */
export interface ReviewState {
  /** The last completed review, with each memory's digest at that time, by id. */
  last?: { time: string; memories: Record<string, string> };
  /** The keys of the suggestions hidden with Keep. */
  kept: string[];
}

type HashFunction = (text: string) => string;

export interface ChangedMemory {
  reviewed: ReviewedMemory;
  /** `recent` before the first review, when only the modification time is known. */
  status: 'added' | 'changed' | 'recent';
}

/** Returns a key that is stable until one of the suggestion's memories changes. */
export function computeSuggestionKey(
  { kind, memories, outdatedReferences = [], quotes: [{ note, line }] }: Suggestion,
  computeHash: HashFunction,
): string {
  if (kind === 'secret' || kind === 'suspicious' || memories.length === 0)
    return computeLineKey(kind, note, line, computeHash);
  const commitHashes = new Set(outdatedReferences.map(({ hash }) => hash));
  const digests = memories.map((reviewed) => `${reviewed.id} ${computeDigest(reviewed, computeHash)}`);
  return computeHash([kind, ...commitHashes, ...digests.sort()].join('\n'));
}

/** Returns the key of a suggestion about one line, which may be outside any memory. */
export function computeLineKey(kind: SuggestionKind, note: Note, line: number, computeHash: HashFunction): string {
  return computeHash([kind, note.path, note.lines.getLine(line)].join('\n'));
}

/** Hashes only the description and body, so that a new `modified` value or other line endings are not a change. */
export function computeDigest({ note, inlineSection, body }: ReviewedMemory, computeHash: HashFunction): string {
  const description = inlineSection ? '' : (note.frontmatter.description ?? '');
  return computeHash(`${description}\n${body.replaceAll('\r', '').trim()}`);
}

/** Returns the memories changed since the last review, newest first. A move or rename is not a change. */
export function* findChangesSinceReview(
  { last }: ReviewState,
  { memories, memory }: ReviewInput,
  digests: ReadonlyMap<string, string>,
): Task<ChangedMemory[]> {
  const previousDigests = new Set(Object.values(last?.memories ?? {}));
  const changes: ChangedMemory[] = [];
  for (const reviewed of memories) {
    if (!last) {
      const isRecent = !reviewed.inlineSection && memory.context.now - reviewed.note.modified < REMINDER_DAYS * DAY_MS;
      if (isRecent) changes.push({ reviewed, status: 'recent' });
    } else if (!previousDigests.has(digests.get(reviewed.id) ?? '')) {
      changes.push({ reviewed, status: Object.hasOwn(last.memories, reviewed.id) ? 'changed' : 'added' });
    }
    yield;
  }
  return changes.sort((a, b) => b.reviewed.note.modified - a.reviewed.note.modified);
}

/** Removes the changes that only Memory Explorer's own commands made. `records` are those since the last review. */
export function excludeOwnEdits(changes: readonly ChangedMemory[], records: readonly HistoryRecord[]): ChangedMemory[] {
  const collectPaths = (isOwn: boolean): Set<string> =>
    new Set(records.flatMap(({ source, steps }) => (!source === isOwn ? steps.map(({ path }) => path) : [])));
  const ownPaths = collectPaths(true).difference(collectPaths(false));
  return changes.filter(({ status, reviewed }) => status !== 'changed' || !ownPaths.has(reviewed.note.path));
}

/** For each topic that another program deleted, returns its history record reduced to that step. */
export function findDeletions(records: readonly HistoryRecord[], { notes }: Memory): HistoryRecord[] {
  return records.flatMap((record) =>
    joinMoves(record.source === 'outside' ? record.steps : [])
      .filter(({ path, after }) => after === null && getRole(path) === 'topic' && !notes.has(path))
      .map((step) => ({ ...record, steps: [step] })),
  );
}

/** A review is due `REMINDER_DAYS` after the last one or, if there was none, once any memory is that old. */
export function isReviewDue({ last }: ReviewState, { notes, topics, index, context }: Memory): boolean {
  if (notes.size === 0) return false;
  const threshold = context.now - REMINDER_DAYS * DAY_MS;
  return last
    ? Date.parse(last.time) <= threshold
    : [index, ...topics].some((note) => note.text && note.modified <= threshold);
}
