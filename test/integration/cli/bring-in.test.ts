import { existsSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { readFileTree } from '../../../scripts/files';
import { computeProjectKey } from '../../../src/core/claude/keys';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics, createTopicSource } from '../../support/memory';
import { prefixPaths } from '../../support/populated-host';
import { getTranscriptPath } from '../../support/transcript';

describe('operands', () => {
  const files = {
    'a/MEMORY.md': '- [A](a.md) — a\n',
    'a/a.md': 'a',
    'b/MEMORY.md': '- [B](b.md) — b\n',
    'b/b.md': 'b',
  };
  const createFixture = (context: TestContext) => createCliFixture(context, { 'MEMORY.md': '# Memory\n' }, { files });

  test('treats the second of two operands as the destination', async (context) => {
    const { runCli, resolvePath } = createFixture(context);
    expect((await runCli('bring-in', resolvePath('a'), resolvePath('b'))).status).toBe(0);
    expect(Object.keys(readFileTree(resolvePath('b'))).sort()).toEqual(['MEMORY.md', 'a.md', 'b.md']);
  });

  test('treats every operand as a source with --into', async (context) => {
    const { runCliJson, resolvePath, directory } = createFixture(context);
    const { folders } = await runCliJson('bring-in', resolvePath('a'), resolvePath('b'), '--into', directory);
    expect(folders).toMatchObject([{ path: directory, written: true }]);
    expect(Object.keys(readFileTree(directory)).sort()).toEqual(['MEMORY.md', 'a.md', 'b.md']);
  });

  test('rejects three operands without --into', async (context) => {
    const { runCli, runCliJson, resolvePath, directory } = createFixture(context);
    const args = ['bring-in', resolvePath('a'), resolvePath('b'), directory];
    expect((await runCli(...args)).status).toBe(2);
    expect((await runCliJson(...args)).errors).toMatchObject([
      { code: 'invalid-argument', message: expect.stringContaining('--into') },
    ]);
  });

  test('rejects a source that does not exist', async (context) => {
    const { runCliJson, resolvePath } = createFixture(context);
    expect((await runCliJson('bring-in', resolvePath('missing'))).errors).toMatchObject([{ code: 'not-found' }]);
  });

  test('prints the diff and writes nothing with --dry-run', async (context) => {
    const { runCli, resolvePath, directory } = createFixture(context);
    const result = await runCli('bring-in', resolvePath('a'), directory, '--dry-run');
    expect(result.stdout).toContain('+++ b/a.md');
    expect(result.stderr).toContain('would');
    expect(result.stderr).not.toContain('Brought');
    expect(readFileTree(directory)).toEqual({ 'MEMORY.md': '# Memory\n' });
    expect(existsSync(resolvePath('a/a.md'))).toBe(true);
  });
});

describe('a directory that Claude Code does not load', () => {
  /** `getPath` receives the key of `formerProject`, or else of the current project. */
  function createFixture(context: TestContext, getPath: (key: string) => string, formerProject?: string) {
    const fixture = createCliFixture(context, {});
    const { start, resolvePath, writeFileTree } = fixture;
    const path = getPath(computeProjectKey(formerProject ? resolvePath(formerProject) : start));
    const files = {
      ...createIndexedTopics(2),
      't1.md': createTopicSource('t1', 'feedback', 'Frozen until 2020-01-01.'),
    };
    writeFileTree({ ...prefixPaths(path, files), [getTranscriptPath(start, 's')]: { cwd: start } });
    if (formerProject)
      writeFileTree({ [getTranscriptPath(resolvePath(formerProject), 's')]: { cwd: resolvePath(formerProject) } });
    return { ...fixture, unloadedPath: resolvePath(path) };
  }

  test.for([
    ['a misspelled key', (key: string) => `home/.claude/projects/${key.replace(/-p$/, '_p')}/memory`, undefined],
    ['the config directory', () => 'home/.claude/memory', undefined],
    ['the project', () => 'p/.claude/memory', undefined],
    ['the key from before a rename', (key: string) => `home/.claude/projects/${key}/memory`, 'old'],
  ] as const)('is reported and can be merged, under %s', async ([, getPath, formerProject], context) => {
    const { runCli, runCliJson, unloadedPath } = createFixture(context, getPath, formerProject);
    expect((await runCli('check', unloadedPath)).stdout).toMatch(/; not loaded\n$/);
    expect((await runCli('where')).stderr).toContain(`does not read the memory in ${unloadedPath}.`);
    expect((await runCliJson('review', '--all')).folders).toMatchObject([
      { path: unloadedPath, suggestions: [{ kind: 'expired' }] },
    ]);
    expect((await runCli('bring-in', unloadedPath)).status).toBe(0);
    const result = await runCli('check');
    expect(result.stdout).toMatch(/ 2\/200 lines.*loads whole/);
    expect(result.stdout).not.toContain('does not read');
    expect(existsSync(`${unloadedPath}/t1.md`)).toBe(false);
  });

  test('is not reported if CLAUDE.md imports its index', async (context) => {
    const { runCli, writeFileTree, unloadedPath } = createFixture(context, () => 'p/.claude/memory');
    writeFileTree({ 'p/CLAUDE.md': '@.claude/memory/MEMORY.md\n' });
    expect((await runCli('where')).stderr).not.toMatch(/does not read|not loaded/);
    expect((await runCli('check', unloadedPath)).stdout).not.toMatch(/does not read|not loaded/);
  });
});

test('names both projects whose ASCII paths map to one key', async (context) => {
  const layout = { start: 'my_app', files: { 'my-app/a': '', 'my_app/a': '' } };
  const { runCli, writeFileTree, resolvePath, start } = createCliFixture(context, {}, layout);
  writeFileTree({ [getTranscriptPath(start, 's')]: { cwd: resolvePath('my-app') } });
  expect((await runCli('where')).stderr).toContain(`${start}, ${resolvePath('my-app')}`);
});
