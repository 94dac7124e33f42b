// Finds references that the project's git history invalidates. They are reported as `expired`.
import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { formatShortList } from '../../format';
import { formatIsoDate } from '../dates';
import type { Commit, GitEvidence, OutdatedReference, ReviewInput, Suggestion, SuggestionStream } from '../model';
import { createQuote, formatLocation } from '../quote';
import { findPendingMerges, findProjectMentions, findStatedValues } from '../references';
import { findLineContaining, type ReviewedMemory, type Sentence } from '../reviewed-memory';

const MAX_COMMITS = 4;
const MAX_QUOTES = 6;
/** In a body of at most this length, any identifier or filename is the subject and not an example. */
const SHORT_BODY_LENGTH = 600;

type Reference = { name: string; sentence: Sentence };
type Occurrence = OutdatedReference & Reference & { reviewed: ReviewedMemory };

/** Yields one suggestion for each group of commits that affect the same set of memories. */
export function* findOutdated({ memories, git, projectFiles }: ReviewInput): SuggestionStream {
  if (!git) return;
  const occurrences: Occurrence[] = [];
  for (const reviewed of memories) {
    occurrences.push(...findOccurrences(reviewed, git).filter(({ name }) => !projectFiles?.isIgnored(name)));
    yield;
  }
  const commitGroups = Map.groupBy(Map.groupBy(occurrences, ({ hash }) => hash).values(), (commitOccurrences) =>
    [...new Set(commitOccurrences.map(({ reviewed }) => reviewed.id))].join('\n'),
  );
  for (const occurrencesByCommit of commitGroups.values()) yield createSuggestion(occurrencesByCommit);
}

function* findOccurrences(reviewed: ReviewedMemory, git: GitEvidence): Generator<Occurrence> {
  const locate = ({ name, sentence }: Reference): Omit<Occurrence, keyof Commit | 'change'> => {
    const { note, line } = sentence;
    return { reviewed, name, sentence, note, line: findLineContaining(name, note, line) };
  };
  for (const mention of findProjectMentions(reviewed)) {
    const removal = git.findRemoval(mention);
    if (!removal) continue;
    const { name, sentence } = mention;
    const { renamedTo } = removal;
    // A sentence that also has the new name describes the rename, and replacing the old name would corrupt it.
    if (renamedTo && sentence.text.replaceAll(name, '').includes(posix.basename(renamedTo))) continue;
    const change = !renamedTo ? 'removed' : renamedTo.endsWith('/') && !name.endsWith('/') ? 'split' : 'renamed';
    yield { ...locate(mention), ...removal, change };
  }
  for (const pendingMerge of findPendingMerges(reviewed)) {
    const merge = git.findMerge(pendingMerge);
    if (merge) yield { ...locate(pendingMerge), ...merge, change: 'merged' };
  }
  for (const statedValue of findStatedValues(reviewed)) {
    const valueChange = git.findValueChange(statedValue);
    // A body that also has the new value describes the change.
    if (valueChange && !reviewed.body.match(/\d[\d_.]*\d|\d/g)?.includes(valueChange.changedTo))
      yield { ...locate(statedValue), ...valueChange, change: 'changed' };
  }
}

function createSuggestion(occurrencesByCommit: readonly Occurrence[][]): Suggestion | undefined {
  const occurrences = occurrencesByCommit.flat();
  if (isIncidental(occurrences)) return undefined;
  // The first occurrence of each commit takes priority, so that every commit is quoted.
  const prioritized = [...occurrencesByCommit.flatMap((group) => group.slice(0, 1)), ...occurrences];
  const distinctLines = [...Map.groupBy(prioritized, formatLocation).values()].flatMap((group) => group.slice(0, 1));
  const [firstQuote, ...otherQuotes] = distinctLines
    .slice(0, MAX_QUOTES)
    .sort((a, b) => a.note.path.localeCompare(b.note.path) || a.line - b.line)
    .map(({ sentence, line, name }) => createQuote({ ...sentence, line, highlight: name }));
  if (!firstQuote) return undefined;
  const messageLines = occurrencesByCommit.slice(0, MAX_COMMITS).flatMap(describeCommit);
  if (occurrencesByCommit.length > MAX_COMMITS)
    messageLines.push(t('More commits: {0}.', occurrencesByCommit.length - MAX_COMMITS));
  if (distinctLines.length > MAX_QUOTES)
    messageLines.push(t('More lines that name them: {0}.', distinctLines.length - MAX_QUOTES));
  return {
    kind: 'expired',
    message: messageLines.join('\n'),
    quotes: [firstQuote, ...otherQuotes],
    memories: [...new Set(occurrences.map(({ reviewed }) => reviewed))],
    outdatedReferences: occurrences,
  };
}

/** A file that became a directory is still easy to find, and a single bare name in a long topic is usually an example. */
function isIncidental(occurrences: readonly Occurrence[]): boolean {
  const [first, second] = occurrences.filter(({ change }) => change !== 'split');
  if (!first || second) return !first;
  const { reviewed, name, change, sentence } = first;
  const isBareName = (change === 'removed' || change === 'renamed') && !name.includes('/');
  return isBareName && !reviewed.inlineSection && sentence.role !== 'label' && reviewed.body.length > SHORT_BODY_LENGTH;
}

/** Returns one sentence per kind of change. All `references` have the same commit. */
function describeCommit(references: readonly OutdatedReference[]): string[] {
  const { hash = '', time = 0 } = references[0] ?? {};
  const date = formatIsoDate(time);
  return [...Map.groupBy(references, ({ change }) => change)].map(([change, group]) => {
    const labels = group.map(({ name, renamedTo, changedTo }) => [name, renamedTo ?? changedTo].filter(Boolean));
    const names = formatShortList([...new Set(labels.map((label) => label.join(' → ')))]);
    return {
      renamed: t('Commit {0} of {1} renamed {2}.', hash, date, names),
      split: t('Commit {0} of {1} split {2}.', hash, date, names),
      removed: t('Commit {0} of {1} removed {2}.', hash, date, names),
      // Other commits may have set intermediate values.
      changed: t('Commit {0} of {1} set the current value: {2}.', hash, date, names),
      merged: t('Commit {0} of {1} merged {2}.', hash, date, names),
    }[change];
  });
}
