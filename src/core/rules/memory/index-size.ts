// The rules for the size of the index: `past-limit`, `near-limit`, `inline-detail` and `long-entry`.
import { t } from '@vscode/l10n';
import type { Cutoff } from '../../claude/budget';
import { memoize } from '../../collections';
import { formatEntryCount, formatLimit, formatSize, formatUsage } from '../../format';
import { MAX_ENTRY_LENGTH, NEAR_LIMIT } from '../../limits';
import type { Memory } from '../../model/memory';
import { findDisplacedItems } from '../../model/outline/describe-effect';
import { getItemTitle, getUnloadedItems, isParsedAsFrontmatter, type IndexItem } from '../../model/outline/items';
import { isSubIndex } from '../../model/outline/listings';
import type { Operation } from '../../operations';
import { executeInBatch } from '../../operations/batch';
import { stageReorder } from '../../operations/reorder';
import { isLongEntry } from '../../operations/reword';
import { splitLines, toLineSpan } from '../../text/lines';
import { createFix, createLineFinding, getLineLocation, type Finding, type Fix } from '../finding';
import { getItemFixes, getLargestDetailFixes, measureDetail, rankMovableDetails, simulateFix } from './detail-fixes';

const MAX_SEPARATE_FINDINGS = 20;
const MAX_REPORTED_ITEMS = 5;

export function checkPastLimit(memory: Memory): Finding[] {
  const { index, budget } = memory;
  const { cutoff } = budget;
  const createError = (line: number, message: string): Finding => createLineFinding('error', index, line, message);
  if (cutoff?.limit === 'size') {
    const message = t('MEMORY.md is over 4 MiB, so Claude Code loads none of it.');
    return [{ ...createError(0, message), fixes: () => getLargestDetailFixes(memory) }];
  }

  const unloadedItems = getUnloadedItems(memory);
  const findings = unloadedItems.slice(0, MAX_SEPARATE_FINDINGS).map((item): Finding => {
    const title = getItemTitle(memory, item);
    if (!cutoff || isParsedAsFrontmatter(memory, item)) {
      const message = t('Claude never sees “{0}”: the --- on the first line makes it frontmatter.', title);
      const rule = { memory, lines: toLineSpan(0) };
      const fix = createFix(t('Remove the opening ---'), { op: 'remove-opening-rule', rule });
      return { ...createError(item.start, message), fixes: () => [fix] };
    }
    const message =
      index.lines.getStartOffset(item.start) < cutoff.offset
        ? t('Claude never sees the end of “{0}”: it is past the {1}.', title, formatLimit(cutoff.limit))
        : t('Claude never sees “{0}”: it is past the {1}.', title, formatLimit(cutoff.limit));
    const fixes = (): Fix[] => getUnloadedItemFixes(memory, item, cutoff);
    const finding = { ...createError(Math.max(item.start, cutoff.line), message), fixes };
    return item.kind === 'entry' && item.start >= cutoff.line ? { ...finding, span: item.reference } : finding;
  });

  // Offers the fixes after which the whole index loads. Otherwise the editor offers Make It Fit.
  const fixes = (): Fix[] => getLargestDetailFixes(memory).filter((fix) => !simulateFix(memory, fix).budget.cutoff);
  const firstUnreported = unloadedItems[MAX_SEPARATE_FINDINGS];
  if (firstUnreported) {
    const count = formatEntryCount(unloadedItems.length - MAX_SEPARATE_FINDINGS);
    const message = t('From here on, Claude never sees another {0}.', count);
    findings.push({ ...createError(firstUnreported.start, message), fixes });
  }
  if (cutoff && unloadedItems.every((item) => isParsedAsFrontmatter(memory, item))) {
    const message = t('Claude sees nothing from here on: it is past the {0}.', formatLimit(cutoff.limit));
    // If every line past the cutoff also occurs above it, Claude misses nothing yet.
    const unloadedLines = splitLines(index.text.slice(cutoff.offset));
    const isRepeated = unloadedLines.every((line) => budget.loadedText.includes(line.trim()));
    findings.push({ ...createLineFinding(isRepeated ? 'warning' : 'error', index, cutoff.line, message), fixes });
  }
  return findings;
}

function getUnloadedItemFixes(memory: Memory, item: IndexItem, cutoff: Cutoff): Fix[] {
  const lastLine = memory.index.lines.getLine(item.end - 1).trim();
  return [
    ...getReorderFixes(memory, item, cutoff),
    ...getItemFixes(memory, item).map(({ title, operations: [operation] }) =>
      createFix(title, { ...operation, loadsEntry: true }),
    ),
    ...getLargestDetailFixes(memory).filter((fix) => simulateFix(memory, fix).budget.loadedText.includes(lastLine)),
  ];
}

function getReorderFixes(memory: Memory, item: IndexItem, cutoff: Cutoff): Fix[] {
  if (item.kind !== 'entry' || item.shape === 'row' || item.start < cutoff.line) return [];
  const operation: Operation = { op: 'reorder', entries: [{ memory, lines: item }], to: 'above-cutoff' };
  const { after } = executeInBatch(memory, stageReorder, operation);
  const [first, ...others] = findDisplacedItems(memory, after).map((displaced) => getItemTitle(memory, displaced));
  let title = t('Move above the cutoff');
  if (first && others.length > 0)
    title = t('Move above the cutoff, pushing out “{0}” and {1} more', first, others.length);
  else if (first) title = t('Move above the cutoff, pushing out “{0}”', first);
  return [createFix(title, operation)];
}

export function checkNearLimit(memory: Memory): Finding[] {
  const { budget, index } = memory;
  if (budget.cutoff || budget.usage < NEAR_LIMIT) return [];
  const percent = Math.floor(budget.usage * 100);
  const usage = formatUsage(budget);
  const message = t('The index is {0}% full ({1}). Claude will not see what goes past the limit.', percent, usage);
  return [{ severity: 'warning', ...getLineLocation(index, 0), message, fixes: () => getLargestDetailFixes(memory) }];
}

export function checkInlineDetail(memory: Memory): Finding[] {
  return getLargestItems(memory)
    .filter((item) => item.kind !== 'entry' || item.end > item.hookEnd)
    .map((item) => {
      const size = formatSize(measureDetail(memory, item));
      const title = getItemTitle(memory, item);
      const message = t('“{0}” keeps detail in the index ({1}). In a topic file it would take one line.', title, size);
      return createItemFinding(memory, item, message);
    });
}

export function checkLongEntries(memory: Memory): Finding[] {
  return getLargestItems(memory)
    .filter((item) => item.kind === 'entry' && isLongEntry(memory, item) && !isSubIndex(memory.notes.get(item.path)))
    .map((entry) => {
      const { length } = memory.index.lines.getLine(entry.start);
      const message = t(
        'This entry is {0} characters long. Under {1} leaves room for others.',
        length,
        MAX_ENTRY_LENGTH,
      );
      return createItemFinding(memory, entry, message);
    });
}

function createItemFinding(memory: Memory, item: IndexItem, message: string): Finding {
  const finding = createLineFinding('information', memory.index, item.start, message);
  return { ...finding, fixes: () => getItemFixes(memory, item) };
}

/** Detail is harmless while the index has capacity, so only the largest items of a nearly full index are reported. */
const getLargestItems = memoize((memory: Memory) =>
  memory.budget.usage < NEAR_LIMIT ? [] : rankMovableDetails(memory).slice(0, MAX_REPORTED_ITEMS),
);
