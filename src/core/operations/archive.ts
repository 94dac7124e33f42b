// Archives, restores and deletes topics together with their entries.
// The archive's index stores the entries of archived topics, each under a comment that records its position:
//
//   <!-- {"topic":"deploy.md","lines":1,"under":"Releases","after":"Tags — sign them","before":"Rollback"} -->
//   - [Deploy](deploy.md) — staging first
import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { composeEdits, editEach, extendEdit, type EditResult } from '../change/edit-result';
import { outdentLines, removeSpans } from '../change/index-lines';
import { requireNote } from '../change/relocate-span';
import { UserError } from '../errors';
import { formatShortList } from '../format';
import { parseJson } from '../json';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { findListingsInNote, findTopicListings, type Listing } from '../model/outline/listings';
import { getOutline } from '../model/outline/outline';
import { isPinned } from '../model/outline/pins';
import { ARCHIVE, ARCHIVE_INDEX, INDEX } from '../model/paths';
import { computeReachability, findOrphans } from '../model/reachability';
import { maskSecrets } from '../secrets/detect';
import { getIndent, overlaps, splitLines } from '../text/lines';
import { hasWords, stripMarkdown } from '../text/strip-markdown';
import { truncateText } from '../text/truncate';
import { findEnclosingSection } from './extract';
import { addLoadedEntry, formatTopicEntry } from './list';
import { executeRename } from './rename';

/** The JSON of a position comment. */
interface ListingPosition {
  topic: string;
  lines: number;
  /** The sub-index, if the lines were not in the index itself. */
  file?: string;
  under?: string;
  /** The first words of the nearest non-blank lines. */
  after?: string;
  before?: string;
  indent?: string;
  /** A blank line separated the listing from `after`. */
  gap?: boolean;
}

interface ArchivedListing extends Listing {
  /** Undefined for lines that 0.1.0 archived. If defined, the listing starts at its position comment. */
  position?: ListingPosition;
}

const MAX_QUOTED_LINES = 12;
const MAX_QUOTE_LENGTH = 120;
const POSITION_COMMENT = /^<!-- (\{.*\}) -->$/;

export function executeArchive(memory: Memory, { topics }: { topics: string[] }): EditResult {
  const notes = topics.map((path) => requireNote(memory, path));
  const listings = topics.flatMap((path) => findTopicListings(memory, path));
  const pinned = listings.find((listing) => listing.note === memory.index && isPinned(memory, listing));
  if (pinned) throw new UserError('pinned', t('{0} is pinned. Unpin it before archiving it.', pinned.path));

  const builder = new EditBuilder(memory);
  const isAvailableInArchive = (path: string): boolean => builder.isPathAvailable(`${ARCHIVE}/${path}`);
  const collidingPath = topics.find((path) => !isAvailableInArchive(path));
  if (collidingPath) {
    const newPath = builder.allocatePath(collidingPath, '-', isAvailableInArchive);
    const renamed = executeRename(memory, { topic: collidingPath, name: posix.basename(newPath) });
    const newTopics = topics.with(topics.indexOf(collidingPath), newPath);
    return composeEdits(renamed, (after) => executeArchive(after, { topics: newTopics }));
  }

  const texts = extractListings(builder, listings);
  const text = listings.map((listing, index) => prependPositionComment(memory, listing, texts[index] ?? '')).join('\n');
  const archiveIndex = memory.notes.get(ARCHIVE_INDEX);
  if (text && archiveIndex) builder.append(archiveIndex, text);
  else if (text) builder.create(ARCHIVE_INDEX, text);
  for (const note of notes) builder.move(note, `${ARCHIVE}/${note.path}`);
  return builder.finish(t('Archived {0}', formatTopicNames(topics)), { allowsBrokenLinks: true });
}

export function executeRestore(memory: Memory, { topics }: { topics: string[] }): EditResult {
  return { ...editEach(memory, topics, restoreTopic), title: t('Restored {0}', formatTopicNames(topics)) };
}

export function executeDelete(memory: Memory, { topics }: { topics: string[] }): EditResult {
  const builder = new EditBuilder(memory);
  const notes = topics.map((path) => requireNote(memory, path));
  const listings = notes.flatMap((note) =>
    note.role === 'archived' ? findArchivedListings(memory, note) : findTopicListings(memory, note.path),
  );
  extractListings(builder, listings);
  for (const note of notes) {
    builder.allowRemoval(note, { start: 0, end: note.lines.count });
    builder.remove(note);
  }
  return builder.finish(t('Deleted {0}', formatTopicNames(topics)), { allowsBrokenLinks: true });
}

/** Returns paragraphs that list the index lines removed, and the topics orphaned, by deleting `notes`. */
export function describeDeletion(memory: Memory, notes: readonly Note[]): string[] {
  const topics = notes.map(({ path }) => path);
  const { after } = executeDelete(memory, { topics });
  const quotes = topics
    .flatMap((path) => findTopicListings(memory, path))
    .flatMap((listing) => splitLines(listing.note.lines.slice(listing)).filter(hasWords))
    .map((line) => `• ${truncateText(stripMarkdown(maskSecrets(line)), MAX_QUOTE_LENGTH)}`);
  const overflow = quotes.length > MAX_QUOTED_LINES ? [t('…and {0} more', quotes.length - MAX_QUOTED_LINES)] : [];
  const newOrphans = findOrphans(after).flatMap(({ path }) => (computeReachability(memory).has(path) ? path : []));
  return [
    quotes.length > 0 && [t('These index lines go too:'), ...quotes.slice(0, MAX_QUOTED_LINES), ...overflow].join('\n'),
    newOrphans.length > 0 && t('The index will no longer lead to {0}.', formatShortList(newOrphans)),
  ].filter((paragraph) => paragraph !== false);
}

