import { execFileSync } from 'node:child_process';
import { truncateSync, unlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeDirectory } from '../../../src/storage/claude/recognize';
import { readNotes } from '../../../src/storage/read-memory';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics } from '../../support/memory';
import { isWindows, createSymlinkSpec } from '../../support/scratch-host';

const HEAP_LIMIT_ENV = { NODE_OPTIONS: '--max-old-space-size=256' };

test.skipIf(isWindows)('reports each unreadable file, and checks the others', async (context) => {
  const { runCliWithEnv, directory, resolvePath } = createCliFixture(context, {
    ...createIndexedTopics(2),
    'loop.md': createSymlinkSpec('loop.md'),
    again: createSymlinkSpec('.'),
    'dangling.md': createSymlinkSpec('nowhere'),
    'folder.md/': '',
    'binary.md': Buffer.of(0x89, 0x50, 0, 0xff),
    'utf16.md': Buffer.from('Text', 'utf16le'),
    'huge.md': '',
    'zero.md': createSymlinkSpec('/dev/zero'),
  });
  execFileSync('mkfifo', [resolvePath('m/pipe.md')]);
  truncateSync(resolvePath('m/huge.md'), 4 * 1024 ** 3);
  const { status, stdout } = await runCliWithEnv(HEAP_LIMIT_ENV, 'check', directory);
  expect(status).toBe(1);
  expect(stdout.split('\n').slice(1, -1)).toEqual([
    expect.stringMatching(/^binary.md:1: error unreadable: .* not UTF-8/),
    expect.stringMatching(/^huge.md:1: error unreadable: .* over 8 MiB/),
    expect.stringMatching(/^loop.md:1: error unreadable: .* cannot be opened/),
    expect.stringMatching(/^pipe.md:1: error unreadable: .* not a regular file/),
    expect.stringMatching(/^utf16.md:1: error unreadable: .* not UTF-8/),
    expect.stringMatching(/^zero.md:1: error unreadable: .* not a regular file/),
    expect.stringMatching(/2\/200 lines/),
  ]);
});

test.for(['check', 'fix', 'review'])(
  '%s rejects a home directory and a project directory',
  async (command, context) => {
    const { runCli, home, start } = createCliFixture(
      context,
      {},
      { files: { 'p/package.json': '{}', 'p/notes.md': 'x' } },
    );
    expect(await runCli(command, home)).toMatchObject({ status: 2, stderr: expect.stringContaining('home') });
    expect(await runCli(command, start)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('looks like a project'),
    });
  },
);

test('skips a file that is deleted while the directory is read', (context) => {
  const { host, directory, resolvePath } = createCliFixture(context, createIndexedTopics(3));
  const paths: string[] = [];
  for (const { path } of readNotes(host, describeDirectory(host, directory).path)) {
    if (paths.push(path) === 2) unlinkSync(resolvePath('m/t2.md'));
  }
  expect(paths).toEqual(['MEMORY.md', 't1.md', 't3.md']);
});

test.for([
  ['brackets', '['.repeat(2e6)],
  ['nested quotes', '>'.repeat(2e6)],
  ['tiny items', `${'- a\n'.repeat(1e6)}<!-- c -->`],
  ['tiny links', '[a](b.md)'.repeat(9e5)],
  ['blank lines', `a${'\n'.repeat(8e6)}b`],
])('an index of %s is reported as unreadable, and still measured, under a heap limit', async ([, text], context) => {
  const { runCliWithEnv, directory } = createCliFixture(context, { 'MEMORY.md': text });
  expect(await runCliWithEnv(HEAP_LIMIT_ENV, 'check', directory)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/too many to check[^]*unread from line/),
  });
});
