import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { MemorySearch, searchAllMemory } from '../../src/app/search';
import { createPopulatedHost } from '../support/populated-host';
import { createSymlinkSpec } from '../support/scratch-host';

it('searches archives and Codex, but not a symlink to an external file', async (context) => {
  const files = { 'codex/memories/memory_summary.md': 'needle', 'private.md': 'needle' };
  const { host, start, resolvePath, recordSession } = createPopulatedHost(context, {
    files,
    env: { CODEX_HOME: '$ROOT/codex' },
  });
  const directory = recordSession('gone', {
    '.archive/old.md': 'needle',
    'linked.md': createSymlinkSpec('$ROOT/private.md'),
  });
  expect((await searchAllMemory(host, start, 'needle')).matches).toMatchObject([
    { directoryName: 'Codex', path: resolvePath('codex/memories/memory_summary.md'), isReadOnly: true },
    { directoryName: 'gone', path: join(directory, '.archive/old.md'), role: 'archived' },
  ]);
});

it('reports a file that is not UTF-8 as a failure', async (context) => {
  const { host, start, recordSession } = createPopulatedHost(context);
  recordSession('p', { 'a.md': 'needle', 'sjis.md': Buffer.from([0x93, 0xfa, 0x96, 0x7b]) });
  const { matches, failures } = await searchAllMemory(host, start, 'needle');
  expect(matches.map(({ path }) => basename(path))).toEqual(['a.md']);
  expect(failures).toEqual([expect.stringContaining('sjis.md')]);
});

it('counts the matches beyond the limit, and loads a repeated directory once', async (context) => {
  const { host, recordSession } = createPopulatedHost(context);
  const directory = { name: 'p', path: recordSession('p', { 'a.md': 'needle', 'b.md': 'needle', 'c.md': 'other' }) };
  const memorySearch = new MemorySearch(host);
  await memorySearch.load([directory, directory]);
  expect(memorySearch.search('needle', 1)).toMatchObject({
    matches: [{ text: 'needle' }],
    matchCount: 2,
    fileCount: 3,
  });
});
