import { expect, it } from 'vitest';
import {
  computeDigest,
  computeSuggestionKey,
  findChangesSinceReview,
  isReviewDue,
} from '../../../../src/core/review/state';
import { runTaskSync } from '../../../../src/core/task';
import { computeShortHash } from '../../../../src/storage/hash';
import type { FileContents } from '../../../support/memory';
import { createAgedTopic, createReviewedMemory, getTimeDaysAgo, runReview } from '../../../support/review';

const FREEZE = 'Merge freeze until 2026-03-31.';

const computeKeys = (files: FileContents) =>
  runReview(files).suggestions.map((suggestion) => computeSuggestionKey(suggestion, computeShortHash));
const computeDigests = (files: FileContents) =>
  new Map(runReview(files).input.memories.map((reviewed) => [reviewed.id, computeDigest(reviewed, computeShortHash)]));

it('changes a suggestion’s key only when its own memory changes', () => {
  const index = `## Release\n${FREEZE}\n`;
  expect(computeKeys({ 'MEMORY.md': index })).toHaveLength(1);
  expect(computeKeys({ 'MEMORY.md': `## Other\nText\n\n${index}` })).toEqual(computeKeys({ 'MEMORY.md': index }));
  expect(computeKeys({ 'MEMORY.md': `${index}More.\n` })).not.toEqual(computeKeys({ 'MEMORY.md': index }));
  expect(computeKeys({ 'a.md': createAgedTopic('project', FREEZE, 1) })).toEqual(
    computeKeys({ 'a.md': createAgedTopic('project', FREEZE, 2) }),
  );
});

it('lists added and changed memories, but not renamed ones', () => {
  const last = { time: '', memories: Object.fromEntries(computeDigests({ 'a.md': 'A', 'b.md': 'B', 'c.md': 'C' })) };
  const files = { 'MEMORY.md': '## Inline\nText', 'a.md': 'A', 'b.md': 'B2', 'd.md': 'C' };
  const changes = runTaskSync(
    findChangesSinceReview({ last, kept: [] }, runReview(files).input, computeDigests(files)),
  );
  expect(changes.map(({ reviewed, status }) => `${status} ${reviewed.id}`)).toEqual([
    'added MEMORY.md#Inline',
    'changed b.md',
  ]);
});

it.each([
  { ageDays: 29, expected: false },
  { ageDays: 30, expected: true },
  { ageDays: 90, reviewAgeDays: 29, expected: false },
  { ageDays: 1, reviewAgeDays: 30, expected: true },
])('makes a review due after 30 days: %o', ({ ageDays, reviewAgeDays, expected }) => {
  const last = reviewAgeDays
    ? { time: new Date(getTimeDaysAgo(reviewAgeDays)).toISOString(), memories: {} }
    : undefined;
  expect(isReviewDue({ last, kept: [] }, createReviewedMemory({ 'a.md': 'A' }, { ageDays }))).toBe(expected);
});
