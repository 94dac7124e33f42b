import { memoize } from '../../collections';
import type { Memory } from '../../model/memory';
import { runRules, type Finding, type RuleFinding, type Rules } from '../finding';
import { checkConflictMarkers, checkFrontmatter, checkUnclosedFences, checkUnreadable } from './file-syntax';
import { checkInlineDetail, checkLongEntries, checkNearLimit, checkPastLimit } from './index-size';
import { checkDeadLinks, checkDuplicateEntries, checkOrphans } from './links';

const RULES: Rules<Memory> = {
  'past-limit': checkPastLimit,
  'near-limit': checkNearLimit,
  'dead-link': checkDeadLinks,
  orphan: checkOrphans,
  'inline-detail': checkInlineDetail,
  'long-entry': checkLongEntries,
  'bad-frontmatter': checkFrontmatter,
  'duplicate-entry': checkDuplicateEntries,
  'conflict-marker': checkConflictMarkers,
  'unclosed-fence': checkUnclosedFences,
  unreadable: checkUnreadable,
};

/** Returns all findings: those in the index first, then by path and offset. */
export const checkMemory = memoize((memory: Memory): RuleFinding[] => {
  const getSortKey = ({ note }: Finding): string => (note === memory.index ? '' : note.path);
  return runRules(RULES, memory).sort((a, b) =>
    a.note === b.note ? a.span.start - b.span.start : getSortKey(a) < getSortKey(b) ? -1 : 1,
  );
});
