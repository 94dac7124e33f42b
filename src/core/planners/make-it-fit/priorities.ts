// Ranks the text of the index. Text of a higher priority leaves later.
import { DAY_MS } from '../../limits';
import type { Memory } from '../../model/memory';
import type { Entry } from '../../model/outline/entry';
import { isSubIndex } from '../../model/outline/listings';
import { getLinkedTopics, getOutline, getParentHeadings, type OutlineNode } from '../../model/outline/outline';
import { getPinnedNodes } from '../../model/outline/pins';
import { computeReachability } from '../../model/reachability';
import { splitLines, type Span } from '../../text/lines';
import { combinePatterns, createPhrasePattern, createWordPattern } from '../../text/patterns';
import { hasRuleKeyword } from '../../text/sentences';

/** A rule that was already past the cutoff leaves before one that Claude has been following. */
export const PRIORITY = { ordinary: 0, unloadedRule: 1, rule: 2, newest: 3, pinned: 4 } as const;

/** The newest entries are those of the last `days`, within these counts. The newest detail is in the last `lines`. */
const NEWEST = { days: 8, minCount: 15, maxCount: 70, lines: 15 };
const RULE_HEADING = combinePatterns(
  createWordPattern(
    'rules?, gates?, conventions?, guidelines?, preferences?, polic(?:y|ies), constraints, prohibitions?',
  ),
  createWordPattern('rejections?, blocks approval, standing, principles'),
  createPhrasePattern('ルール, 規約, 規則, 方針, 禁止, 約束, 注意事項, 规则, 规范'),
);

export class Priorities {
  private readonly loadedLines: Set<string>;
  private readonly lastLines: Set<string>;
  private readonly newestPaths: Set<string>;

  /** `original` is the snapshot before any phase has run. */
  constructor(
    private readonly original: Memory,
    private readonly lastRead?: (path: string) => number | undefined,
  ) {
    this.loadedLines = new Set(splitLines(original.budget.loadedText));
    this.lastLines = new Set(splitLines(original.index.text.trimEnd()).slice(-NEWEST.lines));
    const entries = getOutline(original).entries.filter(({ path }) => !isSubIndex(original.notes.get(path)));
    const newestFirst = this.sortOldestFirst(original, entries, false).reverse().slice(0, NEWEST.maxCount);
    const times = newestFirst.map(({ path }) => original.notes.get(path)?.modified ?? 0);
    const recentCount = times.filter((time) => time > original.context.now - NEWEST.days * DAY_MS).length;
    // If that many are recent, the files were copied together and their times are meaningless.
    const count = recentCount === NEWEST.maxCount ? NEWEST.minCount : Math.max(NEWEST.minCount, recentCount);
    this.newestPaths = new Set(newestFirst.slice(0, count).map(({ path }) => path));
  }

  getEntryPriority(memory: Memory, entry: Entry): number {
    if (getPinnedNodes(memory).has(entry)) return PRIORITY.pinned;
    if (this.newestPaths.has(entry.path)) return PRIORITY.newest;
    const isRule = this.isRuleEntry(memory, entry) || hasRuleKeyword(memory.index.lines.slice(entry));
    if (!isRule) return PRIORITY.ordinary;
    return computeReachability(this.original).get(entry.path) === 'past-cutoff' ? PRIORITY.unloadedRule : PRIORITY.rule;
  }

  /** Whether the topic's type or a heading makes all of `entry` a rule, regardless of its words. */
  isRuleEntry(memory: Memory, entry: Entry): boolean {
    const types = getLinkedTopics(memory, entry).map(({ target }) => memory.notes.get(target.path ?? '')?.type);
    // The type of a topic that an earlier phase created is only inferred.
    const isTyped = this.original.notes.has(entry.path) && (types.includes('feedback') || types.includes('user'));
    return isTyped || isUnderRuleHeading(memory, entry);
  }

  /** Returns the priority of detail that states a rule. */
  getRulePriority(memory: Memory, span: Span): number {
    return this.wasLoaded(memory, span) ? PRIORITY.rule : PRIORITY.unloadedRule;
  }

  wasLoaded({ index }: Memory, { start }: Span): boolean {
    return this.loadedLines.has(index.lines.getLine(start));
  }

  /** Detail has no timestamp, so the end of the index counts as the newest. */
  isAtEnd({ index }: Memory, { start, end }: Span): boolean {
    return end - start <= NEWEST.lines && this.lastLines.has(index.lines.getLine(start));
  }

  /** Compares whole days, so that files copied together tie; then a date in the line; then the position in the index. */
  sortOldestFirst(memory: Memory, entries: readonly Entry[], countsReads = true): Entry[] {
    return entries
      .map((entry) => {
        const readTime = (countsReads && this.lastRead?.(entry.path)) || 0;
        const day = Math.floor(Math.max(memory.notes.get(entry.path)?.modified ?? 0, readTime) / DAY_MS);
        const date = /(20\d\d)[-_/]?([01]\d)[-_/]?([0-3]\d)/.exec(memory.index.lines.getLine(entry.start));
        return { entry, day, date: Number(date?.slice(1).join('') ?? 0) };
      })
      .sort((a, b) => a.day - b.day || a.date - b.date)
      .map(({ entry }) => entry);
  }
}

export function isUnderRuleHeading(memory: Memory, node: OutlineNode): boolean {
  const headings = [...getParentHeadings(memory, node), ...(node.kind === 'heading' ? [node] : [])];
  return headings.some((heading) => RULE_HEADING.test(memory.index.lines.slice(heading)));
}
