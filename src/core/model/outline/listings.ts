import { SUB_INDEX } from '../../markdown/frontmatter';
import type { Memory } from '../memory';
import type { Note } from '../note';
import type { Span } from '../../text/lines';
import { getEntriesByPath, getOutline } from './outline';

/** The line span that lists the topic at `path` in `note`, which is the index, a sub-index or the archive index. */
export interface Listing extends Span {
  note: Note;
  path: string;
}

/** Returns the top-level items of `note` whose first line references a topic. */
export function findListingsInNote(memory: Memory, note: Note): Listing[] {
  const referencesByLine = Map.groupBy(memory.getReferences(note), ({ reference }) => reference.line);
  return note.blocks.flatMap(({ kind, start, end }) => {
    const path = kind === 'item' ? referencesByLine.get(start)?.[0]?.target.path : undefined;
    return path ? { note, path, start, end } : [];
  });
}

/** Returns the listings of `path` in the index and the sub-indexes, except lines that another topic depends on. */
export function findTopicListings(memory: Memory, path: string): Listing[] {
  const entriesByPath = getEntriesByPath(memory);
  const { getLineReferences } = getOutline(memory);
  const entries = (entriesByPath.get(path) ?? []).filter(({ start, hookStart, referencesOtherTopics }) => {
    if (!referencesOtherTopics) return true;
    const noteReferences = getLineReferences(start).filter(({ target }) => target.kind === 'note');
    return hookStart && noteReferences.every(({ target }) => entriesByPath.has(target.path ?? ''));
  });
  const subIndexes = memory.topics.filter(isSubIndex);
  return [
    ...entries.map(({ start, end }) => ({ note: memory.index, path, start, end })),
    ...subIndexes.flatMap((note) => findListingsInNote(memory, note).filter((listing) => listing.path === path)),
  ];
}

export function isSubIndex(note: Note | undefined): boolean {
  return note?.frontmatter.role === SUB_INDEX;
}

/** Returns the paths of the files that reference `notes` outside their listings. */
export function findOtherReferrers(memory: Memory, notes: readonly Note[]): string[] {
  const removedPaths = new Set(notes.map(({ path }) => path));
  const referrers = notes.flatMap(({ path }) => {
    const listings = findTopicListings(memory, path);
    const isListing = (note: Note, line: number): boolean =>
      listings.some((listing) => listing.note === note && listing.start <= line && line < listing.end);
    return memory.findReferencesTo(path).filter(({ note, reference }) => !isListing(note, reference.line));
  });
  return [...new Set(referrers.map(({ note }) => note.path))].filter((path) => !removedPaths.has(path));
}
