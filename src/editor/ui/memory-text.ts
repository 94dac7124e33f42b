import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { lazy } from '../../core/collections';
import { formatEntryCount, formatLimit, formatNumber, formatSize, formatType } from '../../core/format';
import { computeLoadedCost } from '../../core/instructions/cost';
import { LIMIT, NEAR_LIMIT, TARGET } from '../../core/limits';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import { getUnloadedItems, hidesItemsAsFrontmatter } from '../../core/model/outline/items';

const MINUTE_MS = 60_000;
const TIME_UNITS = [
  ['year', 365 * 24 * 60 * MINUTE_MS],
  ['month', 30 * 24 * 60 * MINUTE_MS],
  ['day', 24 * 60 * MINUTE_MS],
  ['hour', 60 * MINUTE_MS],
] as const;

const getTimeFormat = lazy(() => new Intl.RelativeTimeFormat(vscode.env.language.startsWith('ja') ? 'ja' : 'en'));

/** Formats the path, type, age and size of `note`. */
export function formatNoteDetails(note: Note): string {
  const size = formatSize({ lines: note.lines.count, characters: note.text.length });
  return `${note.path}\n${formatType(note.type)} · ${t('changed {0}', formatRelativeTime(note.modified))} · ${size}`;
}

export function formatRelativeTime(time: number): string {
  const ageMs = Math.max(0, Date.now() - time);
  const [unit, unitMs] = TIME_UNITS.find(([, durationMs]) => ageMs >= durationMs) ?? ['minute', MINUTE_MS];
  return ageMs < MINUTE_MS ? t('just now') : getTimeFormat().format(-Math.floor(ageMs / unitMs), unit);
}

/** Returns the severity that the meter and the index row show. It is also the ID of their icon. */
export function getBudgetLevel(memory: Memory): 'error' | 'warning' | undefined {
  if (memory.budget.cutoff || hidesItemsAsFrontmatter(memory)) return 'error';
  return memory.budget.usage >= NEAR_LIMIT ? 'warning' : undefined;
}

/** Returns the tooltip paragraphs that describe the budget. */
export function describeBudget(memory: Memory): string[] {
  if (!memory.hasIndex) return [t('No MEMORY.md yet.')];
  const { lines, characters, bytes, cutoff, loading } = memory.budget;
  const tokenCount = formatNumber(computeLoadedCost(memory.budget).tokens);
  const cost = t('About {0} tokens in every session (an estimate).', tokenCount);
  if (loading === 'imported' && !cutoff)
    return [t('CLAUDE.md imports this index, so it loads whole, with no cutoff.'), cost];

  const unloadedCount = getUnloadedItems(memory).length;
  const status = cutoff ? [t('Cut at line {0}, by the {1}.', cutoff.line + 1, formatLimit(cutoff.limit))] : [];
  if (unloadedCount > 0) status.push(t('Unseen by Claude: {0}.', formatEntryCount(unloadedCount)));
  const characterCounts = [characters, LIMIT.characters, TARGET.characters].map((count) => formatNumber(count));
  const limits = [
    t('Lines: {0} of {1} (target: under {2})', formatNumber(lines), LIMIT.lines, TARGET.lines),
    t('Characters: {0} of {1} (target: under {2})', ...characterCounts),
  ];
  const paragraphs = [status.join(' ') || t('Claude loads all of it.'), limits.join('\n'), cost];
  if (!cutoff && bytes > LIMIT.characters)
    paragraphs.push(
      t(
        'The file is {0} KB and still loads whole: the limit often quoted as “25 KB” counts characters, not bytes.',
        (bytes / 1000).toFixed(1),
      ),
    );
  if (loading === 'subagent') paragraphs.push(t('In a subagent’s memory, frontmatter and comments count too.'));
  return paragraphs;
}

export function formatCutoffLabel(memory: Memory): string {
  const { cutoff } = memory.budget;
  if (!cutoff) return '';
  const limit = formatLimit(cutoff.limit);
  const unloadedCount = getUnloadedItems(memory).length;
  return unloadedCount > 0 ? `${limit} · ${t('{0} unseen', formatEntryCount(unloadedCount))}` : limit;
}
