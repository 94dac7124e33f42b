import { expect, test } from 'vitest';
import { EditBuilder } from '../../../../src/core/change/edit-builder';
import type { Memory } from '../../../../src/core/model/memory';
import { executeOperation } from '../../../../src/core/operations';
import { needsTemporaryName } from '../../../../src/core/operations/rename';
import {
  anchorEntry,
  applyEdit,
  applyOperation,
  getBody,
  listFindings,
  runMakeItFit,
  createIndexedTopics,
  createMemory,
  createTopicSource,
} from '../../../support/memory';

test('rename updates every form of reference, and the name', () => {
  const files = {
    'MEMORY.md': '- [old_one.md](./old_one.md#x) — `old_one.md`, 詳しくはold_one.mdを\n- [B](sub/b.md)\n',
    'old_one.md': createTopicSource('old-one', 'user', '[self](old_one.md)'),
    'sub/b.md': '[[old-one]] [[old_one|x]] [a](../old_one.md) `docs/old_one.md`\n\n[id]: <../old_one.md>',
  };
  const after = applyOperation(files, { op: 'rename', topic: 'old_one.md', name: 'new one' });
  expect(after).toEqual({
    'MEMORY.md': '- [new one.md](./new%20one.md#x) — `new one.md`, 詳しくはnew one.mdを\n- [B](sub/b.md)\n',
    'new one.md': createTopicSource('old-one', 'user', '[self](<new one.md>)').replace(
      'name: old-one',
      'name: new-one',
    ),
    'sub/b.md': '[[new one]] [[new one|x]] [a](<../new one.md>) `docs/old_one.md`\n\n[id]: <../new one.md>',
  });
});

test.each(['T2', 'memory', 'nul', 'a/b', 'a?', '.hidden', ''])('rename refuses %j', (name) => {
  expect(() => applyOperation(createIndexedTopics(2), { op: 'rename', topic: 't1.md', name: name })).toThrow(
    /exists|cannot be/,
  );
});

test('archive moves the entry to the archive index, and restore reverts it', () => {
  const files = createIndexedTopics(3);
  const archived = applyOperation(files, { op: 'archive', topics: ['t3.md'] });
  expect(archived).toEqual({
    ...createIndexedTopics(2),
    '.archive/t3.md': files['t3.md'],
    '.archive/MEMORY.md': expect.stringMatching(/^<!-- .* -->\n- \[Topic 3\]\(t3.md\) — hook 3\n$/),
  });
  expect(listFindings(archived)).toEqual([]);
  expect(applyOperation(archived, { op: 'restore', topics: ['.archive/t3.md'] })).toEqual(files);
});

test.each(['- 📌 [A](a.md) — x\n', '## Pinned\n- [A](a.md) — x\n'])(
  'archive refuses the pinned topic of %j',
  (index) => {
    expect(() => applyOperation({ 'MEMORY.md': index, 'a.md': '' }, { op: 'archive', topics: ['a.md'] })).toThrow(
      expect.objectContaining({ code: 'pinned', message: expect.stringContaining('Unpin it') }),
    );
  },
);

test('archive never overwrites an earlier memory of the same name', () => {
  const after = applyOperation(
    { ...createIndexedTopics(1), '.archive/t1.md': 'earlier' },
    { op: 'archive', topics: ['t1.md'] },
  );
  expect(after['.archive/t1.md']).toBe('earlier');
  expect(getBody(after['.archive/t1-2.md'])).toBe('About t1.\n');
  expect(after['.archive/MEMORY.md']).toContain('\n- [Topic 1](t1-2.md) — hook 1\n');
});

