// Adds index entries for topics, each in the section that best matches its type.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult } from '../change/edit-result';
import { insertItems } from '../change/index-lines';
import { requireNote } from '../change/relocate-span';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { findInsertionLine, findLoadedInsertionLine } from '../model/outline/insertion-line';
import { getEntriesByPath } from '../model/outline/outline';
import { detectIndexStyle, formatEntryLine } from '../model/outline/style';
import { computeReachability } from '../model/reachability';
import { getNoteHook, getNoteTitle } from '../model/summary';

export interface Wording {
  title: string;
  hook: string;
}

/** `wording` is for a single topic, and defaults to its own title and description. */
export function executeList(memory: Memory, { topics, wording }: { topics: string[]; wording?: Wording }): EditResult {
  const listedPath = topics.find((path) => getEntriesByPath(memory).has(path));
  if (listedPath) throw new UserError('already-exists', t('{0} has an entry already.', listedPath));
  const notes = topics.map((path) => requireNote(memory, path));
  const count = topics.length;
  const title = count === 1 ? t('Added {0} to the index', topics.join()) : t('Added {0} topics to the index', count);
  const bySection = new EditBuilder(memory);
  addEntries(bySection, notes, wording);
  const result = bySection.finish(title);
  if (topics.every((path) => computeReachability(result.after).get(path) === 'loaded')) return result;

  const aboveCutoff = new EditBuilder(memory);
  addLoadedEntry(aboveCutoff, notes[0]?.type, notes.map((note) => formatTopicEntry(memory, note, wording)).join('\n'));
  return aboveCutoff.finish(title);
}

/** Inserts `text` above the cutoff. */
export function addLoadedEntry(builder: EditBuilder, type: Note['type'], text: string): void {
  insertItems(builder, findLoadedInsertionLine(builder.memory, type, text), [text]);
}

/** Inserts each entry in the section for its type, even past the cutoff. */
export function addEntries(builder: EditBuilder, topics: readonly Note[], wording?: Wording): void {
  const { memory } = builder;
  const types = new Set(topics.map(({ type }) => type));
  const linesByType = new Map([...types].map((type) => [type, findInsertionLine(memory, type)]));
  const oldestFirst = topics.toSorted((a, b) => a.modified - b.modified);
  for (const [line, group] of Map.groupBy(oldestFirst, ({ type }) => linesByType.get(type) ?? 0)) {
    const entries = group.map((topic) => formatTopicEntry(memory, topic, wording));
    insertItems(builder, line, entries);
  }
}

export function formatTopicEntry(memory: Memory, topic: Note, wording?: Wording): string {
  const getHook = (capacity: number): string => wording?.hook ?? getNoteHook(topic, capacity);
  return formatEntryLine(detectIndexStyle(memory), wording?.title ?? getNoteTitle(topic), topic.path, getHook);
}
