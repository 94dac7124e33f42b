// The phases that move detail, from sections and from entries, to topics.
import { t } from '@vscode/l10n';
import type { ProposalStep } from '../../change/edit-result';
import type { Size } from '../../claude/budget';
import { MAX_ENTRY_LENGTH } from '../../limits';
import type { Memory } from '../../model/memory';
import { getEntryTitle, type Entry } from '../../model/outline/entry';
import { measureSpans } from '../../model/outline/items';
import { isSubIndex } from '../../model/outline/listings';
import { getOutline } from '../../model/outline/outline';
import { Batch } from '../../operations/batch';
import { createDetailMove, describeDetail } from '../../operations/extract';
import { findWritableTopic, stageMove } from '../../operations/move';
import { shortenEntryLine, stageReword } from '../../operations/reword';
import { hasRuleKeyword } from '../../text/sentences';
import { sortForFolding } from './fold';
import { computeExcess, finishPhase, isWithinGoal, type FitPass, type Phase } from './phase';
import { PRIORITY } from './priorities';
import { findSubjects, MAX_RULE_CHARACTERS, type Subject } from './subjects';

interface Candidate {
  estimatedSaving: Size;
  stage: () => ProposalStep[];
}

const MAX_LINE_LENGTH = 200;

/** Moves inline detail to topics, the largest first. */
export const moveDetail: Phase = function* (memory, pass) {
  const { goal, maxPriority, priorities } = pass;
  const batch = new Batch(memory);
  const subjects = (yield* findSubjects(memory, priorities)).filter(({ priority }) => priority <= maxPriority);
  const candidates = [
    ...subjects.map((subject) => createSubjectCandidate(batch, subject, pass)),
    ...createEntryCandidates(batch, pass),
  ];
  const exceedsLines = computeExcess(memory, goal).lines > 0;
  candidates.sort(
    ({ estimatedSaving: a }, { estimatedSaving: b }) =>
      (exceedsLines ? a.lines - b.lines : 0) || a.characters - b.characters,
  );
  const steps: ProposalStep[] = [];
  while (candidates.length > 0 && !isWithinGoal(memory, goal, batch.savedSize)) {
    yield;
    steps.push(...(takeCandidate(candidates, computeExcess(memory, goal, batch.savedSize))?.stage() ?? []));
  }
  return finishPhase(batch, steps);
};

/**
 * Removes from `candidates`, which is in ascending order, the smallest that covers `excess`, or else the largest.
 * Returns it if it reduces `excess`.
 */
function takeCandidate(candidates: Candidate[], excess: Size): Candidate | undefined {
  const limits = (['lines', 'characters'] as const).filter((limit) => excess[limit] > 0);
  const coversExcess = ({ estimatedSaving }: Candidate): boolean =>
    limits.every((limit) => estimatedSaving[limit] >= excess[limit]);
  const largest = candidates.at(-1);
  const [candidate] = candidates.splice(largest && coversExcess(largest) ? candidates.findIndex(coversExcess) : -1, 1);
  return candidate && limits.some((limit) => candidate.estimatedSaving[limit] > 0) ? candidate : undefined;
}

