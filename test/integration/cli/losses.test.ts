import { appendFileSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readFileTree } from '../../../scripts/files';
import { writeChange } from '../../../src/app/apply-change';
import { describeRecord } from '../../../src/core/history/record';
import { mayHaveLosses } from '../../../src/storage/history/snapshot';
import { recordChanges } from '../../../src/storage/writer/commit-change';
import { createHistoryFixture, DISTINCT_TOPICS } from '../../support/history';

const INDEX = 'MEMORY.md';

describe('check', () => {
  test('reports an unrecorded loss, writes nothing and exits with 0', async (context) => {
    const { deleteTopic, listLostPaths, runCli, history } = await createHistoryFixture(context);
    const stateBefore = readFileTree(history.stateDirectory);
    deleteTopic(1);
    expect(await listLostPaths()).toEqual(['t1.md']);
    expect((await runCli('check')).status).toBe(0);
    expect(readFileTree(history.stateDirectory)).toEqual(stateBefore);
  });

  test('skips loss detection until a recorded file changes', async (context) => {
    const { host, directory, writeFileTree, loadMemory, recordExternalChanges } = await createHistoryFixture(context);
    writeFileTree({ 'm/new.md': 'A new file loses nothing.\n' });
    expect(mayHaveLosses(host, directory, loadMemory())).toBe(false);
    writeFileTree({ 'm/t1.md': 'Replaced.\n' });
    expect(mayHaveLosses(host, directory, loadMemory())).toBe(true);
    await recordExternalChanges();
    expect(mayHaveLosses(host, directory, loadMemory())).toBe(true);
  });

  test('reports no loss for the user’s saves, which coalesce into one record', async (context) => {
    const { host, directory, writeFileTree, listLostPaths, history } = await createHistoryFixture(context);
    for (const text of ['a', 'ab', 'abc']) {
      writeFileTree({ 'm/t1.md': text });
      await recordChanges(host, directory, { resolveSource: () => 'typing' });
    }
    expect(await listLostPaths()).toEqual([]);
    expect(history.listRecords().map(describeRecord)).toEqual(['You edited t1.md']);
    expect(history.readFileChanges(history.listRecords()[0])).toMatchObject([
      { before: DISTINCT_TOPICS['t1.md'], after: 'abc' },
    ]);
  });

  test('reports no loss in the source directory of bring-in', async (context) => {
    const { directory, resolvePath, writeFileTree, runCli, readMemoryFiles, listLostPaths } =
      await createHistoryFixture(context);
    writeFileTree({ 'new/': '' });
    await runCli('bring-in', directory, resolvePath('new'));
    expect(readMemoryFiles()['t1.md']).toBeUndefined();
    expect(await listLostPaths()).toEqual([]);
  });
});

describe('restore', () => {
  test('restores one entry or all, with the index line and the original mtime', async (context) => {
    const {
      deleteTopic,
      recordExternalChanges,
      runCli,
      runCliJson,
      readMemoryFiles,
      listLostPaths,
      resolvePath,
      loadMemory,
    } = await createHistoryFixture(context);
    appendFileSync(resolvePath('m/t1.md'), 'More.\n');
    utimesSync(resolvePath('m/t1.md'), 6000, 6000);
    await recordExternalChanges();
    for (const number of [1, 2]) {
      deleteTopic(number);
      await recordExternalChanges();
    }
    await runCli('restore', '--entry', '3');
    expect(await listLostPaths()).toEqual(['t1.md']);
    expect((await runCliJson('restore')).folders).toMatchObject([
      { written: true, entry: 5, summary: 'Restored t1.md.' },
    ]);
    expect(readMemoryFiles()).toEqual({ ...DISTINCT_TOPICS, 't1.md': `${DISTINCT_TOPICS['t1.md']}More.\n` });
    expect(await listLostPaths()).toEqual([]);
    expect(loadMemory().notes.get('t1.md')?.modified).toBe(6_000_000);
  });

  test('restores a deleted directory', async (context) => {
    const memoryFiles = { ...DISTINCT_TOPICS, '.archive/old.md': 'Payroll closes on the fifth.\n' };
    const { directory, runCli, readMemoryFiles } = await createHistoryFixture(context, memoryFiles);
    rmSync(directory, { recursive: true });
    expect((await runCli('restore', directory)).status).toBe(0);
    expect(readMemoryFiles()).toEqual(memoryFiles);
  });

  test('restores text that a command moved into a topic, after another writer overwrites that topic', async (context) => {
    const detail = '  - the only copy of this\n';
    const { [INDEX]: index, 't3.md': topic } = DISTINCT_TOPICS;
    const { target, writeFileTree, runCli, readMemoryFiles } = await createHistoryFixture(context, {
      ...DISTINCT_TOPICS,
      [INDEX]: index + detail,
    });
    const steps = [
      { path: 't3.md', before: topic, after: `${topic}\n${detail.trimStart()}` },
      { path: INDEX, before: index + detail, after: index },
    ];
    await writeChange(target, () => ({ title: 'Move detail', steps }));
    writeFileTree({ 'm/t3.md': `${topic}A new fact.\n` });
    await runCli('restore');
    expect(readMemoryFiles()['t3.md']).toMatch(/the only copy of this[^]*A new fact/);
  });

  test('restores text that an undo returned to the index, after another writer overwrites the index', async (context) => {
    const ports = '- web listens on 8080\n- the database on 5432\n';
    const { applyOperation, writeFileTree, runCli, readMemoryFiles } = await createHistoryFixture(context, {
      [INDEX]: `## Ports\n${ports}`,
    });
    await applyOperation((memory) => ({ op: 'extract', selection: { memory, lines: { start: 0, end: 1 } } }));
    const staleIndex = readMemoryFiles()[INDEX].replace(/ — .*/, '');
    await runCli('undo');
    writeFileTree({ 'm/MEMORY.md': staleIndex });
    await runCli('restore');
    expect(readMemoryFiles()[INDEX]).toContain(ports);
  });

  test('restores each of several directories, and prints a total', async (context) => {
    const { deleteTopic, directory, resolvePath, writeFileTree, runCli, readMemoryFiles } =
      await createHistoryFixture(context);
    writeFileTree({ 'other/MEMORY.md': '' });
    deleteTopic(1);
    expect((await runCli('restore', resolvePath('other'), directory)).stdout).toMatch(
      /Nothing is lost[^]*Restored t1.md[^]*Total: 2 folders; changed: 1\n$/,
    );
    expect(readMemoryFiles()).toEqual(DISTINCT_TOPICS);
  });
});

test('accept closes a loss, which restore --entry can still restore', async (context) => {
  const { deleteTopic, directory, runCli, runCliJson, listLostPaths, readMemoryFiles } =
    await createHistoryFixture(context);
  deleteTopic(2);
  expect((await runCliJson('accept')).folders).toEqual([
    { path: directory, accepted: [{ entry: 1, file: 't2.md', lines: 1 }] },
  ]);
  expect(await listLostPaths()).toEqual([]);
  expect((await runCli('restore')).stdout).toBe(`${directory}\nNothing is lost.\n`);
  await runCli('restore', '--entry', '1');
  expect(readMemoryFiles()).toEqual(DISTINCT_TOPICS);
});
