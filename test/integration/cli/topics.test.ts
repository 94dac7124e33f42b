import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics } from '../../support/memory';
import { LOCAL_SETTINGS } from './settings-fixture';

const FILES = createIndexedTopics(3);

test('archives several topics as one change, in the directory that follows the names', async (context) => {
  const { runCli, readMemoryFiles, directory } = createCliFixture(context, FILES);
  expect((await runCli('archive', 't1', 't2.md', directory)).stdout).toContain('Archived t1.md, t2.md.');
  expect(readMemoryFiles()).toMatchObject({ '.archive/t1.md': FILES['t1.md'], '.archive/t2.md': FILES['t2.md'] });
  expect(readMemoryFiles()['MEMORY.md']).not.toMatch(/t[12]\.md/);
  await runCli('undo', directory);
  expect(readMemoryFiles()).toEqual(FILES);
});

test.for(['archive', 'pin'])('%s writes nothing if one of its names does not exist', async (command, context) => {
  const { runCliJson, readMemoryFiles } = createCliFixture(context, FILES, LOCAL_SETTINGS);
  expect((await runCliJson(command, 't1', 'missing')).errors).toMatchObject([{ code: 'not-found' }]);
  expect(readMemoryFiles()).toEqual(FILES);
});

test('pins and unpins a topic and a section together', async (context) => {
  const original = { ...FILES, 'MEMORY.md': `${FILES['MEMORY.md']}\n## Ports\n- API on 8080\n` };
  const { runCli, readMemoryFiles } = createCliFixture(context, original, LOCAL_SETTINGS);
  await runCli('pin', 't1', 'Ports');
  expect(readMemoryFiles()['MEMORY.md']).toMatch(/- 📌 \[Topic 1\][^]*## 📌 Ports/);
  await runCli('unpin', 'Ports', 't1.md');
  expect(readMemoryFiles()).toEqual(original);
});

test('archive rejects a pinned topic', async (context) => {
  const { runCli, runCliJson } = createCliFixture(context, FILES, LOCAL_SETTINGS);
  await runCli('pin', 't1');
  expect((await runCliJson('archive', 't1')).errors).toMatchObject([{ code: 'pinned' }]);
});

test('titles a change by every name that it modified, and names a topic that is not pinned', async (context) => {
  const { runCli } = createCliFixture(context, FILES, LOCAL_SETTINGS);
  await runCli('pin', 't3');
  expect((await runCli('unpin', 't3', 't2')).stderr).toContain('“t2.md” is not pinned.');
  expect((await runCli('pin', 't1', 't2', 't3')).stdout).toContain('Pinned “Topic 1”, Pinned “Topic 2”.');
});

test('treats a last operand as a heading although the working directory has a directory of that name', async (context) => {
  const files = { ...FILES, 'MEMORY.md': `${FILES['MEMORY.md']}\n## docs\n- In English\n` };
  const { runCli, readMemoryFiles } = createCliFixture(context, files, {
    files: { ...LOCAL_SETTINGS.files, 'p/docs/': '' },
  });
  expect((await runCli('pin', 't1', 'docs')).status).toBe(0);
  expect(readMemoryFiles()['MEMORY.md']).toContain('## 📌 docs');
});

test('a dry run of archive names the move', async (context) => {
  const { stderr } = await createCliFixture(context, FILES, LOCAL_SETTINGS).runCli('archive', 't1', '--dry-run');
  expect(stderr).toContain('Would move: t1.md → .archive/t1.md');
});
