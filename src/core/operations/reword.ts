// Replaces an entry with one line, after appending the old text to its topic.
//
//   - [Deploy](deploy.md) — staging first     →   - [Deploy](deploy.md) — staging first
//     - then wait for the smoke test
//
// deploy.md gains both lines, verbatim.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult } from '../change/edit-result';
import { resolveEntryAnchor, type Anchor } from '../change/relocate-span';
import { UserError } from '../errors';
import { MAX_ENTRY_LENGTH } from '../limits';
import type { Memory } from '../model/memory';
import { getEntryTitle, getLinkEnd, getRawHook, type Entry } from '../model/outline/entry';
import { getEntriesByPath, getLinkedTopics } from '../model/outline/outline';
import { isPinned } from '../model/outline/pins';
import { detectIndexStyle, formatEntryLine } from '../model/outline/style';
import { shortenText } from '../model/summary';
import { getIndent, type Span } from '../text/lines';
import { stripInlineMarkdown } from '../text/strip-markdown';
import { executeInBatch, type Batch, type StagedResult } from './batch';
import type { Wording } from './list';
import { appendFromIndex, findWritableTopic } from './move';
import { addPin } from './pin';
import { loadEntry } from './reorder';

interface RewordOperation {
  entry: Anchor<Entry>;
  /** Defaults to a shortened form of the entry. */
  wording?: Wording;
  /** Also moves the entry above the cutoff if it is past it. Ignored in a batch. */
  loadsEntry?: boolean;
}

const SHORTENED_LENGTH = 160;
const MIN_HOOK_LENGTH = 60;
const MIN_SAVED_CHARACTERS = 20;

export function executeReword(memory: Memory, operation: RewordOperation): EditResult {
  const result = executeInBatch(memory, stageReword, operation);
  return operation.loadsEntry ? loadEntry(result, resolveEntryAnchor(memory, operation.entry).start) : result;
}

export function stageReword(batch: Batch, { entry: anchor, wording }: RewordOperation): StagedResult {
  const { memory } = batch;
  const { lines } = memory.index;
  const entry = resolveEntryAnchor(memory, anchor);
  batch.assertUnpinned([entry]);
  // An entry that this batch pinned has been rewritten, but can still be reworded.
  const isPinStaged = batch.pinnedSpans.includes(entry);
  batch.assertUnclaimed([entry], batch.removedLines, ...(isPinStaged ? [] : [batch.rewrites]));
  const topic = findWritableTopic(memory, entry.path);
  const line = wording
    ? getIndent(lines.getLine(entry.start)) +
      formatEntryLine(detectIndexStyle(memory), wording.title, entry.path, () => wording.hook)
    : shortenEntryLine(memory, entry);
  if (!topic || line === undefined)
    throw new UserError('not-applicable', t('This entry cannot be made shorter. Nothing was changed.'));
  appendFromIndex(batch.builder, topic, lines.slice(entry));
  batch.rewriteLines(entry, [isPinStaged ? addPin(line) : line]);
  const title = getEntryTitle(memory, entry);
  const subject = topic.path;
  if (wording) return { title: t('Reworded “{0}”', title), subject };
  return { title: t('Moved the detail of “{0}” to {1}', title, subject), subject };
}

export function isLongEntry({ index }: Memory, entry: Entry): boolean {
  return index.lines.getEndOffset(entry.start) - index.lines.getStartOffset(entry.start) > MAX_ENTRY_LENGTH;
}

/** Returns `entry` as one line that keeps its rules and cuts no sentence, or undefined if that saves too little. */
export function shortenEntryLine(memory: Memory, entry: Entry): string | undefined {
  const { lines } = memory.index;
  if (isPinned(memory, entry)) return undefined;
  const firstLine = lines.getLine(entry.start);
  const keepsFirstLine =
    entry.hookEnd === entry.start + 1 && (firstLine.length <= MAX_ENTRY_LENGTH || listsOtherTopics(memory, entry));
  if (!keepsFirstLine && listsOtherTopics(memory, entry)) return undefined;
  const line = keepsFirstLine ? firstLine : entry.shape === 'row' ? shortenRow(firstLine) : shortenItem(memory, entry);
  const savedCharacters = lines.slice(entry).trimEnd().length - line.length;
  return savedCharacters >= (entry.end > entry.hookEnd ? 1 : MIN_SAVED_CHARACTERS) ? line : undefined;
}

/** Whether the hook is also the entry of another topic, as in `[A](a.md) · [B](b.md)`. */
function listsOtherTopics(memory: Memory, entry: Entry): boolean {
  return getLinkedTopics(memory, entry).some(({ target }) => !getEntriesByPath(memory).has(target.path ?? ''));
}

function shortenItem(memory: Memory, entry: Entry): string {
  const { lines, text } = memory.index;
  const lineStart = lines.getStartOffset(entry.start);
  const rawHook = getRawHook(memory, entry);
  if (entry.hookStart) {
    const prefix = text.slice(lineStart, entry.hookStart);
    const hook = shortenText(rawHook, Math.max(MIN_HOOK_LENGTH, SHORTENED_LENGTH - prefix.length));
    return hook ? prefix + hook : text.slice(lineStart, getLinkEnd(memory, entry));
  }
  const title = getEntryTitle(memory, entry);
  const hookText = stripInlineMarkdown(rawHook).startsWith(title)
    ? rawHook.replace(title, '').replace(/^[\s*:：.。—–-]+/, '')
    : rawHook;
  const indent = getIndent(lines.getLine(entry.start));
  const getHook = (capacity: number): string => shortenText(hookText, capacity);
  return indent + formatEntryLine(detectIndexStyle(memory), title, entry.path, getHook, SHORTENED_LENGTH);
}

function shortenRow(row: string): string {
  const cells = row.split(/(?<!\\)\|/).map((cell) => cell.trim());
  const isLongText = (cell: string): boolean => cell.length > MIN_HOOK_LENGTH && !/\.md|\[\[/i.test(cell);
  const shortenedCells = cells.map((cell) => (isLongText(cell) ? shortenText(cell, SHORTENED_LENGTH / 2) : cell));
  return shortenedCells.join(' | ').trim();
}

/** Replaces a hook with text that the user typed. Unlike `reword`, it does not keep the old hook. */
export function executeEditHook(memory: Memory, operation: { entry: Anchor<Entry>; hook: string }): EditResult {
  const entry = resolveEntryAnchor(memory, operation.entry);
  const span = getHookSpan(memory, entry);
  const hook = operation.hook.replace(/\s+/g, ' ').trim();
  const linkEnd = getLinkEnd(memory, entry);
  const separator = memory.index.text.slice(linkEnd, span.start);
  const text = hook && (/\s$/.test(separator) ? separator : detectIndexStyle(memory).hookSeparator) + hook;
  const builder = new EditBuilder(memory);
  builder.reword(memory.index, { start: linkEnd, end: span.end }, text);
  // The user wrote the new hook, so it may drop links that the old one had.
  return builder.finish(t('Edited the hook of “{0}”', getEntryTitle(memory, entry)), { allowsBrokenLinks: true });
}

/** Returns the offsets of the hook of `entry`. */
export function getHookSpan({ index }: Memory, { hookStart, hookEnd, shape }: Entry): Span {
  if (hookStart && shape !== 'row') return { start: hookStart, end: index.lines.getEndOffset(hookEnd - 1) };
  const message = t('This entry is not a link followed by a hook. Please edit it in MEMORY.md.');
  throw new UserError('not-applicable', message);
}
