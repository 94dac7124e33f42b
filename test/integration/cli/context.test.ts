import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';

const FILES = {
  'p/.claude/settings.json': { autoMemoryDirectory: '$ROOT/m' },
  'p/CLAUDE.md': '<!-- c -->\none\ntwo\n',
  'p/src/CLAUDE.md': 'sub\n',
  'p/AGENTS.md': 'agents\n',
};
const MEMORY = { 'MEMORY.md': '- entry\n'.repeat(250) };

test('the JSON lists the files in load order, and the loaded part of the index', async (context) => {
  const { runCliJson, resolvePath } = createCliFixture(context, MEMORY, { files: FILES });
  expect(await runCliJson('context')).toMatchObject({
    files: [
      { path: resolvePath('p/CLAUDE.md'), loads: 'startup', lines: 2, tokens: expect.any(Number) },
      { path: resolvePath('p/AGENTS.md'), loads: 'never' },
      {
        path: resolvePath('p/src/CLAUDE.md'),
        loads: 'on-demand',
        reason: expect.stringContaining(resolvePath('p/src')),
        lines: 1,
      },
    ],
    memory: { path: resolvePath('m'), enabled: true, lines: 200, firstUnreadLine: 201 },
  });
});

test('the text groups the files by load timing', async (context) => {
  const { stdout } = await createCliFixture(context, MEMORY, { files: FILES }).runCli('context');
  expect(stdout).toMatch(
    /^At startup {2}\(202 lines[^]*from line 201 on\.\n\nOn demand\n[^]*\n\nNever loaded\n.*AGENTS\.md\n/,
  );
});

test('reports the findings in instruction files', async (context) => {
  const { runCliJson, runCli, resolvePath } = createCliFixture(
    context,
    {},
    { files: { 'p/CLAUDE.md': '# Notes\nSee @docs/gone.md\n' } },
  );
  expect((await runCliJson('context')).findings).toEqual([
    expect.objectContaining({ rule: 'missing-import', file: resolvePath('p/CLAUDE.md'), line: 2 }),
  ]);
  expect((await runCli('context')).stdout).toMatch(/CLAUDE\.md:2: \w+ missing-import: /);
});
