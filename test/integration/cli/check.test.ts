import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics, createTopicSource } from '../../support/memory';
import { LOCAL_SETTINGS } from './settings-fixture';

test('reports directories in argument order, with line numbers of the file', async (context) => {
  const index = `<!-- dropped -->\n${createIndexedTopics(201)['MEMORY.md']}`;
  const { runCliJson, resolvePath } = createCliFixture(
    context,
    { ...createIndexedTopics(201), 'MEMORY.md': index },
    { files: { 'a/MEMORY.md': 'x' } },
  );
  const finding = {
    rule: 'past-limit',
    severity: 'error',
    file: 'MEMORY.md',
    line: 202,
    message: expect.any(String),
  };
  const characters = createIndexedTopics(201)['MEMORY.md'].length - 1;
  expect(await runCliJson('check', '../m', '../a')).toEqual({
    folders: [
      { path: resolvePath('m'), budget: { lines: 201, characters, firstUnreadLine: 202 }, findings: [finding] },
      { path: resolvePath('a'), budget: { lines: 1, characters: 1, firstUnreadLine: null }, findings: [] },
    ],
  });
});

test.for([
  [0, createIndexedTopics(1), /^MEMORY.md: 1\/200 lines.*loads whole$/m],
  [0, {}, /No MEMORY.md yet/],
  [1, { ...createIndexedTopics(1), 'o.md': createTopicSource('o') }, /^o.md:1: warning orphan: /m],
] as const)('exits with %i', async ([status, files, expectedOutput], context) => {
  expect(await createCliFixture(context, files, LOCAL_SETTINGS).runCli('check')).toEqual({
    status,
    stdout: expect.stringMatching(expectedOutput),
    stderr: '',
  });
});

test('continues after a missing directory, and exits with 2', async (context) => {
  const { status, stdout, stderr } = await createCliFixture(context, createIndexedTopics(1)).runCli(
    'check',
    'nowhere',
    '../m',
  );
  expect(status).toBe(2);
  expect(stdout).toContain('loads whole');
  expect(stdout).toContain('Total: 2 folders; errors: 0; warnings: 0; failed: 1');
  expect(stderr).toContain('nowhere');
});

test('localizes to Japanese, and escapes control characters', async (context) => {
  const { runCliWithEnv } = createCliFixture(context, { 'MEMORY.md': '[x](%1B[2Ja.md)' }, LOCAL_SETTINGS);
  const { stdout } = await runCliWithEnv({ LANG: 'ja_JP.UTF-8' }, 'check');
  expect(stdout).toMatch(/\\u001b\[2Ja\.md .*[ぁ-ん]/);
  expect(stdout).not.toContain('\u001B');
});

test('colours its output only where colour is enabled, without changing the text', async (context) => {
  const { runCli, runCliWithEnv } = createCliFixture(context, { 'MEMORY.md': '[x](%1B[2Ja.md)' }, LOCAL_SETTINGS);
  const { stdout: plainOutput } = await runCli('check');
  const { stdout: colouredOutput } = await runCliWithEnv({ FORCE_COLOR: '1' }, 'check');
  expect(plainOutput).not.toContain('\u001B');
  expect(colouredOutput).toContain('\u001B[33mwarning\u001B[39m');
  expect(stripVTControlCharacters(colouredOutput)).toBe(plainOutput);
});

test('prints a total after --all', async (context) => {
  const files = {
    'home/.claude/projects/-a/memory/MEMORY.md': '[x](gone.md)',
    'home/.claude/projects/-b/memory/MEMORY.md': '[x](gone.md)',
  };
  const { stdout } = await createCliFixture(context, {}, { files }).runCli('check', '--all');
  expect(stdout).toMatch(/\nTotal: 2 folders; errors: 0; warnings: 2\n$/);
});

test('lists a failed directory with its error code in the JSON', async (context) => {
  const { runCliJson, directory } = createCliFixture(context, createIndexedTopics(1));
  expect(await runCliJson('check', 'nowhere', directory)).toMatchObject({
    folders: [{ path: directory }],
    errors: [
      { path: expect.stringMatching(/nowhere$/), code: 'not-found', message: expect.stringContaining('nowhere') },
    ],
  });
});
