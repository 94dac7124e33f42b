import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics } from '../../support/memory';
import { installCli, readRecipe } from '../../support/recipes';
import { isWindows } from '../../support/scratch-host';

const runShell = (command: string, { root, home }: ReturnType<typeof createCliFixture>, cwd: string) =>
  spawnSync('/bin/sh', ['-c', command], { cwd, env: { HOME: home, PATH: installCli(root) } }).status;

test.skipIf(isWindows)('the cron job fixes every project', (context) => {
  const projectFiles = Object.entries(createIndexedTopics(210)).map(([path, text]) => [
    `home/.claude/projects/-a/memory/${path}`,
    text,
  ]);
  const scratch = createCliFixture(context, {}, { files: Object.fromEntries(projectFiles) });
  expect(runShell(readRecipe('crontab').split('* * * ')[1], scratch, scratch.home)).toBe(0);
  expect(readFileSync(scratch.resolvePath('home/memory-explorer.log'), 'utf8')).toMatch(/After: .* 139\/200 lines/);
});

test.skipIf(isWindows)('the CI step fails on a problem in any subagent’s memory', (context) => {
  const scratch = createCliFixture(context, {}, { files: { 'p/.claude/agent-memory/a/MEMORY.md': 'Fine' } });
  expect(runShell(readRecipe('sh'), scratch, scratch.start)).toBe(0);
  scratch.writeFileTree({ 'p/.claude/agent-memory/b/MEMORY.md': '[Gone](gone.md)' });
  expect(runShell(readRecipe('sh'), scratch, scratch.start)).toBe(1);
});
