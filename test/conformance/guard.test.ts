import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { createCliFixture } from '../support/cli';
import { createIndexedTopics, type FileContents } from '../support/memory';
import { getMessageTexts, observeClaude } from './observe';
import type { ToolCall } from './mock-api';

async function createGuardFixture(context: TestContext, files: FileContents) {
  const scratch = createCliFixture(context, files, {
    files: { 'p/.claude/settings.local.json': { autoMemoryDirectory: '$ROOT/m' } },
  });
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  await scratch.runCliWithEnv(env, 'guard', 'install');
  const runSession = async (...tools: ToolCall[]) => {
    const observation = await observeClaude({
      cwd: scratch.start,
      home: scratch.home,
      env,
      tools,
      args: ['--allowedTools', 'Write,Read,Skill,Bash'],
    });
    return { ...observation, messageText: getMessageTexts(observation.requests.at(-1)!).join('\n') };
  };
  const buildRewriteCalls = (content: string): ToolCall[] => [
    { name: 'Read', input: { file_path: scratch.resolvePath('m/MEMORY.md') } },
    { name: 'Write', input: { file_path: scratch.resolvePath('m/MEMORY.md'), content } },
  ];
  return { ...scratch, runSession, buildRewriteCalls };
}

test('the plugin passes `claude plugin validate`', async (context) => {
  const { home, resolvePath } = await createGuardFixture(context, {});
  const { status, stdout } = spawnSync(
    process.env.CLAUDE_CODE_BIN!,
    ['plugin', 'validate', resolvePath('home/.claude/skills/memory-guard')],
    { env: { HOME: home }, encoding: 'utf8' },
  );
  expect(stdout).toContain('passed');
  expect(status).toBe(0);
});

test('SessionStart fixes an over-limit index before the same session loads it', async (context) => {
  const { runSession } = await createGuardFixture(context, createIndexedTopics(210));
  expect((await runSession()).index).toEqual({ text: expect.stringContaining('hook 210'), notice: null });
});

test('reports the lines that a write dropped, and records the conversation in the log', async (context) => {
  const { runSession, buildRewriteCalls, runCliJson } = await createGuardFixture(context, createIndexedTopics(3));
  expect((await runSession(...buildRewriteCalls(createIndexedTopics(2)['MEMORY.md']))).messageText).toMatch(
    /Memory guard:\nThis write dropped 1 line[^]*Topic 3/,
  );
  expect((await runCliJson('log')).folders[0].entries).toMatchObject([{ conversations: [{ opening: 'hi' }] }]);
});

test('redirects a compaction reminder to the skill, whose commands apply a plan', async (context) => {
  const { runSession, buildRewriteCalls, resolvePath } = await createGuardFixture(context, createIndexedTopics(165));
  const skill = { name: 'Skill', input: { skill: 'memory-guard:tidy-memory' } };
  const { messageText } = await runSession(
    ...buildRewriteCalls(`${createIndexedTopics(165)['MEMORY.md']}- one more\n`),
    skill,
  );
  expect(messageText).toMatch(/do not rewrite it or drop entries[^]*Write a plan/);
  const blocksCommand = /Run `(.* blocks)`/.exec(messageText)![1];
  const plan = JSON.stringify({
    version: 1,
    state: '%s',
    steps: [{ op: 'group', blocks: '1-60', title: 'Old', hook: 'x' }],
  });
  await runSession({
    name: 'Bash',
    input: {
      command: `printf '${plan}' "$(${blocksCommand} | sed -n '1s/state: //p')" | ${blocksCommand.replace(/blocks$/, 'apply -')}`,
    },
  });
  expect(readFileSync(resolvePath('m/MEMORY.md'), 'utf8')).toMatch(/^- \[Old\].*\n- \[Topic 61\]/);
});
