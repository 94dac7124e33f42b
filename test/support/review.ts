import { posix } from 'node:path';
import { listAncestors } from '../../src/core/claude/paths';
import { DAY_MS } from '../../src/core/limits';
import { Note } from '../../src/core/model/note';
import type { ReviewInput } from '../../src/core/review/model';
import { formatLocation } from '../../src/core/review/quote';
import { findSuggestions } from '../../src/core/review/review';
import { listReviewedMemories } from '../../src/core/review/reviewed-memory';
import { runTaskSync } from '../../src/core/task';
import { addFrontmatter, createMemory, type FileContents } from './memory';

const REVIEW_TIME = Date.UTC(2026, 9, 15, 12);

export const getTimeDaysAgo = (days: number) => REVIEW_TIME - days * DAY_MS;

export const createAgedTopic = (type: string, body: string, ageDays = 5) =>
  addFrontmatter(`type: ${type}\nmodified: ${new Date(getTimeDaysAgo(ageDays)).toISOString()}`, `${body}\n`);

interface ReviewOptions extends Pick<ReviewInput, 'git' | 'usage' | 'claudeFindings'> {
  /** The project's files. Its instruction files become the review's `documents`. */
  project?: FileContents;
  /** The age of files without a `modified` field. */
  ageDays?: number;
}

export function createReviewedMemory(files: FileContents, { project = {}, ageDays = 5 }: ReviewOptions = {}) {
  const outside = Object.keys(project).flatMap((file) => listAncestors(`/p/${file}`, 'linux'));
  return createMemory(files, { project: '/p', outside, now: REVIEW_TIME, time: getTimeDaysAgo(ageDays) });
}

export function runReview(files: FileContents, options: ReviewOptions = {}) {
  const { project = {} } = options;
  const documents = Object.entries(project)
    .filter(([path]) => /(CLAUDE|AGENTS|rules\/.*)\.md$/.test(path))
    .map(([path, text]) => ({ note: Note.fromSource(path, text), file: `/p/${path}` }));
  const pathsByBasename = Map.groupBy(Object.keys(project), (path) => posix.basename(path));
  const memory = createReviewedMemory(files, options);
  const input: ReviewInput = {
    ...options,
    memory,
    memories: runTaskSync(listReviewedMemories(memory)),
    documents,
    projectFiles: { pathsByBasename, isIgnored: () => false },
  };
  return { input, suggestions: runTaskSync(findSuggestions(input)) };
}

/** Returns each suggestion as `kind file:line`. */
export function listSuggestions(files: FileContents, options?: ReviewOptions) {
  return runReview(files, options).suggestions.map(({ kind, quotes }) => `${kind} ${formatLocation(quotes[0])}`);
}

export function listMessages(files: FileContents, options?: ReviewOptions) {
  return runReview(files, options).suggestions.map(({ message }) => message);
}

/** Generates the value at run time, so that secret scanners do not flag the test source. */
export function createFakeSecret(prefix: string, length: number, alphabet = 'aK3xQ9mZ7bT2wR5nV8cY4hJ6') {
  return prefix + alphabet.repeat(length).slice(0, length);
}
