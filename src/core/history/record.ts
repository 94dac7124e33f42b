import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { joinMoves, type FileChange } from '../change/change';
import { formatLineCount, formatShortList } from '../format';
import { INDEX, isAbsolutePath } from '../model/paths';
import { splitLines } from '../text/lines';
import { hasWords } from '../text/strip-markdown';

/** One entry of a directory's history, as stored. See docs/formats.md. */
export interface HistoryRecord {
  version: number;
  /** A zero-padded sequence number. */
  id: string;
  time: string;
  /** Undefined for a command. The other directory of a `transfer` has the record that can be undone. */
  source?: 'outside' | 'typing' | 'transfer';
  /** Empty if the description is derived from `tally`. */
  title: string;
  tally?: ChangeCounts;
  /** `before` and `after` hold blob hashes, not text. */
  steps: FileChange[];
  /** `pending` during the write; `interrupted` if the write and its rollback both failed. */
  state: 'pending' | 'done' | 'interrupted' | 'undone';
  /** The id of the record that this undo reverted. */
  undoes?: string;
  /** The id of the undo that this redo reverted. */
  redoes?: string;
  /** The earliest possible time of an external change. */
  since?: string;
  conversations?: Conversation[];
}

export interface Conversation {
  id: string;
  /** The start of the first user message. */
  opening: string;
}

/** Counts of topics, and of lines in edited files. */
type ChangeCounts = Record<'added' | 'edited' | 'moved' | 'deleted' | 'linesAdded' | 'linesRemoved', number>;

export function countChanges(changes: readonly FileChange[]): ChangeCounts {
  const counts = { added: 0, edited: 0, moved: 0, deleted: 0, linesAdded: 0, linesRemoved: 0 };
  for (const { path, before, after, movedFrom } of joinMoves(changes)) {
    if (path !== INDEX) {
      counts[movedFrom ? 'moved' : before === null ? 'added' : after === null ? 'deleted' : 'edited']++;
      if (before === null || after === null) continue;
    }
    const oldLines = new Set(splitLines(before ?? '').filter(hasWords));
    const newLines = new Set(splitLines(after ?? '').filter(hasWords));
    counts.linesAdded += newLines.difference(oldLines).size;
    counts.linesRemoved += oldLines.difference(newLines).size;
  }
  return counts;
}

export function describeRecord({ title, tally, source, steps }: HistoryRecord): string {
  if (title || !tally) return title;
  const paths = steps.map(({ path }) => path);
  if (source === 'typing') return t('You edited {0}', formatShortList(paths, 2));
  const formatMemoryCount = (count: number): string => (count === 1 ? t('1 memory') : t('{0} memories', count));
  const { added, edited, moved, deleted, linesAdded, linesRemoved } = tally;
  const [firstClause = t('updated {0}', formatShortList(paths, 2)), ...clauses] = [
    added > 0 && t('added {0}', formatMemoryCount(added)),
    deleted > 0 && t('deleted {0}', formatMemoryCount(deleted)),
    moved > 0 && t('renamed {0}', formatMemoryCount(moved)),
    edited > 0 && t('updated {0}', formatMemoryCount(edited)),
    // Adding, deleting or renaming a topic implies one changed index line.
    linesAdded > added + moved && t('added {0}', formatLineCount(linesAdded)),
    linesRemoved > deleted + moved && t('removed {0}', formatLineCount(linesRemoved)),
  ].filter((clause) => clause !== false);
  const sentence = clauses.reduce((joined, clause) => t('{0}, {1}', joined, clause), firstClause);
  return sentence.replace(/^./, (letter) => letter.toUpperCase());
}

/** Returns the author of an external change, or undefined for any other record. */
export function describeSource({ source, conversations = [], steps }: HistoryRecord): string | undefined {
  if (source !== 'outside' || steps.length === 0) return undefined;
  const names = conversations.map(({ id, opening }) => (opening ? `“${opening}”` : id));
  return names.length > 0 ? t('Claude, in {0}', formatShortList(names, 2)) : t('another program');
}

export function describeState({ state }: HistoryRecord): string | undefined {
  return state === 'done' ? undefined : state === 'undone' ? t('undone') : t('interrupted');
}

export function describeUnreadableRecords(files: readonly string[]): string {
  return t('Skipped history entries that are corrupt or have a newer version: {0}', formatShortList(files, 2));
}

export function describePurge(redactedCount: number): string {
  if (redactedCount === 0) return t('No secret was found in Memory Explorer’s history.');
  return t('The secret is gone from Memory Explorer’s history.');
}

/** Only external changes count as unseen. */
export function isUnseenRecord({ source, id }: HistoryRecord, lastSeenId: string): boolean {
  return source === 'outside' && id > lastSeenId;
}

/** Returns the records that modify `path` or an earlier path of that file, with only that file's steps. */
export function filterTimeline(records: readonly HistoryRecord[], path: string): HistoryRecord[] {
  const paths = new Set([path]);
  return records.flatMap((record) => {
    for (const step of record.steps) if (step.movedFrom && paths.has(step.path)) paths.add(step.movedFrom);
    const steps = record.steps.filter((step) => paths.has(step.path));
    return steps.length > 0 ? { ...record, steps } : [];
  });
}

/** Returns `YYYY-MM-DD` in the local time zone. */
export function formatLocalDate(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Returns the other memory directories that a transfer, or its undo, modified. */
export function getTransferDirectories({ steps }: HistoryRecord): string[] {
  return steps.flatMap(({ path }) => (isAbsolutePath(path) && path.endsWith(`/${INDEX}`) ? posix.dirname(path) : []));
}
