import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics } from '../../support/memory';

test.for([
  [[], /^Usage/],
  [['chek'], /Unknown command “chek”\.\nDid you mean check\?/],
  [['help', 'chek'], /Did you mean check\?/],
  [['check', ''], /FOLDER must not be an empty string/],
  [['check', '--hint'], /Unknown option “--hint”\.\nDid you mean --hints\?/],
  [['check', '--dry-run'], /Unknown option “--dry-run”/],
  [['check', '--format'], /Option --format <format> requires a value/],
  [['check', '--format', 'xml'], /Invalid value “xml” for --format <format>\. Expected one of: text, json/],
  [['check', '--all', '../m'], /--all cannot be combined with FOLDER/],
  [['check', 'nowhere'], /nowhere does not exist/],
  [['check', '../m/t1.md'], /not a directory/],
  [['where', 'extra'], /Too many arguments: extra/],
  [['pin'], /Missing required argument NAME/],
  [['log', '--entry', 'last'], /Invalid value “last” for --entry/],
  [['undo'], /nothing to undo/i],
] as const)('rejects %j', async ([args, expectedError], context) => {
  const result = await createCliFixture(context, createIndexedTopics(1)).runCli(...args);
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(expectedError) });
});

test('lists check and fix first, and documents --format for every command', async (context) => {
  const { runCli } = createCliFixture(context, {});
  const { status, stdout } = await runCli('--help');
  const commands = stdout.match(/(?<=^ {2})[a-z][a-z-]+/gm)!;
  expect(status).toBe(0);
  expect(commands.slice(0, 2)).toEqual(['check', 'fix']);
  const leafCommands = [...commands.filter((name) => name !== 'guard' && name !== 'help'), 'guard status'];
  for (const command of leafCommands) {
    const help = await runCli(...command.split(' '), '--help');
    expect(help.stdout).toMatch(new RegExp(`^Usage: memory-explorer ${command} [^]*--format`));
  }
});

test('reports a usage error as JSON if that format was requested', async (context) => {
  expect(await createCliFixture(context, {}).runCliJson('pin')).toEqual({
    errors: [{ code: 'invalid-argument', message: 'Missing required argument NAME.' }],
  });
});

test('localizes help and usage errors', async (context) => {
  const { runCliWithEnv } = createCliFixture(context, {});
  expect((await runCliWithEnv({ LANG: 'ja_JP.UTF-8' }, 'fix', '--help')).stdout).toMatch(/^使い方: [^]*オプション:/);
  expect((await runCliWithEnv({ LANG: 'ja_JP.UTF-8' }, 'chek')).stderr).toContain('check の間違いではありませんか');
});

test('accepts options before the command, and checks a repeated directory once', async (context) => {
  const { runCli, directory } = createCliFixture(context, createIndexedTopics(1));
  const { stdout } = await runCli('--format', 'json', 'check', directory, `${directory}/`);
  expect(JSON.parse(stdout).folders).toMatchObject([{ path: directory }]);
});
