// The guard's message to Claude after a write. Its reader is a model, so it is not localized.
import type { Loss } from '../history/losses';
import { NEAR_LIMIT } from '../limits';
import { findListableOrphans } from '../model/reachability';
import type { Memory } from '../model/memory';
import { splitLines } from '../text/lines';
import { truncateText } from '../text/truncate';
import { GUARD_NAME, quotePath } from './command';

export interface ObservedWrite {
  /** The directory after the write. */
  memory: Memory;
  /** Relative to the memory directory. */
  path: string;
  /** The previous text: null for a new file, undefined if the history has no record of the write. */
  before?: string | null;
  /** Empty unless the write replaced the whole file. */
  losses: readonly Loss[];
}

const MAX_LISTED_ITEMS = 3;
const MAX_QUOTE_LENGTH = 160;

/** Returns the message's lines, or none if the write caused no problem. */
export function buildWriteAdvice({ memory, path, before, losses }: ObservedWrite, cliCommand: string): string[] {
  const note = memory.notes.get(path);
  if (!note) return [];
  const advice = losses.flatMap(({ before: oldNote, lines, entry }) => [
    `This write dropped ${lines.length} ${lines.length === 1 ? 'line' : 'lines'} of ${path} that now occur nowhere in the memory:`,
    ...lines
      .slice(0, MAX_LISTED_ITEMS)
      .map((line) => `> ${truncateText(oldNote.lines.getLine(line).trim(), MAX_QUOTE_LENGTH)}`),
    `If that was not meant, this puts them back and keeps what you wrote: ${cliCommand} restore ${quotePath(memory.context.directory)} --entry ${Number(entry)}`,
  ]);

  const isNewTopic = typeof before !== 'string' && note.role === 'topic';
  if (memory.hasIndex && isNewTopic && findListableOrphans(memory).includes(note))
    advice.push(`${path} has no line in MEMORY.md yet. Without one, later sessions will not know of it.`);

  const oldLines = new Set(splitLines(before ?? ''));
  const newDeadLinks = memory.getReferences(note).flatMap(({ reference, target }) => {
    const isDead = target.kind === 'missing' && target.isCertain;
    return isDead && !oldLines.has(note.lines.getLine(reference.line)) ? reference.target : [];
  });
  if (newDeadLinks.length > 0)
    advice.push(`${path} links to what does not exist: ${newDeadLinks.slice(0, MAX_LISTED_ITEMS).join(', ')}`);

  if (note === memory.index && memory.budget.usage >= NEAR_LIMIT)
    advice.push(
      `MEMORY.md is ${Math.floor(memory.budget.usage * 100)}% full. If you were told to compact it, do not rewrite it or drop entries. Use the ${GUARD_NAME}:tidy-memory skill, which moves text by a plan and loses none.`,
    );
  return advice;
}