test('delete removes the entry from the index or a sub-index', () => {
  const after = applyOperation(applyEdit(createIndexedTopics(170), runMakeItFit), {
    op: 'delete',
    topics: ['t1.md', 't170.md'],
  });
  expect(Object.values(after).join('')).not.toMatch(/\(t1\.md|\(t170\.md/);
  expect(listFindings(after)).toEqual([]);
});

test('merge keeps the text of both topics and retargets references', () => {
  const files = { ...createIndexedTopics(3), 't3.md': createTopicSource('t3', 'user', 'See [[t2]].') };
  const after = applyOperation(files, { op: 'merge', topics: ['t2.md'], into: 't1.md' });
  expect(Object.keys(after)).toEqual(['MEMORY.md', 't1.md', 't3.md']);
  for (const words of ['About t1.', 'About t2.', 'description: what t2 is about', '— hook 2'])
    expect(after['t1.md']).toContain(words);
  expect(after['t3.md']).toContain('[[t1]]');
  expect(listFindings(after)).toEqual([]);
});

test('split creates a topic and an entry for each section', () => {
  const files = {
    ...createIndexedTopics(2),
    't1.md': createTopicSource('t1', 'reference', '# All\nIntro\n\n## Build\nmake\n\n## Ship\nscp'),
  };
  const after = applyOperation(files, { op: 'split', topic: 't1.md' });
  expect(['t1.md', 'build.md', 'ship.md'].map((path) => getBody(after[path]))).toEqual([
    '# All\nIntro\n\n- [Build](build.md)\n- [Ship](ship.md)\n',
    '## Build\nmake\n',
    '## Ship\nscp\n',
  ]);
  expect(after['MEMORY.md'].split('\n').slice(1, 3)).toEqual(['- [Build](build.md) — make', '- [Ship](ship.md) — scp']);
});

test('create, edit-hook and reorder change one line each', () => {
  let files = applyOperation(createIndexedTopics(1), { op: 'create', type: 'user', title: 'Time [zone]', hook: 'JST' });
  files = applyOperation(files, (memory) => ({ op: 'edit-hook', entry: anchorEntry(memory, 0), hook: 'first' }));
  files = applyOperation(files, (memory) => ({ op: 'reorder', entries: [anchorEntry(memory, 1)], to: 'top' }));
  expect(files['MEMORY.md']).toBe('- [Time \\[zone\\]](time-zone.md) — JST\n- [Topic 1](t1.md) — first\n');
});

test.each([
  [
    'a line',
    /would be lost/,
    (builder: EditBuilder) => builder.replaceLines(builder.memory.index, { start: 0, end: 1 }, []),
  ],
  [
    'a topic',
    /no longer lead to t1.md/,
    (builder: EditBuilder) => builder.reword(builder.memory.index, { start: 0, end: 20 }, ''),
  ],
  ['a link', /link to x.md would break/, (builder: EditBuilder) => builder.append(builder.memory.index, '[x](x.md)')],
])('verification rejects an edit that would lose %s', (_, reason, edit) => {
  const planner = (memory: Memory) => {
    const builder = new EditBuilder(memory);
    edit(builder);
    return builder.finish('');
  };
  expect(() => applyEdit(createIndexedTopics(2), planner)).toThrow(reason);
});

test('a rename may change only the case', () => {
  expect(Object.keys(applyOperation(createIndexedTopics(1), { op: 'rename', topic: 't1.md', name: 'T1' }))).toEqual([
    'MEMORY.md',
    'T1.md',
  ]);
});

test('a case-only rename needs a temporary name on a case-insensitive file system', () => {
  const memory = createMemory(createIndexedTopics(1), { outside: ['/home/m/memory/T1.md'] });
  expect(needsTemporaryName(memory, memory.notes.get('t1.md')!, 'T1')).toBe(true);
  expect(() => executeOperation(memory, { op: 'rename', topic: 't1.md', name: 'T1' })).toThrow(/exists/);
});

test('the title of a merge lists every topic', () => {
  const memory = createMemory(createIndexedTopics(3));
  expect(executeOperation(memory, { op: 'merge', topics: ['t2.md', 't3.md'], into: 't1.md' }).title).toBe(
    'Merged t2.md, t3.md into t1.md',
  );
});

test('create allows a hook that links to a missing topic', () => {
  expect(
    applyOperation(createIndexedTopics(1), { op: 'create', type: 'user', title: 'A', hook: 'see [[later]]' })[
      'MEMORY.md'
    ],
  ).toContain('[[later]]');
});

test('edit-hook replaces a wrapped hook, and removes the dash for an empty one', () => {
  const edit = (hook: string) =>
    applyOperation({ 'MEMORY.md': '- [A](a.md) — one\n  two\n', 'a.md': '' }, (memory) => ({
      op: 'edit-hook',
      entry: anchorEntry(memory, 0),
      hook,
    }))['MEMORY.md'];
  expect(edit('new')).toBe('- [A](a.md) — new\n');
  expect(edit('')).toBe('- [A](a.md)\n');
});
