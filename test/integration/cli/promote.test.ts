import { existsSync, readFileSync } from 'node:fs';
import { expect, test, type TestContext } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics, createTopicSource } from '../../support/memory';
import { createFakeSecret } from '../../support/review';

const RULES = '# Rules\n';

function createFixture(context: TestContext, body = 'Be careful.') {
  const initialFiles = { ...createIndexedTopics(2), 't1.md': createTopicSource('t1', 'feedback', body) };
  const fixture = createCliFixture(context, initialFiles, { files: { 'p/CLAUDE.md': RULES } });
  return { ...fixture, initialFiles, readClaudeFile: () => readFileSync(fixture.resolvePath('p/CLAUDE.md'), 'utf8') };
}

test('a dry run prints the diff, writes nothing and does not claim success', async (context) => {
  const { runCli, directory, readMemoryFiles, initialFiles, readClaudeFile } = createFixture(context);
  const { stdout, stderr } = await runCli('promote', 't1', directory, '--dry-run');
  expect(stdout).toContain('+Be careful.');
  expect(stderr).toContain('would');
  expect(stdout + stderr).not.toContain('Promoted');
  expect(readMemoryFiles()).toEqual(initialFiles);
  expect(readClaudeFile()).toBe(RULES);
});

test('promotes several topics in one change, which undo reverts', async (context) => {
  const { runCli, runCliJson, directory, readMemoryFiles, initialFiles, readClaudeFile } = createFixture(context);
  expect((await runCliJson('promote', 't1', 't1.md', 't2', directory)).folders).toMatchObject([
    { written: true, summary: 'Promoted 2 memories to CLAUDE.md.' },
  ]);
  expect(readClaudeFile()).toMatch(/## Topic 1\n\nBe careful\.\n\n## Topic 2\n/);
  expect(readMemoryFiles()['t1.md']).toBeUndefined();
  await runCli('undo', directory);
  expect(readClaudeFile()).toBe(RULES);
  expect(readMemoryFiles()).toEqual(initialFiles);
});

test('writes nothing if one name is unknown', async (context) => {
  const { runCliJson, directory, readMemoryFiles, initialFiles } = createFixture(context);
  expect((await runCliJson('promote', 't1', 't9', directory)).errors).toMatchObject([{ code: 'not-found' }]);
  expect(readMemoryFiles()).toEqual(initialFiles);
});

test('a warning requires --yes', async (context) => {
  const { runCli, runCliJson, directory, readClaudeFile } = createFixture(context, 'See [t2](t2.md).');
  expect((await runCliJson('promote', 't1', directory)).errors).toMatchObject([{ code: 'confirmation-required' }]);
  expect(readClaudeFile()).toBe(RULES);
  expect((await runCli('promote', 't1', directory, '--yes')).status).toBe(0);
  expect(readClaudeFile()).toContain('See [t2]');
});

test('rejects a secret even with --yes', async (context) => {
  const { runCliJson, directory } = createFixture(context, `Use ${createFakeSecret('ghp_', 36)}`);
  expect((await runCliJson('promote', 't1', directory, '--yes')).errors).toMatchObject([{ code: 'contains-secret' }]);
});

test('--to selects the destination, and rejects an unknown one', async (context) => {
  const { runCli, directory, resolvePath } = createFixture(context);
  expect((await runCli('promote', 't1', directory, '--to', 'moon')).status).toBe(2);
  await runCli('promote', 't1', directory, '--to', 'skill');
  expect(existsSync(resolvePath('p/.claude/skills/t1/SKILL.md'))).toBe(true);
});
