import { posix } from 'node:path';
import { isLoaded } from '../claude/budget';
import { lazy, memoize } from '../collections';
import { parseFields, SUB_INDEX } from '../markdown/frontmatter';
import type { Reference } from '../markdown/references';
import { matchAtOffset } from '../markdown/simple-links';
import { contains } from '../text/lines';
import { combinePatterns, createPhrasePattern, concatPatterns, createWordPattern } from '../text/patterns';
import type { Memory, ResolvedReference } from './memory';
import type { Note } from './note';
import { getStem, INDEX } from './paths';

/** How a note is reachable from the index. An unreachable topic is an orphan. */
export type Reachability = 'loaded' | 'past-cutoff' | 'indirect';

interface DeadReference {
  note: Note;
  dead: ResolvedReference;
}

/** Maps the path of each reachable note to its reachability. */
export const computeReachability = memoize((memory: Memory): ReadonlyMap<string, Reachability> => {
  const { budget, index } = memory;
  const loaded: ResolvedReference[] = [];
  const unloaded: ResolvedReference[] = [];
  for (const resolved of memory.getReferences(index)) {
    if (isLoaded(budget, resolved.reference.start)) loaded.push(resolved);
    else if (!isCommentedOut(memory, resolved.reference)) unloaded.push(resolved);
  }

  const reachability = new Map<string, Reachability>();
  const traverse = (queue: ResolvedReference[], state: Reachability): void => {
    const visit = (path: string): void => {
      if (reachability.has(path)) return;
      reachability.set(path, state);
      const note = memory.notes.get(path);
      if (note && note !== index) for (const resolved of memory.getReferences(note)) queue.push(resolved);
    };
    for (const { reference, target } of queue) {
      // `[text][id]` contains no path, so only its definition counts.
      if (reference.form === 'label') continue;
      if (target.kind === 'note') visit(target.path);
      else if (target.kind === 'directory')
        for (const { path } of memory.catalog.listDirectory(target.path)) visit(path);
    }
  };
  // A direct reference from the index takes precedence over an indirect one.
  const markDirect = (references: readonly ResolvedReference[], state: Reachability): void => {
    for (const { reference, target } of references)
      if (target.kind === 'note' && reference.form !== 'label') reachability.set(target.path, state);
  };
  traverse([...loaded], 'indirect');
  traverse([...unloaded], 'past-cutoff');
  markDirect(unloaded, 'past-cutoff');
  markDirect(loaded, 'loaded');
  return reachability;
});

export function findOrphans(memory: Memory): Note[] {
  // If the index is unreadable, the topics that it lists are unknown.
  if (memory.index.file.problem) return [];
  const reachability = computeReachability(memory);
  const unreachable = memory.topics.filter(({ path, file }) => !reachability.has(path) && !file.problem);
  return unreachable.filter((note) => !isNamedInIndex(memory, note));
}

/** Whether the index or a sub-index contains the stem, `name` or `id` of `note` outside a link. */
export function isNamedInIndex(memory: Memory, note: Note): boolean {
  const { name, id } = note.frontmatter;
  const names = [getStem(note.path), name, id];
  return getIndexMatchers(memory).some((matches) => names.some((text) => text && matches(text)));
}

/** Whether `reference`, which must be in the index, is inside a comment that Claude Code drops. */
function isCommentedOut({ budget }: Memory, reference: Reference): boolean {
  return budget.droppedSpans.some((span) => span.kind === 'comment' && contains(span, reference));
}

const getIndexMatchers = memoize((memory: Memory) => {
  const subIndexes = memory.topics.filter(
    ({ path, frontmatter }) => frontmatter.role === SUB_INDEX && computeReachability(memory).has(path),
  );
  return [memory.index, ...subIndexes].map(getIdentifierMatcher);
});

/** Keyed by `Memory.topics`, whose identity is stable while only the index changes. */
const deadTopicReferences = new WeakMap<Note[], DeadReference[]>();

export function findDeadReferences(memory: Memory): DeadReference[] {
  const { index, topics } = memory;
  const inTopics = deadTopicReferences.get(topics) ?? topics.flatMap((note) => findDeadReferencesInNote(memory, note));
  deadTopicReferences.set(topics, inTopics);
  const inIndex = findDeadReferencesInNote(memory, index).filter(({ dead }) => !isCommentedOut(memory, dead.reference));
  return [...inIndex, ...inTopics];
}

function findDeadReferencesInNote(memory: Memory, note: Note): DeadReference[] {
  if (note.file.problem) return [];
  // `[text][id]` is reported once, at its definition.
  return memory
    .getReferences(note)
    .filter(({ target, reference }) => target.kind === 'missing' && reference.form !== 'label')
    .map((dead) => ({ note, dead }));
}

