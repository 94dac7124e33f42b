import { expect, test, type TestContext } from 'vitest';
import { createCliFixture } from '../../support/cli';

function createFixture(context: TestContext) {
  const files = { 'home/.claude/settings.json': { autoMemoryDirectory: '$ROOT/m' } };
  return createCliFixture(context, { 'a.md': '# Steps\n\nDeploy (a+b) on Friday.\n' }, { files });
}

test('prints each match as path:line: text', async (context) => {
  const { runCli, resolvePath } = createFixture(context);
  expect((await runCli('search', 'deploy', 'friday')).stdout).toBe(
    `${resolvePath('m/a.md')}:3: Deploy (a+b) on Friday.\n`,
  );
});

test('prints the matches as JSON', async (context) => {
  const { runCliJson, resolvePath } = createFixture(context);
  expect(await runCliJson('search', 'deploy')).toEqual({
    results: [
      {
        path: resolvePath('m/a.md'),
        line: 3,
        text: 'Deploy (a+b) on Friday.',
        title: 'Steps',
        name: 'p',
        archived: false,
      },
    ],
  });
});

test('highlights each term literally and case-insensitively', async (context) => {
  const { runCliWithEnv } = createFixture(context);
  const result = await runCliWithEnv({ FORCE_COLOR: '1' }, 'search', 'deploy', '(a+b');
  expect(result.stdout).toContain('\u001B[31mDeploy\u001B[39m');
  expect(result.stdout).toContain('\u001B[31m(a+b\u001B[39m');
});

test('exits with 0 and prints to standard error if nothing matches', async (context) => {
  const result = await createFixture(context).runCli('search', 'absent');
  expect(result.status).toBe(0);
  expect(result.stdout).toBe('');
  expect(result.stderr).toBe('No memory matches.\n');
});

test('rejects a query without terms', async (context) => {
  expect((await createFixture(context).runCliJson('search', '""')).errors).toMatchObject([
    { code: 'invalid-argument' },
  ]);
});
