// Runs the documented commands verbatim in PowerShell 7.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findOnPath, installFromConda, REPOSITORY_ROOT } from '../../scripts/programs';
import { createCliFixture } from '../support/cli';
import { createIndexedTopics } from '../support/memory';
import { installCli, readRecipe } from '../support/recipes';
import { createScratchHost } from '../support/scratch-host';

function runPowerShell(script: string, cwd: string, env: NodeJS.ProcessEnv) {
  const prefix = installFromConda('powershell', '7.6');
  const offlineEnv = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const args = ['run', '--prefix', prefix, 'pwsh', '-NoProfile', '-Command', `${script}\nexit $LASTEXITCODE`];
  return spawnSync(findOnPath('micromamba')!, args, { cwd, env: { ...env, ...offlineEnv }, encoding: 'utf8' });
}

test('the README’s install command installs the CLI', (context) => {
  const { resolvePath, home } = createScratchHost(context);
  const [installCommand] = /^npm install --global.*/m.exec(readFileSync('README.md', 'utf8'))!;
  const env = { ...process.env, HOME: home, npm_config_prefix: resolvePath('npm') };
  expect(
    runPowerShell(`${installCommand}\n${join(resolvePath('npm'), 'bin/memory-explorer')} --help`, REPOSITORY_ROOT, env),
  ).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Usage'),
  });
});

test('the CI step exits with 1 on a finding in any subagent’s memory', (context) => {
  const { start, root, home, writeFileTree } = createCliFixture(
    context,
    {},
    { files: { 'p/.claude/agent-memory/a/MEMORY.md': 'Fine' } },
  );
  const runCiStep = () => runPowerShell(readRecipe('powershell'), start, { HOME: home, PATH: installCli(root) }).status;
  expect(runCiStep()).toBe(0);
  writeFileTree({ 'p/.claude/agent-memory/b/MEMORY.md': '[Gone](gone.md)' });
  expect(runCiStep()).toBe(1);
});

test('a Claude Code hook fixes the project’s memory from any working directory', (context) => {
  const files = { 'p/.claude/settings.local.json': { autoMemoryDirectory: '$ROOT/m' } };
  const { start, root, home } = createCliFixture(context, createIndexedTopics(210), { files });
  const command = 'Set-Location -LiteralPath $env:CLAUDE_PROJECT_DIR; memory-explorer fix';
  const env = { HOME: home, PATH: installCli(root), CLAUDE_PROJECT_DIR: start };
  expect(runPowerShell(command, home, env)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/After: .*whole/),
  });
});
