// Invariants of Make It Fit on the text that Claude loads.
import { describe, expect, test } from 'vitest';
import type { Memory } from '../../src/core/model/memory';
import {
  applyEdit,
  listFindings,
  runMakeItFit,
  createIndexedTopics,
  createMemory,
  createTopicSource,
  type FileContents,
} from '../support/memory';

const INDEX = 'MEMORY.md';
const runUnattended = (memory: Memory) => runMakeItFit(memory, { startsEarly: false });
const createBullets = (count: number, text: string) =>
  Array.from({ length: count }, (_, n) => `- ${text} ${n}\n`).join('');
const getLoadedTextAfterFit = (files: FileContents) => createMemory(applyEdit(files, runUnattended)).budget.loadedText;

test('without startsEarly, does not change an index that loads completely', () => {
  const files = {
    ...createIndexedTopics(150),
    [INDEX]: `${createIndexedTopics(150)[INDEX]}\n\n\n## Notes\n${createBullets(45, 'fact')}`,
    'orphan.md': createTopicSource('orphan'),
  };
  expect(applyEdit(files, runUnattended)).toEqual(files);
});

describe('with listsOrphans,', () => {
  const listOrphans = (files: FileContents) =>
    applyEdit(files, (memory) => runMakeItFit(memory, { startsEarly: false, listsOrphans: true }))[INDEX];

  test.each<[string, FileContents]>([
    ['a superseded note', { 'x.md': createTopicSource('x', 'project', 'SUPERSEDED by t1.') }],
    ['a note with a closed status', { 'x.md': createTopicSource('x', 'project', 'x', 'status: done') }],
    ['a Japanese retired note', { 'x.md': createTopicSource('x', 'project', '廃止: 使わない') }],
    ['a backup', { 't1.bak.md': createTopicSource('x') }],
    ['a sync copy', { 't1-LAPTOP7.md': createTopicSource('x'), 't1 (1).md': createTopicSource('y') }],
    ['another agent’s memory', { 'agent/x.md': createTopicSource('x') }],
    [
      'an entry that was commented out',
      { 'x.md': createTopicSource('x'), [INDEX]: `${createIndexedTopics(1)[INDEX]}\n<!-- - [X](x.md) -->\n` },
    ],
  ])('excludes %s', (_, extraFiles) => {
    const files = { ...createIndexedTopics(1), ...extraFiles, 'lost.md': createTopicSource('lost') };
    expect(listOrphans(files).replace(/- \[Lost\].*\n/, '')).toBe(files[INDEX]);
    expect(listOrphans(files)).toContain('(lost.md)');
  });

  test('never displaces a loaded entry', () => {
    expect(
      listOrphans({ ...createIndexedTopics(199), 'a.md': createTopicSource('a'), 'b.md': createTopicSource('b') }),
    ).toBe(createIndexedTopics(199)[INDEX]);
  });
});

test('a topic that the index names by its id is no orphan', () => {
  expect(
    listFindings({ [INDEX]: '- See MEM-042 first\n', 'x.md': createTopicSource('x', 'project', 'x', 'id: MEM-042') }),
  ).toEqual([]);
});

test('skips an unwritable topic and continues', () => {
  const files = { ...createIndexedTopics(210), 't1.md': '<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n' };
  files[INDEX] = files[INDEX].replace('hook 1\n', `hook 1\n${createBullets(30, 'fact').replace(/^-/gm, '  -')}`);
  const after = applyEdit(files, runUnattended);
  expect(createMemory(after).budget.cutoff).toBeUndefined();
  expect(after['t1.md']).toBe(files['t1.md']);
});

test.each(['## Pinned', '## Critical notes', '## 最重要', '## 📌 Ports'])(
  'a section headed %j never leaves',
  (heading) => {
    const section = `${heading}\n${createBullets(60, 'fact')}`;
    expect(
      getLoadedTextAfterFit({
        ...createIndexedTopics(170),
        [INDEX]: `${section}\n## Others\n${createIndexedTopics(170)[INDEX]}`,
      }),
    ).toContain(section);
  },
);

test('leaves a fully pinned index unchanged, and reports the reason', () => {
  const proposal = runUnattended(createMemory({ [INDEX]: `## Pinned\n${createBullets(220, 'fact')}` }));
  expect(proposal.steps).toEqual([]);
  expect(proposal.messages.join()).toContain('still cut off: the rest is pinned');
});

test('moves finished logs first, under one entry, and keeps rules and upcoming work', () => {
  const logs = Array.from(
    { length: 20 },
    (_, n) => `## Story #${n} (completed)\n${createBullets(8, `step of ${n}`)}\n`,
  ).join('');
  const files = {
    [INDEX]: `# Memory\n\n${logs}## Gates\n${createBullets(20, 'Never skip check')}\n## Next\n- Ship it\n`,
  };
  const after = applyEdit(files, runUnattended);
  expect(Object.keys(after)).toHaveLength(2);
  expect(after[INDEX]).toContain(`## Gates\n${createBullets(20, 'Never skip check')}\n## Next\n- Ship it\n`);
  expect(after[INDEX]).toContain('Story #0 … Story #19');
});

test('stops at the fallback target if 140 lines would require moving rules', () => {
  const proposal = runUnattended(
    createMemory({ [INDEX]: `## Rules\n${createBullets(160, 'Never do')}\n## Hosts\n${createBullets(60, 'host')}` }),
  );
  expect(proposal.after.budget.loadedText).toContain(createBullets(160, 'Never do'));
  expect(proposal.after.budget.lines).toBeLessThan(180);
  expect(proposal.messages.join()).toContain('would cost rules');
});

test('a Japanese index keeps its prohibitions whole, and gets Japanese lines', () => {
  const rules = Array.from({ length: 12 }, (_, n) => `- 系統${n}の本番データを、承認なしに書き換えてはいけない\n`).join(
    '',
  );
  const logs = Array.from(
    { length: 25 },
    (_, n) => `## 第${n}回の移行（完了）\n${createBullets(7, `手順${n}を実行した`)}\n`,
  ).join('');
  const loaded = getLoadedTextAfterFit({ [INDEX]: `# メモリ\n\n## 運用\n${rules}\n${logs}` });
  expect(loaded).toContain(rules);
  expect(loaded).toContain('- [過去の作業記録](');
});
