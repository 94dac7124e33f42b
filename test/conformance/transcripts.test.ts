// Parses transcripts that Claude Code writes during the test.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { Note } from '../../src/core/model/note';
import { locateMemory } from '../../src/storage/claude/locate';
import { describeDirectory } from '../../src/storage/claude/recognize';
import { readOrigin } from '../../src/storage/claude/transcripts/origin';
import { readUsage } from '../../src/storage/claude/transcripts/scan';
import { buildGitInitCommands, createScratchHost } from '../support/scratch-host';
import { observeClaude, type ObserveOptions } from './observe';

const buildTopic = (body: string) => `---\nname: x\ndescription: x\ntype: project\n---\n${body}\n`;
const buildReadCall = (file_path: string) => ({ name: 'Read', input: { file_path } });
const buildAgentCall = (subagent_type: string) => ({
  name: 'Agent',
  input: { description: 'look', prompt: 'Look it up.', subagent_type, run_in_background: false },
});

function createFixture(context: TestContext) {
  const scratch = createScratchHost(context, {
    git: [...buildGitInitCommands('p'), '-C p worktree add -q ../tree'],
    files: { 'p/src/': '', 'p-other/': '' },
    env: { CLAUDE_CONFIG_DIR: '$ROOT/home/.claude' },
  });
  const { host, start, root, home, env, writeFileTree } = scratch;
  const location = locateMemory(host, start, true);
  const getNotePath = (name: string) => join(location.path, name);
  writeFileTree(
    Object.fromEntries(
      ['a.md', '日本語.md', 'unread.md'].map((name) => [relative(root, getNotePath(name)), buildTopic('x')]),
    ),
  );
  const runSession = (options: Partial<ObserveOptions>) => observeClaude({ cwd: start, home, env, ...options });
  const readUsageCounts = async (memoryLocation = location) => {
    const { reads, sessions } = await readUsage(host, memoryLocation);
    return {
      reads: Object.fromEntries([...reads].map(([path, { count }]) => [path, count])),
      sessions: sessions.length,
    };
  };
  return { ...scratch, location, getNotePath, runSession, readUsageCounts };
}

test('reads from the project, a subdirectory, a worktree, a subagent and the shell are counted', async (context) => {
  const { host, location, getNotePath, runSession, readUsageCounts, resolvePath, home } = createFixture(context);
  const startTime = Date.now();
  await runSession({
    tools: [
      buildReadCall(getNotePath('a.md')),
      buildAgentCall('general-purpose'),
      buildReadCall(getNotePath('日本語.md')),
    ],
  });
  await runSession({ cwd: resolvePath('p/src'), tools: [buildReadCall(getNotePath('a.md').replace(home, '~'))] });
  await runSession({
    cwd: resolvePath('tree'),
    tools: [{ name: 'Bash', input: { command: `cat ${getNotePath('a.md')}` } }],
  });
  await runSession({ cwd: resolvePath('p-other') });
  expect(await readUsageCounts()).toEqual({ reads: { 'a.md': 3, '日本語.md': 1 }, sessions: 3 });
  expect((await readUsage(host, location)).reads.get('a.md')?.lastTime).toBeGreaterThan(startTime);
});

test('a resumed session adds its new reads, and a fork does not count the old ones again', async (context) => {
  const { getNotePath, runSession, readUsageCounts } = createFixture(context);
  await runSession({ tools: [buildReadCall(getNotePath('a.md'))] });
  expect(await readUsageCounts()).toEqual({ reads: { 'a.md': 1 }, sessions: 1 });
  await runSession({ args: ['--continue'], tools: [buildReadCall(getNotePath('日本語.md'))] });
  await runSession({ args: ['--continue', '--fork-session'] });
  expect(await readUsageCounts()).toEqual({ reads: { 'a.md': 1, '日本語.md': 1 }, sessions: 2 });
});

test('a subagent’s memory counts that subagent’s runs', async (context) => {
  const { host, runSession, readUsageCounts, resolvePath, writeFileTree } = createFixture(context);
  const directory = resolvePath('p/.claude/agent-memory/critic');
  writeFileTree({
    'p/.claude/agents/critic.md': '---\nname: critic\ndescription: Criticises.\nmemory: project\n---\nCriticise.\n',
    'p/.claude/agent-memory/critic/style.md': buildTopic('x'),
  });
  await runSession({ tools: [buildAgentCall('critic'), buildReadCall(`${directory}/style.md`)] });
  await runSession({ tools: [buildAgentCall('general-purpose')] });
  expect(await readUsageCounts(describeDirectory(host, directory))).toEqual({ reads: { 'style.md': 1 }, sessions: 1 });
});

test('readOrigin returns the prompt and the writes of the session in originSessionId', async (context) => {
  const { host, location, getNotePath, runSession } = createFixture(context);
  const buildEditCall = (old_string: string) => ({
    name: 'Edit',
    input: { file_path: getNotePath('new.md'), old_string, new_string: 'npm' },
  });
  await runSession({
    tools: [
      { name: 'Write', input: { file_path: getNotePath('new.md'), content: buildTopic('Use yarn.') } },
      buildEditCall('absent'),
      buildEditCall('yarn'),
    ],
  });
  await runSession({ args: ['--continue', '--fork-session'] });
  const excerpts = await readOrigin(host, location, { path: 'new.md', text: '' });
  expect(excerpts).toMatchObject([
    { turns: [{ role: 'user', text: 'hi' }], written: buildTopic('Use yarn.'), isEdit: false },
    { written: 'npm', isEdit: true },
  ]);
  const { originSessionId } = Note.fromSource('new.md', readFileSync(getNotePath('new.md'), 'utf8')).frontmatter;
  expect(excerpts[0].transcript).toContain(`${originSessionId}.jsonl`);
});
