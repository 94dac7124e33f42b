import { t } from '@vscode/l10n';
import { describeLoss, formatLossTitle, type Loss } from '../history/losses';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getEntriesByPath } from '../model/outline/outline';
import { splitLines } from '../text/lines';
import { hasWords } from '../text/strip-markdown';
import { getLineLocation, type RuleFinding } from './finding';

/** Returns one finding for each loss. Accepting a loss edits no file, so it is a command and not a fix. */
export function checkLostMemory(memory: Memory, losses: readonly Loss[]): RuleFinding[] {
  return losses.map((loss) => {
    const note = memory.notes.get(loss.before.path) ?? memory.index;
    const title = t('Restore {0}', formatLossTitle(memory, loss));
    return {
      rule: 'lost-memory',
      severity: 'information',
      ...getLineLocation(note, findLossLine(memory, note, loss)),
      message: describeLoss(memory, loss),
      fixes: () => [{ title, operations: [{ op: 'restore-lost', losses: [loss] }] }],
    };
  });
}

/** Returns the line of `note` that preceded the lost text or, for a deleted topic, the line of its dead entry. */
function findLossLine(memory: Memory, note: Note, { before, lines: [firstLine = 0] }: Loss): number {
  if (note.path !== before.path) return getEntriesByPath(memory).get(before.path)?.[0]?.start ?? 0;
  const linesByText = new Map(splitLines(note.text).map((text, line) => [text, line]));
  const precedingText = splitLines(before.text)
    .slice(0, firstLine)
    .findLast((text) => hasWords(text) && linesByText.has(text));
  return precedingText === undefined ? 0 : (linesByText.get(precedingText) ?? 0);
}
