import { t } from '@vscode/l10n';
import { getNotLoadedReason, type MemoryLocation } from '../app/host';
import { formatNumber } from '../core/format';
import { LIMIT } from '../core/limits';
import type { Memory } from '../core/model/memory';
import { hidesItemsAsFrontmatter } from '../core/model/outline/items';

export function formatBudgetLine(memory: Memory, location: MemoryLocation): string {
  const { lines, characters, cutoff, loading } = memory.budget;
  if (!memory.hasIndex) return t('No MEMORY.md yet.');
  const counts = [lines, LIMIT.lines, characters, LIMIT.characters].map(formatNumber);
  const size = t('MEMORY.md: {0}/{1} lines, {2}/{3} characters', ...counts);
  if (getNotLoadedReason(location)) return t('{0}; not loaded', size);
  if (cutoff) return t('{0}; unread from line {1}', size, cutoff.line + 1);
  if (hidesItemsAsFrontmatter(memory)) return t('{0}; the opening --- hides entries', size);
  if (loading === 'imported') return t('{0}; imported by CLAUDE.md, so there is no cutoff', size);
  return t('{0}; loads whole', size);
}

export function toBudgetJson({ budget: { lines, characters, cutoff } }: Memory): object {
  return { lines, characters, firstUnreadLine: cutoff ? cutoff.line + 1 : null };
}
