import { chmodSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics, createTopicSource } from '../../support/memory';
import { isWindows } from '../../support/scratch-host';

const BUNDLED_CLAUDE = 'home/.vscode/extensions/anthropic.claude-code-2.1.10-linux-x64/resources/native-binary/claude';
const FILES = {
  ...createIndexedTopics(2),
  't1.md': createTopicSource('t1', 'feedback', 'Indent with tabs.'),
  't2.md': createTopicSource('t2', 'feedback', 'Use two spaces.'),
};
const FINDING = {
  kind: 'contradiction',
  message: 'They differ.',
  quotes: [
    { file: 't1.md', text: 'Indent with tabs.' },
    { file: 't2.md', text: 'Use two spaces.' },
  ],
};
const STEP = { op: 'group', blocks: '1-2', title: 'Group 1-2', hook: 'h', reason: 'old' };
const RESPONSE = { structured_output: { steps: [STEP], findings: [FINDING] } };
const TIDIED_INDEX = '- [Group 1-2](index-group-1-2.md) — h\n';

/** Installs a mock `claude` that prints `output` in the newer of two extension versions, and none on the PATH. */
function createFixture(context: TestContext, output: unknown, exitCode = 0) {
  const text = typeof output === 'string' ? output : JSON.stringify(output);
  const script = `#!${process.execPath}\nconsole.log(${JSON.stringify(text)}); process.exitCode = ${exitCode};`;
  const files = { [BUNDLED_CLAUDE]: script, [BUNDLED_CLAUDE.replace('1.10', '1.9')]: '' };
  const fixture = createCliFixture(context, FILES, { files });
  chmodSync(fixture.resolvePath(BUNDLED_CLAUDE), 0o755);
  return fixture;
}

describe.skipIf(isWindows)('tidy', () => {
  test('a dry run describes the request, and saves a plan and findings for apply and review', async (context) => {
    const { runCli, runCliJson, directory, readMemoryFiles } = createFixture(context, RESPONSE);
    const { stdout, stderr } = await runCli('tidy', directory, '--dry-run');
    expect(stdout).toContain('+- [Group 1-2]');
    expect(stderr).toMatch(/^.*\nYour own Claude Code will send[^]*Asking Claude \(1 of 1\)[^]*\(old\)/);
    expect(readMemoryFiles()).toEqual(FILES);
    await runCli('apply', /apply "(.*?)"/.exec(stderr)![1], directory);
    expect(readMemoryFiles()['MEMORY.md']).toBe(TIDIED_INDEX);
    expect((await runCliJson('review', directory)).suggestions).toContainEqual(
      expect.objectContaining({ kind: 'contradiction', message: 'Claude: They differ.' }),
    );
    await runCli('undo', directory);
    expect(readMemoryFiles()).toEqual(FILES);
  });

  test('the JSON contains the change, the findings and the path of the plan', async (context) => {
    const { runCliJson, directory, readMemoryFiles } = createFixture(context, RESPONSE);
    expect((await runCliJson('tidy', directory)).folders).toMatchObject([
      { written: true, steps: [{ reason: 'old' }], findings: [FINDING], plan: expect.stringMatching(/plan\.json$/) },
    ]);
    expect(readMemoryFiles()['MEMORY.md']).toBe(TIDIED_INDEX);
  });

  test.for([
    [{ is_error: true, result: 'Not logged in · Please run /login' }, 1, 'not logged in'],
    [{ result: 'Sure!' }, 0, 'not in the format'],
    ["error: unknown option '--safe-mode'", 1, 'too old'],
    [{ is_error: true, result: 'Credit balance is too low' }, 1, 'failed: Credit balance'],
  ] as const)('reports the cause of the output %j', async ([output, exitCode, cause], context) => {
    const { runCli, directory, readMemoryFiles } = createFixture(context, output, exitCode);
    const { status, stderr } = await runCli('tidy', directory);
    expect(status).toBe(2);
    expect(stderr).toContain(cause);
    expect(readMemoryFiles()).toEqual(FILES);
  });

  test('reports that Claude Code is not installed', async (context) => {
    const { runCli, directory } = createCliFixture(context, FILES);
    expect((await runCli('tidy', directory)).stderr).toContain('was not found');
  });
});
