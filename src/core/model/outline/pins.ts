// Pinned nodes stay in the index when it is compacted. A pin is plain Markdown, so Claude understands it too.
import { memoize } from '../../collections';
import type { Memory } from '../memory';
import type { Span } from '../../text/lines';
import { combinePatterns, createPhrasePattern, concatPatterns, createWordPattern } from '../../text/patterns';
import { getLineMarkers } from '../../text/strip-markdown';
import { getOutline, findNodesInSpan, type OutlineNode, type Section } from './outline';

export const PIN = '📌';

const PINNING_WORD = createWordPattern(
  'pinned, critical(?! (?:path|css|section)), (?:very |most )?important, top priority, non-negotiables?',
);
const PINNING_HEADING = combinePatterns(
  concatPatterns(/^\W*|[([—–:] ?/, PINNING_WORD),
  createWordPattern('(?:always|keep) (?:keep )?(?:loaded|in view), must[- ](?:read|know), read (?:this )?first'),
  createWordPattern('do not (?:move|remove)'),
  createPhrasePattern('最重要, 最優先, ピン留め, 必読, 厳守, 置顶, ^\\W*重要'),
);

export function hasPin({ index }: Memory, { start }: OutlineNode): boolean {
  const line = index.lines.getLine(start);
  return line.startsWith(PIN, getLineMarkers(line).length);
}

/** Returns the sections whose heading has a pin or a keyword such as "Important". */
export const getPinnedSections = memoize((memory: Memory): Section[] =>
  getOutline(memory).sections.filter(
    ({ isRoot, heading, title }) =>
      !isRoot && heading && (hasPin(memory, heading) || PINNING_HEADING.test(title) || /\bCRITICAL\b/.test(title)),
  ),
);

export const getPinnedNodes = memoize((memory: Memory): ReadonlySet<OutlineNode> => {
  const outline = getOutline(memory);
  const nodesWithPin = memory.index.text.includes(PIN) ? outline.nodes.filter((node) => hasPin(memory, node)) : [];
  const nodesInSections = getPinnedSections(memory).flatMap((section) => findNodesInSpan(outline, section));
  return new Set([...nodesWithPin, ...nodesInSections]);
});

/** Whether any node that overlaps `lines` is pinned. */
export function isPinned(memory: Memory, lines: Span): boolean {
  const pinnedNodes = getPinnedNodes(memory);
  return pinnedNodes.size > 0 && findNodesInSpan(getOutline(memory), lines).some((node) => pinnedNodes.has(node));
}
