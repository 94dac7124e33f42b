// Describes how a change affects the loaded part of the index, by comparing the snapshots before and after it.
import { t } from '@vscode/l10n';
import { formatEntryCount, formatLineCount, formatShortList } from '../../format';
import type { Memory } from '../memory';
import { maskSecrets } from '../../secrets/detect';
import { truncateText } from '../../text/truncate';
import { splitLines } from '../../text/lines';
import { hasWords, getLineMarkers, stripMarkdown } from '../../text/strip-markdown';
import { splitSentences, hasRuleKeyword } from '../../text/sentences';
import { isItemLoaded, getIndexItems, getItemTitle, getUnloadedItems, type IndexItem } from './items';
import { getEntriesByPath } from './outline';

const MAX_QUOTE_LENGTH = 80;

/** Returns messages for a single edit: whether the new text loads, and what no longer loads. */
export function describeEffect(before: Memory, after: Memory): string[] {
  if (before.index.text === after.index.text) return [];
  const previousLines = toLineSet(before.index.text);
  const loadedLines = toLineSet(after.budget.loadedText);
  const isPastCutoff = getUnloadedItems(after).some(({ start }) => {
    const line = after.index.lines.getLine(start).trim();
    return !previousLines.has(line) && !loadedLines.has(line);
  });
  const losses = describeLosses(before, after);
  if (isPastCutoff) return [t('Claude does not see this, because it is past the cutoff.'), ...losses];
  const isUnchanged = before.budget.loadedText === after.budget.loadedText;
  return [isUnchanged ? t('What Claude loads is the same.') : t('Claude sees this from its next start.'), ...losses];
}

/** Returns messages for a bulk change such as Make It Fit: what now loads, and what no longer loads. */
export function describeBulkEffect(before: Memory, after: Memory): string[] {
  const entriesByPath = getEntriesByPath(after);
  const isLoadedAfter = (item: IndexItem): boolean =>
    item.kind === 'entry' && !!entriesByPath.get(item.path)?.some((entry) => isItemLoaded(after, entry));
  const loadedCount = getUnloadedItems(before).filter(isLoadedAfter).length;
  const unloadedLines = findUnloadedLines(before, after);
  const size = formatLineCount(unloadedLines.length);
  return [
    loadedCount > 0 && t('Now in Claude’s view: {0} that it did not see.', formatEntryCount(loadedCount)),
    unloadedLines.length > 0 &&
      t('Shortened, or moved out of Claude’s view into files that the index leads to: {0}.', size),
    ...describeLosses(before, after),
  ].filter((message) => message !== false);
}

/** Returns the items that load in `before`, and are still in the index but past the cutoff in `after`. */
export function findDisplacedItems(before: Memory, after: Memory): IndexItem[] {
  if (!after.budget.cutoff) return [];
  const loadedLines = toLineSet(after.budget.loadedText);
  const indexLines = toLineSet(after.index.text);
  return getIndexItems(before).filter((item) => {
    const lastLine = before.index.lines.getLine(item.end - 1).trim();
    return isItemLoaded(before, item) && indexLines.has(lastLine) && !loadedLines.has(lastLine);
  });
}

/** Returns the sentences that match `hasRuleKeyword` and load in `before` but not in `after`. */
function findUnloadedRules(before: Memory, after: Memory): string[] {
  const lines = findUnloadedLines(before, after).filter(hasRuleKeyword);
  if (lines.length === 0) return [];
  const loadedText = splitLines(after.budget.loadedText).map(stripMarkdown).join('\n').replaceAll('`', '');
  // A sentence may have gained or lost a title prefix, so each clause is searched separately.
  const isUnloaded = (clause: string): boolean =>
    hasRuleKeyword(clause) && !loadedText.includes(clause.replaceAll('`', '').trim());
  return lines
    .flatMap((line) => splitSentences(line.slice(getLineMarkers(line).length)))
    .filter((sentence) => sentence.split(/[;:：—|。]|\. /).some(isUnloaded));
}

function describeLosses(before: Memory, after: Memory): string[] {
  const displacedTitles = findDisplacedItems(before, after).map((item) => `“${getItemTitle(before, item)}”`);
  const [firstRule, ...otherRules] = findUnloadedRules(before, after);
  const rule = firstRule && truncateText(maskSecrets(firstRule), MAX_QUOTE_LENGTH);
  const unloadedCount = getUnloadedItems(after).length;
  return [
    displacedTitles.length > 0 && t('It pushes {0} past the cutoff.', formatShortList(displacedTitles, 3)),
    rule &&
      (otherRules.length > 0
        ? t('Claude no longer sees “{0}” at startup, nor {1} more that read like rules.', rule, otherRules.length)
        : t('Claude no longer sees “{0}” at startup.', rule)),
    unloadedCount > 0 && t('Unseen by Claude: {0}.', formatEntryCount(unloadedCount)),
  ].filter((sentence) => typeof sentence === 'string');
}

function findUnloadedLines(before: Memory, after: Memory): string[] {
  const loadedLines = toLineSet(after.budget.loadedText);
  return [...toLineSet(before.budget.loadedText)].filter((line) => hasWords(line) && !loadedLines.has(line));
}

function toLineSet(text: string): Set<string> {
  return new Set(splitLines(text).map((line) => line.trim()));
}
