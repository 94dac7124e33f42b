import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { readFileTree } from '../../../scripts/files';
import { createIndexedTopics, createTopicSource } from '../../support/memory';
import { hasGit } from '../../support/scratch-host';
import { LOCAL_SETTINGS, MEMORY_SETTING } from './settings-fixture';

test.runIf(hasGit)('writes the diff of its dry run, is idempotent, and is reverted by undo', async (context) => {
  const files = {
    ...createIndexedTopics(130),
    'MEMORY.md': `${createIndexedTopics(130)['MEMORY.md']}\n## Ports\n${'- a fact\n'.repeat(80)}`,
  };
  const {
    runCli,
    writeFileTree,
    resolvePath,
    readMemoryFiles: readFiles,
  } = createCliFixture(context, files, LOCAL_SETTINGS);
  const { stdout: diff } = await runCli('fix', '--dry-run');
  expect(readFiles()).toEqual(files);
  writeFileTree(Object.fromEntries(Object.entries(files).map(([path, text]) => [`copy/${path}`, text])));
  execFileSync('git', ['apply'], { cwd: resolvePath('copy'), input: diff, stdio: 'pipe' });

  expect((await runCli('fix')).status).toBe(0);
  expect(readFiles()).toEqual(readFileTree(resolvePath('copy')));
  expect((await runCli('fix')).stdout).toContain('Nothing to change');
  expect((await runCli('undo')).status).toBe(0);
  expect(readFiles()).toEqual(files);
});

test.for([{ args: [] }, { args: ['--all'] }])(
  '$args rejects a directory that checked-in settings select, unless it is an argument',
  async ({ args }, context) => {
    const { runCli, readMemoryFiles, directory } = createCliFixture(context, createIndexedTopics(210), {
      files: { 'p/.claude/settings.json': MEMORY_SETTING },
    });
    expect(await runCli('fix', ...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('outside the project'),
    });
    expect(readMemoryFiles()).toEqual(createIndexedTopics(210));
    expect((await runCli('fix', directory)).status).toBe(0);
  },
);

test('starts at 80% only with --early, and lists orphans only with --list-orphans', async (context) => {
  const files = { ...createIndexedTopics(170), 'o.md': createTopicSource('o') };
  const { runCli, readMemoryFiles: readFiles } = createCliFixture(context, files, LOCAL_SETTINGS);
  expect((await runCli('fix')).status).toBe(0);
  expect(readFiles()).toEqual(files);
  expect((await runCli('fix', '--early')).stdout).toContain('After: MEMORY.md: 139/200');
  expect(readFiles()['MEMORY.md']).not.toContain('(o.md)');
  await runCli('fix', '--list-orphans');
  expect(readFiles()['MEMORY.md']).toContain('(o.md)');
});

test('rejects a project directory that contains a MEMORY.md', async (context) => {
  const files = { ...createIndexedTopics(210), 'package.json': '{}' };
  const { runCli, directory, readMemoryFiles: readFiles } = createCliFixture(context, files);
  expect((await runCli('fix', directory)).status).toBe(2);
  expect(readFiles()).toEqual(files);
});

test('keeps a pinned entry in the index', async (context) => {
  const { runCli, readMemoryFiles } = createCliFixture(context, createIndexedTopics(210), LOCAL_SETTINGS);
  expect((await runCli('pin', 't1')).stdout).toContain('Pinned “Topic 1”');
  await runCli('fix');
  expect(readMemoryFiles()['MEMORY.md']).toContain('- 📌 [Topic 1](t1.md)');
  await runCli('unpin', 't1.md');
  expect(readMemoryFiles()['MEMORY.md']).toContain('- [Topic 1](t1.md)');
});

test('does not write an index that is not UTF-8', async (context) => {
  const bytes = Buffer.concat([Buffer.from(createIndexedTopics(210)['MEMORY.md']), Buffer.of(0x82, 0xa0)]);
  const { runCli, resolvePath } = createCliFixture(context, { 'MEMORY.md': bytes }, LOCAL_SETTINGS);
  expect(await runCli('fix')).toMatchObject({ status: 2, stderr: expect.stringContaining('not UTF-8') });
  expect(readFileSync(resolvePath('m/MEMORY.md'))).toEqual(bytes);
});

test('a dry run says "would" on standard error, and prints nothing but the diff on standard output', async (context) => {
  const { runCli, directory, resolvePath } = createCliFixture(context, createIndexedTopics(210), {
    files: { 'small/MEMORY.md': 'x' },
  });
  const { stdout, stderr } = await runCli('fix', '--dry-run', resolvePath('small'), directory);
  expect(stdout).toMatch(/^--- /);
  expect(stdout).not.toContain('Total');
  expect(stderr).toMatch(/Would edit: MEMORY\.md[^]*Would take these steps:[^]*The result would be:/);
  expect(stderr).not.toContain('Made the index fit');
  expect(stderr).toContain('Total: 2 folders; would change: 1');
});

test('reports the change as JSON, with a diff for a dry run and a log entry otherwise', async (context) => {
  const { runCliJson, directory } = createCliFixture(context, createIndexedTopics(210));
  const change = {
    path: directory,
    files: expect.arrayContaining([{ file: 'MEMORY.md', change: 'edited' }]),
    before: { lines: 210, firstUnreadLine: 201 },
    after: { firstUnreadLine: null },
  };
  expect((await runCliJson('fix', '--dry-run', directory)).folders).toMatchObject([
    { ...change, written: false, diff: expect.stringContaining('+++ b/MEMORY.md') },
  ]);
  expect((await runCliJson('fix', directory)).folders).toMatchObject([
    { ...change, written: true, entry: expect.any(Number) },
  ]);
});
