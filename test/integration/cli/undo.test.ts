import { appendFileSync, renameSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Memory } from '../../../src/core/model/memory';
import { getOutline } from '../../../src/core/model/outline/outline';
import type { Operation } from '../../../src/core/operations';
import { createHistoryFixture, DISTINCT_TOPICS } from '../../support/history';
import { createIndexedTopics } from '../../support/memory';

const INDEX = 'MEMORY.md';

const createArchiveOperation = (path: string): Operation => ({ op: 'archive', topics: [path] });

/** Moves the entry of t1.md down by one. */
function createMoveOperation(memory: Memory): Operation {
  const entries = getOutline(memory).entries.filter(({ start }) => memory.index.lines.getLine(start).includes('t1.md'));
  return { op: 'reorder', entries: entries.map((lines) => ({ memory, lines })), to: 'down' };
}

test('undo reverts commands but not external writes, and redo reapplies them', async (context) => {
  const { applyOperation, runCli, readMemoryFiles, writeFileTree } = await createHistoryFixture(context);
  await applyOperation(createMoveOperation);
  await applyOperation(createArchiveOperation('t3.md'));
  writeFileTree({ 'm/t2.md': 'Written since.\n' });
  const filesBeforeUndo = readMemoryFiles();
  for (const command of ['undo', 'undo']) await runCli(command);
  expect(readMemoryFiles()).toEqual({ ...DISTINCT_TOPICS, 't2.md': 'Written since.\n' });
  for (const command of ['redo', 'redo']) await runCli(command);
  expect(readMemoryFiles()).toEqual(filesBeforeUndo);
  expect((await runCli('redo')).stderr).toBe('There is nothing to redo.\n');
  expect((await runCli('undo')).stdout).toContain('Archived t3.md');
});

test('--entry reverts the first of two archive operations', async (context) => {
  const { applyOperation, runCli, readMemoryFiles } = await createHistoryFixture(context);
  for (const path of ['t1.md', 't2.md']) await applyOperation(createArchiveOperation(path));
  await runCli('undo', '--entry', '1');
  expect(Object.keys(readMemoryFiles()).sort()).toEqual([
    '.archive/MEMORY.md',
    '.archive/t2.md',
    INDEX,
    't1.md',
    't3.md',
  ]);
  expect(readMemoryFiles()[INDEX].match(/t\d/g)).toEqual(['t1', 't3']);
  expect(readMemoryFiles()['.archive/MEMORY.md'].match(/\(t\d/g)).toEqual(['(t2']);
});

test('--entry changes nothing if the archived topic has been restored', async (context) => {
  const { applyOperation, directory, runCli, readMemoryFiles } = await createHistoryFixture(context);
  await applyOperation(createArchiveOperation('t1.md'));
  await applyOperation({ op: 'restore', topics: ['.archive/t1.md'] });
  await applyOperation(createMoveOperation);
  const filesBeforeUndo = readMemoryFiles();
  expect((await runCli('undo', '--entry', '1')).stdout).toBe(`${directory}\nNothing to change.\n`);
  expect(readMemoryFiles()).toEqual(filesBeforeUndo);
});

test('--entry reports a conflict for the first of two moves of one entry', async (context) => {
  const { applyOperation, runCli, readMemoryFiles } = await createHistoryFixture(context);
  await applyOperation(createMoveOperation);
  await applyOperation(createMoveOperation);
  const filesBeforeUndo = readMemoryFiles();
  expect((await runCli('undo', '--entry', '1')).stderr).toContain('has changed since');
  expect(readMemoryFiles()).toEqual(filesBeforeUndo);
});

test('undoing a rename retargets links that were written after it', async (context) => {
  const { applyOperation, runCli, readMemoryFiles, writeFileTree } = await createHistoryFixture(context);
  await applyOperation({ op: 'rename', topic: 't1.md', name: 'first' });
  writeFileTree({ 'm/t2.md': 'See [it](first.md) and [[first]].' });
  await runCli('undo');
  expect(readMemoryFiles()).toEqual({ ...DISTINCT_TOPICS, 't2.md': 'See [it](t1.md) and [[t1]].' });
});

test('undoing the creation of the index keeps a line that was appended after it', async (context) => {
  const { applyOperation, runCli, readMemoryFiles, resolvePath } = await createHistoryFixture(context, {});
  await applyOperation({ op: 'create', type: 'user', title: 'Role', hook: 'lead' });
  appendFileSync(resolvePath('m', INDEX), '- later\n');
  await runCli('undo');
  expect(readMemoryFiles()).toEqual({ [INDEX]: '- later\n' });
});

test('an edit and its undo preserve a topic’s effective mtime without resetting the real one', async (context) => {
  const { runCli, resolvePath, loadMemory, writeFileTree } = await createHistoryFixture(context, {
    ...createIndexedTopics(1),
    't1.md': '---\ndescription: a: b\ntype: user\n---\n',
  });
  utimesSync(resolvePath('m/t1.md'), 5000, 5000);
  for (const command of ['fix', 'undo']) {
    expect((await runCli(command)).stdout).toMatch(/Quote|Undid/);
    expect(loadMemory().topics[0].modified).toBe(5_000_000);
    expect(statSync(resolvePath('m/t1.md')).mtimeMs).toBeGreaterThan(5_000_000);
  }
  writeFileTree({ 'm/t1.md': 'New.' });
  expect(loadMemory().topics[0].modified).toBeGreaterThan(5_000_000);
});

test('reports each of several directories in JSON, and continues after a failure', async (context) => {
  const { applyOperation, runCliJson, runCli, writeFileTree, resolvePath, directory } =
    await createHistoryFixture(context);
  writeFileTree({ 'other/MEMORY.md': '' });
  await applyOperation({ op: 'delete', topics: ['t1.md'] });
  expect(await runCliJson('undo', resolvePath('other'), directory)).toMatchObject({
    folders: [{ path: directory, written: true, entry: 2, summary: 'Undid: Deleted t1.md' }],
    errors: [{ path: resolvePath('other'), code: 'not-applicable' }],
  });
  expect((await runCli('redo', resolvePath('other'), directory)).stdout).toMatch(
    /Total: 2 folders; changed: 1; failed: 1\n$/,
  );
});

test.for([['undo'], ['undo', '--entry', '1'], ['redo'], ['restore']])(
  '%s applies the write policy (%#)',
  async (args, context) => {
    const { deleteTopic, recordExternalChanges, runCliJson, resolvePath, writeFileTree, readMemoryFiles, directory } =
      await createHistoryFixture(context);
    deleteTopic(1);
    await recordExternalChanges();
    renameSync(resolvePath('p/.claude/settings.local.json'), resolvePath('p/.claude/settings.json'));
    expect((await runCliJson(...args)).errors).toMatchObject([{ code: 'untrusted-directory' }]);
    writeFileTree({ 'm/package.json': {} });
    expect((await runCliJson(...args, directory)).errors).toMatchObject([{ code: 'not-memory-directory' }]);
    expect(readMemoryFiles()['t1.md']).toBeUndefined();
  },
);