/** Removes `listings` from their files, and returns the text of each, outdented to the top level. */
export function extractListings(builder: EditBuilder, listings: readonly Listing[]): string[] {
  for (const [note, spans] of Map.groupBy(listings, (listing) => listing.note)) removeSpans(builder, spans, note);
  return listings.map((listing) => {
    builder.allowRemoval(listing.note, listing);
    const text = listing.note.lines.slice(listing).replace(/\r?\n$/, '');
    return outdentLines(splitLines(text)).join('\n');
  });
}

function restoreTopic(memory: Memory, archivedPath: string): EditResult {
  const note = requireNote(memory, archivedPath);
  const builder = new EditBuilder(memory);
  const path = note.path.slice(ARCHIVE.length + 1);
  if (!builder.isPathAvailable(path)) {
    const message = t('{0} already exists. Rename it first, then restore the archived one.', path);
    throw new UserError('already-exists', message);
  }
  const listings = findArchivedListings(memory, note);
  const texts = extractListings(builder, listings);
  builder.move(note, path);
  let result = builder.finish('', { allowsBrokenLinks: true });
  for (const [index, { position }] of listings.entries()) {
    const lines = splitLines(texts[index] ?? '').slice(position ? 1 : 0);
    result = extendEdit(result, (next) => {
      if (!position || !reinsertListing(next, position, lines)) addLoadedEntry(next, note.type, lines.join('\n'));
    });
  }
  const { after } = result;
  result = extendEdit(result, (last) => {
    if (listings.length === 0) addLoadedEntry(last, note.type, formatTopicEntry(after, requireNote(after, path)));
    const archiveIndex = after.notes.get(ARCHIVE_INDEX);
    if (archiveIndex?.text.trim() === '') last.remove(archiveIndex);
  });
  return { ...result, subject: path };
}

function formatTopicNames(paths: readonly string[]): string {
  if (paths.length > 3) return t('{0} memories', paths.length);
  return paths.map((path) => path.replace(`${ARCHIVE}/`, '')).join(', ');
}

/** `text` is the listing without its indent. */
function prependPositionComment(memory: Memory, listing: Listing, text: string): string {
  const { note, path, start, end } = listing;
  const { lines } = note;
  let previous = start - 1;
  let next = end;
  while (previous >= 0 && lines.isBlank(previous)) previous--;
  while (next < lines.count && lines.isBlank(next)) next++;
  const isInIndex = note === memory.index;
  const section = isInIndex ? findEnclosingSection(memory, listing) : undefined;
  const position: ListingPosition = {
    topic: path,
    lines: end - start,
    file: isInIndex ? undefined : note.path,
    under: section && maskSecrets(section.title),
    after: previous >= 0 ? getLineKey(lines.getLine(previous)) : undefined,
    before: next < lines.count ? getLineKey(lines.getLine(next)) : undefined,
    indent: getIndent(lines.getLine(start)) || undefined,
    gap: previous < start - 1 || undefined,
  };
  return `<!-- ${JSON.stringify(position).replaceAll('>', '\\u003e')} -->\n${text}\n`;
}

function findArchivedListings(memory: Memory, { path }: Note): ArchivedListing[] {
  const note = memory.notes.get(ARCHIVE_INDEX);
  if (!note) return [];
  const positioned = splitLines(note.text).flatMap((line, start): ArchivedListing[] => {
    const position = parseJson(POSITION_COMMENT.exec(line)?.[1] ?? '') as ListingPosition | undefined;
    const end = Math.min(note.lines.count, start + 1 + Number(position?.lines));
    return position && end > start ? [{ note, path: `${ARCHIVE}/${position.topic}`, start, end, position }] : [];
  });
  const unpositioned = findListingsInNote(memory, note).filter(
    (listing) => !positioned.some((other) => overlaps(other, listing)),
  );
  return [...positioned, ...unpositioned].filter((listing) => listing.path === path);
}

/** Reinserts `text` next to a former neighbor, or else in its former section. Returns false if none of them exists. */
function reinsertListing(builder: EditBuilder, position: ListingPosition, text: readonly string[]): boolean {
  const { memory } = builder;
  const note = memory.notes.get(position.file ?? INDEX);
  if (!note) return false;
  const { sections } = getOutline(memory);
  const section = position.file ? undefined : sections.find(({ title }) => maskSecrets(title) === position.under);
  const keys = splitLines(note.text).map((line, index) => (section && index < section.start ? '' : getLineKey(line)));
  const after = position.after ? keys.indexOf(position.after) : -1;
  const before = position.before ? keys.indexOf(position.before) : -1;
  const indent = position.indent ?? '';
  const lines = text.map((line) => line && indent + line);
  const insertLines = (line: number, added: string[]): true => {
    builder.insertLines(note, line, added);
    return true;
  };
  const end = after + 1;
  // Lines that were nested under the former neighbor in the meantime belong to it.
  const isNested = getIndent(note.lines.getLine(end)).length > indent.length && !note.lines.isBlank(end);
  if (after >= 0 && !isNested) return insertLines(end, position.gap ? ['', ...lines] : lines);
  if (!position.after) return insertLines(0, lines);
  if (before >= 0 && !note.lines.getLine(before).startsWith('#')) return insertLines(before, lines);
  return !!section && insertLines(section.ownNodes.at(-1)?.end ?? section.start + 1, lines);
}

function getLineKey(line: string): string {
  return stripMarkdown(maskSecrets(line)).slice(0, 60) || line.trim();
}
