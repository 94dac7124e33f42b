import { t } from '@vscode/l10n';
import { formatType } from '../../core/format';
import { asMemoryType, MEMORY_TYPES, type MemoryType } from '../../core/markdown/frontmatter';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import {
  getIndexItems,
  getInlineSections,
  isItemLoaded,
  isParsedAsFrontmatter,
  type IndexItem,
} from '../../core/model/outline/items';
import { getEntriesByPath } from '../../core/model/outline/outline';
import { isPinned } from '../../core/model/outline/pins';
import { ARCHIVE_INDEX } from '../../core/model/paths';
import { computeReachability, isNamedInIndex, type Reachability } from '../../core/model/reachability';
import { toLineSpan } from '../../core/text/lines';
import type { WatchedDirectory } from '../workspace/watched-directory';

export type RowState = Reachability | 'frontmatter' | 'orphan' | 'missing' | 'archived';
export type RowOrder = 'type' | 'index';
export type RowGroup = MemoryType | 'other' | 'inline' | 'unlisted' | 'archive';

export interface Row {
  kind: 'directory' | 'notice' | 'index' | 'group' | 'cutoff' | 'topic' | 'inlineSection';
  /** Unique among siblings and stable across snapshots, so that the row stays selected or expanded. */
  key: string;
  directory: WatchedDirectory;
  /** The snapshot that `item` and `note` belong to. */
  memory: Memory;
  parent?: Row;
  children?: Row[];
  /** Set only for a notice or a group. */
  label?: string;
  /** Set only for a group. */
  group?: RowGroup;
  state?: RowState;
  note?: Note;
  item?: IndexItem;
}

type RowData = Omit<Row, 'directory' | 'memory' | 'children'> & { children?: RowData[] };

/** Returns the row of `directory` with all its descendants. */
export function buildRows(directory: WatchedDirectory, order: RowOrder): Row {
  const { memory, location } = directory;
  const notices = [directory.readError, location.enabled ? undefined : location.reason, ...location.notices];
  const children = notices.flatMap((label): RowData[] => (label ? [{ kind: 'notice', key: label, label }] : []));
  if (memory.hasIndex) children.push({ kind: 'index', key: 'index', note: memory.index });
  const buildTopicRows = order === 'type' ? buildTypeGroups : buildIndexOrderRows;
  const topicRows = directory.isComplete ? buildTopicRows(memory) : [];
  const archivedRows = [...memory.notes.values()]
    .filter(({ role, path }) => role === 'archived' && path !== ARCHIVE_INDEX)
    .map((note): RowData => ({ kind: 'topic', key: note.path, note, state: 'archived' }));
  const allChildren = children.concat(topicRows, buildGroup('archive', t('Archive'), archivedRows));
  return linkRow({ kind: 'directory', key: directory.path, children: allChildren }, directory);
}

/**
 * Points `rows` and their descendants at the snapshot of `updatedRows`, and returns those that must be rendered again.
 * Returns undefined if a row was added, removed or moved, or changed its state.
 */
export function patchRows(rows: readonly Row[], updatedRows: readonly Row[]): Row[] | undefined {
  if (rows.length !== updatedRows.length) return undefined;
  const changedRows: Row[] = [];
  for (const [index, row] of rows.entries()) {
    const updated = updatedRows[index];
    if (updated?.key !== row.key || updated.kind !== row.kind || updated.state !== row.state) return undefined;
    if (row.children) {
      const changedChildren = patchRows(row.children, updated.children ?? []);
      if (!changedChildren) return undefined;
      for (const child of changedChildren) changedRows.push(child);
    }
    if (!hasSameContent(row, updated)) changedRows.push(row);
    row.memory = updated.memory;
    row.note = updated.note;
    row.item = updated.item;
  }
  return changedRows;
}

export function isRowPinned({ memory, item }: Row): boolean {
  return !!item && isPinned(memory, toLineSpan(item.start));
}