/** A plain word, such as "style", names a topic only in backticks, in brackets or as a whole table cell. */
const IDENTIFIER =
  /(?<![\w./-])(?:[A-Za-z]\w*(?:-\w+)+|[A-Za-z]+[\d_]\w*)(?![\w/-]|\.\w)|(?<=[`[]|\| )[\w-]+(?=`|\](?!\()| \|)/g;
const COMMENT_OR_LINK = /<!--[^]*?(?:-->|$)|\[[^[\]\n]*\]\([^()\n]*\)/g;
const STICKY_IDENTIFIER = new RegExp(IDENTIFIER, 'y');
/** After this many lookups, extracting every identifier once is cheaper than searching for each. */
const MAX_DIRECT_LOOKUPS = 20;

/** Returns a predicate for whether `note` contains a name as a whole identifier, outside links and comments. */
export const getIdentifierMatcher = memoize(({ body }: Note): ((name: string) => boolean) => {
  const getProse = lazy(() => body.replace(COMMENT_OR_LINK, ' '));
  const getIdentifiers = lazy(() => new Set(getProse().match(IDENTIFIER)));
  let lookupCount = 0;
  return (name) => {
    if (++lookupCount > MAX_DIRECT_LOOKUPS) return getIdentifiers().has(name);
    if (name === '' || !body.includes(name)) return false;
    const prose = getProse();
    for (let offset = prose.indexOf(name); offset >= 0; offset = prose.indexOf(name, offset + 1))
      if (matchAtOffset(STICKY_IDENTIFIER, prose, offset)?.[0] === name) return true;
    return false;
  };
});

export const RETIRED_KEYWORD = combinePatterns(
  createWordPattern('superseded, deprecated, obsolete, retired, archived?, outdated, replaced by, no longer'),
  createWordPattern('do not (?:use|follow)'),
  createPhrasePattern('廃止, 非推奨, 旧版, 已过时, 已废弃'),
);
const RETIRED_PREFIX = concatPatterns(/^[\s\W]*(?:status\W+)?/, RETIRED_KEYWORD);
const FINISHED_WORD = createWordPattern('done, completed?, closed, resolved, inactive, stale');
const FINISHED_STATUS = combinePatterns(RETIRED_KEYWORD, FINISHED_WORD);
const COPY_NAME = combinePatterns(
  /(?: \d+| ?\(\d+\)|[._-]old)$/,
  /(?:^|[ ._-])(?:bak|orig|copy|backup|archive|archived|retired|deprecated)(?:[ ._-]*[\d._-]*)$|のコピー/,
);

/**
 * Returns the orphans that were omitted from the index by accident: not retired, not copies, and not another agent's.
 * Listing any other would make Claude rely on an outdated note.
 */
export function findListableOrphans(memory: Memory): Note[] {
  const excludedPaths = getExcludedPaths(memory);
  return findOrphans(memory).filter(({ path }) => !excludedPaths.has(path));
}

const getExcludedPaths = memoize((memory: Memory): Set<string> => {
  const { index, topics } = memory;
  const reachability = computeReachability(memory);
  const isReachable = ({ path }: Note): boolean => reachability.has(path);
  const reachableDirectories = new Set(topics.filter(isReachable).map(({ path }) => posix.dirname(path)));
  const isForeignDirectory = (directory: string): boolean =>
    directory !== '.' && (!reachableDirectories.has(directory) || memory.notes.has(`${directory}/${INDEX}`));
  const markedOrphans = findOrphans(memory).filter(
    (note) => isRetired(note) || isCopy(memory, note) || isForeignDirectory(posix.dirname(note.path)),
  );
  // Among files with the same body, the original is the reachable one, or otherwise the one with the shortest path.
  const compareCopies = (a: Note, b: Note): number =>
    Number(isReachable(b)) - Number(isReachable(a)) || a.path.length - b.path.length;
  const topicsByBody = Map.groupBy(topics, ({ body }) => body);
  const copies = [...topicsByBody.values()].flatMap((group) => group.sort(compareCopies).slice(1));
  const inactiveNotes = [...memory.notes.values()].filter(({ role }) => role === 'retired' || role === 'archived');
  const commentedOut = memory.getReferences(index).filter(({ reference }) => isCommentedOut(memory, reference));
  const inactiveReferences = [...markedOrphans, ...inactiveNotes].flatMap((note) => memory.getReferences(note));
  const targets = [...commentedOut, ...inactiveReferences].map(({ target }) => target);
  return new Set([...markedOrphans, ...copies, ...targets].flatMap(({ path }) => path ?? []));
});

function isRetired(note: Note): boolean {
  const { name = '', description = '' } = note.frontmatter;
  const fields = note.frontmatterBlock ? parseFields(note.text, note.frontmatterBlock) : [];
  const hasStatus = fields.some(({ key, value }) =>
    key === 'status'
      ? FINISHED_STATUS.test(value)
      : RETIRED_KEYWORD.test(key.replace(/[_-]/g, ' ')) && value !== 'false',
  );
  const leadingTexts = [name, description, ...note.body.trim().split(/\n+/, 2)];
  return hasStatus || leadingTexts.some((text) => RETIRED_PREFIX.test(text.slice(0, 100)));
}

/** Sync tools name a copy after its original, as in `deploy-LAPTOP7.md`. */
function isCopy(memory: Memory, { path }: Note): boolean {
  const original = path.replace(/-[A-Z][A-Z\d-]+(?=\.md$)/, '');
  const stem = getStem(path);
  return stem.startsWith('MEMORY') || COPY_NAME.test(stem) || (original !== path && memory.notes.has(original));
}
