import { expect, it } from 'vitest';
import { addFrontmatter } from '../../../../support/memory';
import { createAgedTopic, runReview } from '../../../../support/review';

const listFinishedIds = (files: Record<string, string>) =>
  runReview(files, { ageDays: 0 }).suggestions.flatMap(({ kind, memories }) =>
    kind === 'finished' ? memories.map(({ id }) => id) : [],
  );
const createLog = (ageDays: number, body = 'Tuned the importer, and always reran it.') =>
  createAgedTopic('project', body, ageDays);
const createDescribedTopic = (description: string) =>
  addFrontmatter(`description: ${description}`, 'Never run it twice.\n');
const LIST_ITEMS =
  '- Importer, with its retries and its report\n- Exporter, with both formats and the schedule\n'.repeat(6);

it('reports a run log after 21 days, or after 7 if a newer one exists', () => {
  expect(
    listFinishedIds({ 'session9.md': createLog(8), 'session10.md': createLog(8), 'session11.md': createLog(8) }),
  ).toEqual(['session9.md', 'session10.md']);
  expect(listFinishedIds({ 'session9.md': createLog(6), 'session10.md': createLog(6) })).toEqual([]);
  expect(listFinishedIds({ 'session_2026-09-01.md': createLog(21) })).toHaveLength(1);
  expect(
    listFinishedIds({
      'session_2026-09-01.md': createLog(90, '- [ ] Rerun it'),
      'session_tokens.md': createLog(90),
      'session_30_min_timeout.md': createLog(90),
      'セッション管理2.md': createLog(90),
      'session_oauth2.md': createLog(90),
    }),
  ).toEqual([]);
});

it('reports a superseded topic, but not one that calls something else obsolete', () => {
  const files = {
    'a.md': createDescribedTopic('SUPERSEDED by the new importer'),
    'b.md': createDescribedTopic('The v1 API is obsolete, so use v2'),
    'd.md': createDescribedTopic('Use one backend. PARTIALLY SUPERSEDED by the plan'),
    'c.md': createDescribedTopic('廃止済み。新しい手順を使う'),
  };
  expect(listFinishedIds(files)).toEqual(['a.md', 'c.md']);
});

it('omits a topic that an unfinished topic links to', () => {
  const files = {
    'a.md': createDescribedTopic('SUPERSEDED'),
    'b.md': createDescribedTopic('SUPERSEDED') + '[[a]]',
    'c.md': 'See [[b]].',
  };
  expect(listFinishedIds(files)).toEqual(['a.md']);
});

it('omits a deprecation notice for the whole index', () => {
  expect(
    listFinishedIds({ 'MEMORY.md': '# Memory\nDEPRECATED: this agent was replaced.\n\n## Hosts\nTwo.\n' }),
  ).toEqual([]);
});

it('dates an inline section by its heading, and omits pinned and short ones', () => {
  const titles = [
    'Completed Work',
    'Session 2026-03-04',
    'Session 2026-10-14',
    '📌 Completed Tasks',
    'Importer (2026-03-04)',
  ];
  const index = `${titles.map((title) => `## ${title}\n${LIST_ITEMS}\n`).join('')}## Review History\nSee the wiki.\n`;
  expect(listFinishedIds({ 'MEMORY.md': index })).toEqual(['MEMORY.md#Completed Work', 'MEMORY.md#Session 2026-03-04']);
});