function hasSameContent(a: Row, b: Row): boolean {
  if (a.kind === 'directory' || a.kind === 'cutoff') return a.memory.index === b.memory.index;
  const getSource = ({ memory, item }: Row): string | undefined => item && memory.index.lines.slice(item);
  return a.note === b.note && getSource(a) === getSource(b) && isRowPinned(a) === isRowPinned(b);
}

function buildTypeGroups(memory: Memory): RowData[] {
  const listedRows = [...getEntriesByPath(memory).values()].flatMap((entries) => {
    const entry = entries.find((candidate) => isItemLoaded(memory, candidate)) ?? entries[0];
    return entry ? buildItemRow(memory, entry) : [];
  });
  // The type of a missing file is taken from its filename prefix.
  const rowsByType = Map.groupBy([...listedRows, ...buildUnlistedRows(memory)], ({ note, key }) =>
    note ? note.type : asMemoryType(key.split(/[_-]/)[0]),
  );
  const sectionRows = getInlineSections(memory).map((section) => buildItemRow(memory, section));
  return [...MEMORY_TYPES, undefined]
    .flatMap((type) => buildGroup(type ?? 'other', formatType(type), rowsByType.get(type)))
    .concat(buildGroup('inline', t('Inline Detail'), sectionRows));
}

function buildIndexOrderRows(memory: Memory): RowData[] {
  const items = getIndexItems(memory);
  const rows = items.map((item) => buildItemRow(memory, item));
  const { cutoff } = memory.budget;
  if (cutoff)
    rows.splice(items.findLastIndex(({ start }) => start < cutoff.line) + 1, 0, { kind: 'cutoff', key: 'cutoff' });
  return [...rows, ...buildGroup('unlisted', t('Not in the Index'), buildUnlistedRows(memory))];
}

function buildItemRow(memory: Memory, item: IndexItem): RowData {
  let state: RowState = 'loaded';
  if (!isItemLoaded(memory, item)) state = isParsedAsFrontmatter(memory, item) ? 'frontmatter' : 'past-cutoff';
  if (item.kind === 'inlineSection') return { kind: 'inlineSection', key: `#${item.section.title}`, item, state };
  const note = memory.notes.get(item.path);
  if (!note) state = 'missing';
  // Another reference to the topic may be above the cutoff.
  else if (computeReachability(memory).get(item.path) === 'loaded') state = 'loaded';
  return { kind: 'topic', key: item.path, item, note, state };
}

/** Returns the rows of topics that have no entry. The index may still mention them. */
function buildUnlistedRows(memory: Memory): RowData[] {
  const entriesByPath = getEntriesByPath(memory);
  const reachability = computeReachability(memory);
  return memory.topics
    .filter(({ path }) => !entriesByPath.has(path))
    .map((note) => {
      const state = reachability.get(note.path) ?? (isNamedInIndex(memory, note) ? 'indirect' : 'orphan');
      return { kind: 'topic', key: note.path, note, state };
    });
}

/** Returns no row for an empty group. */
function buildGroup(group: RowGroup, label: string, children: RowData[] = []): RowData[] {
  return children.length > 0 ? [{ kind: 'group', key: group, group, label, children }] : [];
}

/** Completes `data` and its descendants. `occurrence` distinguishes siblings that have the same key. */
function linkRow(data: RowData, directory: WatchedDirectory, parent?: Row, occurrence = 0): Row {
  const { kind, label, group, state, note, item } = data;
  const key = `${data.key}|${occurrence}`;
  const row: Row = { kind, key, label, group, state, note, item, directory, memory: directory.memory, parent };
  if (!data.children) return row;
  const keyCounts = new Map<string, number>();
  row.children = data.children.map((child) => {
    const count = keyCounts.get(child.key) ?? 0;
    keyCounts.set(child.key, count + 1);
    return linkRow(child, directory, row, count);
  });
  return row;
}

/** Returns an ID that is unique in the tree. */
export function getRowId({ parent, key }: Row): string {
  return parent ? `${getRowId(parent)}|${key}` : key;
}
