import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createCliFixture } from '../support/cli';
import { createIndexedTopics } from '../support/memory';

const canMount = spawnSync('unshare', ['--mount', 'true']).status === 0;

test.runIf(canMount).for([
  ['in the mounted ~/.claude', {}, './.claude/memory-explorer'],
  [
    'in the default state directory if that exists',
    { 'home/.local/state/memory-explorer/': '' },
    './.local/state/memory-explorer',
  ],
] as const)('in a dev container, the history is stored %s', ([, files, expected], context) => {
  const { home, directory } = createCliFixture(context, createIndexedTopics(210), {
    files: { 'home/.claude/': '', ...files },
  });
  const script =
    'mount -t tmpfs none .claude && "$@" >/dev/null && git init -q && find . -name timeline && git status -s';
  const command = ['--mount', 'sh', '-c', script, 'sh', process.execPath, resolve('dist/cli.js'), 'fix', directory];
  const output = execFileSync('unshare', command, { cwd: home, env: { HOME: home, PATH: process.env.PATH } });
  expect(output.toString().replace(/\/folders\/\w+\/timeline\n/, '')).toBe(expected);
});
