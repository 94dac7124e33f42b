import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../limits';
import type { MemoryContext } from '../../model/memory';
import { formatIsoDate } from '../dates';
import type { ProjectFiles, Quote, ReviewInput, Suggestion, SuggestionStream } from '../model';
import { createQuote } from '../quote';
import { findProjectMentions, type ProjectMention } from '../references';
import { getMemorySentences, LONG_BODY_LENGTH, type ReviewedMemory } from '../reviewed-memory';
import { findPassedDeadline } from './expired-deadline';
import { findNextStepQuote } from './expired-next-step';

const MIN_NEXT_STEP_AGE_DAYS = 60;

/** Yields at most one suggestion per memory, for the strongest evidence. */
export function* findExpired(input: ReviewInput): SuggestionStream {
  for (const reviewed of input.memories) yield checkExpiry(reviewed, input);
}

function checkExpiry(reviewed: ReviewedMemory, { memory, projectFiles, git }: ReviewInput): Suggestion | undefined {
  const createSuggestion = (quote: Quote, message: string): Suggestion => {
    return { kind: 'expired', message, quotes: [createQuote(quote)], memories: [reviewed] };
  };
  // One sentence does not expire a long memory. Its description and hook apply to all of it.
  const sentences =
    reviewed.body.length > LONG_BODY_LENGTH ? [] : getMemorySentences(reviewed).filter(({ isDone }) => !isDone);
  const { modified } = reviewed.note;
  const { context } = memory;

  const deadline = findPassedDeadline([...sentences, ...reviewed.labels], modified, context.now);
  if (deadline)
    return createSuggestion(deadline, t('Its deadline or freeze, {0}, has passed.', formatIsoDate(deadline.day)));

  // With git, `findOutdated` reports missing paths.
  const mentions = !git && projectFiles ? findProjectMentions(reviewed) : [];
  const missing = projectFiles && mentions.find((mention) => isMissingPath(mention, projectFiles, context));
  if (missing) {
    const [candidate, ...otherCandidates] = projectFiles.pathsByBasename.get(posix.basename(missing.name)) ?? [];
    const { name, sentence } = missing;
    const message =
      candidate && otherCandidates.length === 0
        ? t('It names {0}, which is not in the project. A file of that name is at {1}.', name, candidate)
        : t('It names {0}, which is not in the project.', name);
    return createSuggestion({ ...sentence, highlight: name }, message);
  }

  const ageDays = Math.floor((context.now - modified) / DAY_MS);
  if (ageDays < MIN_NEXT_STEP_AGE_DAYS || reviewed.type !== 'project') return undefined;
  const nextStep = findNextStepQuote(sentences);
  if (!nextStep) return undefined;
  return createSuggestion(nextStep, t('It speaks of what comes next, but has not changed for {0} days.', ageDays));
}

/** Returns true if the mention is clearly a path in this project, and does not exist. */
function isMissingPath(
  { name, kind, isUncertain }: ProjectMention,
  { pathsByBasename, isIgnored }: ProjectFiles,
  { project, directory, exists }: MemoryContext,
): boolean {
  const path = name.replace(/\/$/, '');
  const [firstSegment = '', ...otherSegments] = path.split('/');
  if (kind !== 'path' || isUncertain || otherSegments.length === 0 || isIgnored(name)) return false;
  const isProjectPath = exists(`${project}/${firstSegment}`) || (firstSegment === 'src' && pathsByBasename.size > 0);
  // In a monorepo, a path can be relative to a package root. An import specifier omits the extension.
  const isInPackage = pathsByBasename.get(posix.basename(path))?.some((candidate) => candidate.endsWith(`/${path}`));
  const candidates = ['', '.ts', '.tsx', '.js', '.py'].map((extension) => `${project}/${path}${extension}`);
  return isProjectPath && !isInPackage && ![...candidates, `${directory}/${path}`].some(exists);
}