function createSubjectCandidate(batch: Batch, subject: Subject, pass: FitPass): Candidate {
  const { skippedStepIds, goal, priorities } = pass;
  const { memory } = batch;
  const stage = (): ProposalStep[] => {
    const detail = subject.selectDetail(computeExcess(memory, goal, batch.savedSize));
    const [span] = detail.spans;
    const description = describeDetail(memory, detail);
    const id = `move:${description.title}:${memory.index.lines.getLine(span.start).slice(0, 200)}`;
    if (skippedStepIds?.has(id)) return [];
    // Rules that were loaded stay in view, in the hook of the new entry.
    const ruleCapacity = priorities.wasLoaded(memory, span) ? MAX_RULE_CHARACTERS : 0;
    const getHook = (capacity: number): string => description.getHook(capacity, Math.max(capacity, ruleCapacity));
    const position = detail.isTopSection ? 'topic-list' : 'source';
    const move = createDetailMove(detail, { ...description, getHook }, { maxLength: MAX_LINE_LENGTH, position });
    const { subject: path = '' } = stageMove(batch, move);
    return [{ id, title: t('Move “{0}” to {1}', description.title, path), paths: [path] }];
  };
  const { spans, isTopSection } = subject.selectDetail({ lines: Infinity, characters: Infinity });
  const { lines, characters } = measureSpans(memory, spans);
  const hasRules = spans.some((span) => hasRuleKeyword(memory.index.lines.slice(span)));
  const entryLength = MAX_LINE_LENGTH * (hasRules ? 3 : 1.5);
  return { stage, estimatedSaving: { lines: lines - (isTopSection ? 0 : 1), characters: characters - entryLength } };
}

function createEntryCandidates(batch: Batch, pass: FitPass): Candidate[] {
  const { memory } = batch;
  return getOutline(memory)
    .entries.filter((entry) => entry.end > entry.hookEnd && canShorten(memory, entry, pass))
    .map((entry) => ({
      estimatedSaving: measureSpans(memory, [{ start: entry.hookEnd, end: entry.end }]),
      stage: () => stageShortening(batch, entry, pass),
    }));
}

/** Shortens long and wrapped entries, longest first, while that reduces the excess. */
export const shortenEntries: Phase = function* (memory, pass) {
  const { entries } = getOutline(memory);
  const getLength = (entry: Entry): number => measureSpans(memory, [entry]).characters;
  const longEntries = entries
    .filter((entry) => getLength(entry) > MAX_ENTRY_LENGTH)
    .sort((a, b) => getLength(b) - getLength(a));
  if (longEntries.length === 0) return undefined;
  // Entries that will move to a sub-index anyway need no shortening.
  const surplusCount = entries.length - pass.goal.lines;
  const foldedEntries = new Set(surplusCount > 0 ? (yield* sortForFolding(memory, pass)).slice(0, surplusCount) : []);
  const foldedCharacters = measureSpans(memory, [...foldedEntries]).characters;

  const batch = new Batch(memory);
  const steps: ProposalStep[] = [];
  for (const entry of longEntries) {
    const { lines, characters } = computeExcess(memory, pass.goal, batch.savedSize);
    const reducesExcess = characters > foldedCharacters || (lines > 0 && entry.end > entry.start + 1);
    if (reducesExcess && !foldedEntries.has(entry) && canShorten(memory, entry, pass))
      steps.push(...stageShortening(batch, entry, pass));
    yield;
  }
  return finishPhase(batch, steps);
};

/** Shortening keeps the title and the sentences that state rules. An entry that is entirely a rule has a rule's priority. */
function canShorten(memory: Memory, entry: Entry, { priorities, maxPriority }: FitPass): boolean {
  if (isSubIndex(memory.notes.get(entry.path))) return false;
  const priority = priorities.getEntryPriority(memory, entry);
  const hasNestedRule = hasRuleKeyword(memory.index.lines.slice({ start: entry.hookEnd, end: entry.end }));
  if (hasNestedRule || priorities.isRuleEntry(memory, entry)) return priority <= maxPriority;
  return priority < PRIORITY.newest || maxPriority > PRIORITY.ordinary;
}

/** Returns no step if `entry` cannot be shortened or the user skipped it. */
function stageShortening(batch: Batch, entry: Entry, { skippedStepIds }: FitPass): ProposalStep[] {
  const { memory } = batch;
  const { path } = entry;
  const id = `shorten:${path}`;
  if (skippedStepIds?.has(id) || !findWritableTopic(memory, path) || shortenEntryLine(memory, entry) === undefined)
    return [];
  stageReword(batch, { entry: { memory, lines: entry } });
  const title = t('Shorten “{0}”, keeping its full text in {1}', getEntryTitle(memory, entry), path);
  return [{ id, title, paths: [path] }];
}
