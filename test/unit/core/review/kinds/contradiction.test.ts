import { expect, it } from 'vitest';
import { addFrontmatter } from '../../../../support/memory';
import { createAgedTopic, listMessages, listSuggestions } from '../../../../support/review';

const reviewPair = (a: string, b: string) =>
  listSuggestions({
    'feedback_a.md': createAgedTopic('feedback', a),
    'feedback_b.md': createAgedTopic('feedback', b),
  });

it.each([
  ['Always indent source files with tabs.', 'Always indent source files with spaces.'],
  ['Always squash commits in pull requests.', 'Never squash commits in pull requests.'],
  ['テストではデータベースをモックにする。', 'テストではデータベースをモックにしない。'],
])('reports a contradiction between %s and %s', (a, b) =>
  expect(reviewPair(a, b)).toEqual(['contradiction feedback_b.md:6']),
);

it.each([
  ['`OldStore` is removed, use `NewStore` instead.', 'No `OldStore` (removed), use `NewStore` instead.'],
  ['Always run the linter on changed files.', 'Always run the formatter on changed files.'],
  ['Always squash commits when the branch is yours.', 'Never squash commits unless the branch is yours.'],
])('reports no contradiction between %s and %s', (a, b) =>
  expect(reviewPair(a, b).join()).not.toContain('contradiction'),
);

it('reports a contradiction with an instruction file, and no duplicate', () => {
  const files = { 'a.md': createAgedTopic('feedback', 'Never commit generated lock files.') };
  const project = { 'CLAUDE.md': 'Always commit generated lock files.' };
  expect(listMessages(files, { project })).toEqual(['It disagrees with CLAUDE.md:1.']);
});

it.each([
  [
    '- [R](a.md) — latest release is 54; deploy from the main branch\n- [R](a.md) — latest release is 141; deploy from the stable branch\n',
    'twice',
  ],
  ['- [R](a.md) — the importer is in progress\n', 'disagrees with what a.md says'],
  ['- [R](a.md) — reads 7 formats\n', 'disagrees with what a.md says'],
])('reports a contradiction in the index %j', (index, expectedMessage) => {
  const files = {
    'MEMORY.md': index,
    'a.md': addFrontmatter('description: Importer of 14 formats, shipped in May', 'Text\n'),
  };
  expect(listMessages(files)).toEqual([expect.stringContaining(expectedMessage)]);
});

it('accepts two entries for a topic that have the same numbers in another order', () => {
  const index =
    '- [R](a.md) — tag each checkpoint; latest is 54, since 19\n- [R](a.md) — tag each checkpoint (19→54); latest is 54\n';
  expect(listSuggestions({ 'MEMORY.md': index, 'a.md': 'Text' })).toEqual([]);
});
