import { t } from '@vscode/l10n';
import type { Budget, Cutoff, Size } from './claude/budget';
import { LIMIT } from './limits';
import type { MemoryType } from './markdown/frontmatter';

export function formatType(type: MemoryType | undefined): string {
  switch (type) {
    case 'user':
      return t('User');
    case 'feedback':
      return t('Feedback');
    case 'project':
      return t('Project');
    case 'reference':
      return t('Reference');
    case undefined:
      return t('Other');
  }
}

/** Formats the usage of the binding limit: `142/200 lines` or `21.3k/25k chars`. */
export function formatUsage(budget: Budget): string {
  if (budget.loading === 'imported') return t('{0}, no cutoff', formatLineCount(budget.lines));
  if (budget.bindingLimit === 'lines') return t('{0}/{1} lines', budget.lines, LIMIT.lines);
  // Rounds away from the limit, so that only an exactly full index displays 25k/25k.
  const round = budget.characters > LIMIT.characters ? Math.ceil : Math.floor;
  return t('{0}k/{1}k chars', round(budget.characters / 100) / 10, LIMIT.characters / 1000);
}

export function formatSize({ lines, characters }: Size): string {
  return t('{0}, {1} characters', formatLineCount(lines), formatNumber(characters));
}

export function formatLineCount(lines: number): string {
  return lines === 1 ? t('1 line') : t('{0} lines', formatNumber(lines));
}

export function formatEntryCount(entries: number): string {
  return entries === 1 ? t('1 entry') : t('{0} entries', formatNumber(entries));
}

export function formatLimit(limit: Cutoff['limit']): string {
  if (limit === 'size') return t('4 MiB limit');
  return limit === 'lines' ? t('200-line limit') : t('25,000-character limit');
}

/** Lists up to `maxCount` names, followed by the number omitted. */
export function formatShortList(names: readonly string[], maxCount = 5): string {
  const listed = names.slice(0, maxCount).join(', ');
  return names.length > maxCount ? t('{0} and {1} more', listed, names.length - maxCount) : listed;
}

/** Adds thousands separators. Avoids `Intl`, whose initialization would slow every command. */
export function formatNumber(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}
