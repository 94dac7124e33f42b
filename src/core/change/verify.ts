// The check that every change passes before it reaches the writer. Each `find…` function returns the reason for a failure.
import { t } from '@vscode/l10n';
import { UserError } from '../errors';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { findDisplacedItems } from '../model/outline/describe-effect';
import { getItemTitle } from '../model/outline/items';
import { isPinned } from '../model/outline/pins';
import { preloadMemory } from '../model/preload';
import { computeReachability } from '../model/reachability';
import { maskSecrets } from '../secrets/detect';
import { runTaskSync, type Task } from '../task';
import { splitLines, stripBom } from '../text/lines';
import type { Change } from './change';
import type { EditResult } from './edit-result';
import { computeLinkRepairs } from './link-repairs';

interface UnverifiedChange extends Change, Pick<EditResult, 'rewrittenLines'> {
  /** Contents of unmodified files. A removed line that occurs in one of them is not lost. */
  unchanged?: readonly string[];
  memory?: MemoryEffect;
}

/** The memory directories before a change, and the resulting one. */
interface MemoryEffect extends Pick<EditResult, 'after' | 'allowsBrokenLinks'> {
  /** `newPaths` maps the old path of each moved note to its new path. */
  sources: { memory: Memory; newPaths?: ReadonlyMap<string, string> }[];
}

export class VerificationError extends UserError {
  constructor(readonly reason: string) {
    super('verification-failed', t('Nothing was written, because {0}', reason));
  }
}

/** Throws `VerificationError` if `change` would lose text, orphan a topic or break a link. */
export function verifyChange(change: UnverifiedChange): Change {
  return runTaskSync(verifyChangeIncrementally(change));
}

export function* verifyChangeIncrementally(change: UnverifiedChange): Task<Change> {
  const { title, steps, memory } = change;
  if (steps.length === 0) return { title, steps };
  if (memory) yield throwIfFound(findHiddenText(memory) ?? findDisplacedPin(memory));
  yield throwIfFound(findLostLine(change));
  if (memory && !memory.allowsBrokenLinks) {
    yield* preloadMemory(memory.after);
    yield throwIfFound(findNewOrphan(memory));
    yield throwIfFound(findNewDeadLink(memory));
  }
  if (memory) throwIfFound(yield* findRedirectedLink(memory));
  return { title, steps };
}

function throwIfFound(reason: string | undefined): void {
  if (reason) throw new VerificationError(reason);
}

function findHiddenText({ sources, after }: MemoryEffect): string | undefined {
  const opensWithFrontmatter = ({ budget }: Memory): boolean => budget.droppedSpans[0]?.kind === 'frontmatter';
  if (!opensWithFrontmatter(after) || sources.some(({ memory }) => opensWithFrontmatter(memory))) return undefined;
  return t('the index would open with ---, which hides what follows.');
}

function findDisplacedPin({ sources, after }: MemoryEffect): string | undefined {
  for (const { memory } of sources) {
    const pinnedItem = findDisplacedItems(memory, after).find((item) => isPinned(memory, item));
    if (pinnedItem) return t('“{0}” is pinned, and would be pushed past the cutoff.', getItemTitle(memory, pinnedItem));
  }
  return undefined;
}

function findLostLine({ steps, rewrittenLines, unchanged = [] }: UnverifiedChange): string | undefined {
  const getLines = (text: string | null): string[] => splitLines(stripBom(text ?? ''));
  const survivingLines = new Set([...steps.map(({ after }) => after), ...unchanged].flatMap(getLines));
  const lostLine = steps
    .flatMap(({ before }) => getLines(before))
    .find((line) => line.trim() && !survivingLines.has(line) && !rewrittenLines?.has(line));
  return lostLine && t('this line would be lost: {0}', maskSecrets(lostLine).slice(0, 200));
}

function findNewOrphan({ sources, after }: MemoryEffect): string | undefined {
  const orphanPath = sources
    .flatMap(({ memory, newPaths }) => Array.from(computeReachability(memory), ([path]) => newPaths?.get(path) ?? path))
    .find((path) => after.notes.get(path)?.role === 'topic' && !computeReachability(after).has(path));
  return orphanPath && t('the index would no longer lead to {0}.', orphanPath);
}

function findNewDeadLink({ sources, after }: MemoryEffect): string | undefined {
  const oldTargets = new Set(sources.flatMap(({ memory }) => listDeadTargets(memory)));
  const newTarget = listDeadTargets(after).find((target) => !oldTargets.has(target));
  return newTarget && t('the link to {0} would break.', newTarget);
}

export function listDeadTargets(memory: Memory, notes: readonly Note[] = memory.liveNotes): string[] {
  return notes
    .flatMap((note) => memory.getReferences(note))
    .filter(({ reference, target }) => target.kind === 'missing' && reference.form !== 'code')
    .map(({ reference }) => reference.target);
}

/** Checks only text that moves within one directory. A transfer moves whole files and repairs their links itself. */
function* findRedirectedLink({ sources, after }: MemoryEffect): Task<string | undefined> {
  const [source] = sources;
  if (!source || sources.length > 1) return undefined;
  const [repair] = yield* computeLinkRepairs(source.memory, after, source.newPaths);
  return repair && t('a link in {0} would lead somewhere else.', repair.note.path);
}
