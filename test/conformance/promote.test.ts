// Promotes a memory, then checks that Claude Code loads the text.
import { expect, test, type TestContext } from 'vitest';
import { BODY, createPromoteFixture, SECTION } from '../support/promote';
import type { Files } from '../support/scratch-host';
import { getMessageTexts, observeClaude } from './observe';
import type { ToolCall } from './mock-api';

function createFixture(context: TestContext, files: Files = {}, body?: string) {
  const project = createPromoteFixture(context, { files, body, env: { CLAUDE_CONFIG_DIR: '$ROOT/home/.claude' } });
  const { start: cwd, home, env, resolvePath } = project;
  /** Returns the message text of the first request and of the last, which follows the `tools` calls. */
  const runSession = async (...tools: ToolCall[]) => {
    const { requests, index } = await observeClaude({ cwd, home, env, tools });
    const [firstRequest, lastRequest] = [requests[0], requests.at(-1)!].map((request) =>
      getMessageTexts(request).join('\n'),
    );
    return { firstRequest, lastRequest, index: index?.text };
  };
  return {
    ...project,
    runSession,
    buildReadCall: (path: string) => ({ name: 'Read', input: { file_path: resolvePath(path) } }),
  };
}

const countOccurrences = (text: string, substring: string) => text.split(substring.trim()).length - 1;
const agentsMdDisabled = { pluginConfigs: { 'agents-md@builtin': { options: { instructionFiles: 'claude-md' } } } };

test.concurrent.for([
  ['project', {}],
  ['project', { 'p/.claude/CLAUDE.md': 'KEPT' }],
  ['project', { 'p/AGENTS.md': 'KEPT' }],
  ['project', { 'p/.claude/AGENTS.md': 'KEPT', 'p/CLAUDE.md': '' }],
  ['local', { 'p/AGENTS.md': 'KEPT' }],
  ['user', { 'p/AGENTS.md': 'KEPT' }],
  ['rule', { 'p/AGENTS.md': 'KEPT' }],
  ['agents', {}],
  ['agents', { 'p/CLAUDE.md': 'KEPT\n```\nan open fence' }],
  ['agents', { 'p/.claude/CLAUDE.md': 'KEPT' }],
  ['agents', { 'p/CLAUDE.local.md': 'KEPT' }],
  ['agents', { 'CLAUDE.md': 'KEPT' }],
  ['agents', { 'home/.claude/settings.json': agentsMdDisabled }],
] as const)(
  'promoting to %s with %j loads the text once and keeps existing instructions',
  async ([kind, files], context) => {
    const { promote, runSession } = createFixture(context, files);
    await promote(kind);
    const { firstRequest, index } = await runSession();
    expect(countOccurrences(firstRequest, BODY)).toBe(1);
    expect(countOccurrences(firstRequest, 'KEPT')).toBe(countOccurrences(JSON.stringify(files), 'KEPT'));
    expect(index).toContain('user_role.md');
    expect(index).not.toContain('pnpm');
  },
);

test.concurrent.for(['project', 'local'] as const)(
  'after promoting to %s, a subdirectory’s AGENTS.md still loads on demand',
  async (kind, context) => {
    const { promote, runSession, buildReadCall } = createFixture(context, {
      'p/api/AGENTS.md': 'KEPT',
      'p/api/a.ts': 'x',
    });
    const expectLoadedOnDemand = async () => {
      const { firstRequest, lastRequest, index } = await runSession(buildReadCall('p/api/a.ts'));
      expect(firstRequest).not.toContain('KEPT');
      expect(countOccurrences(lastRequest, 'KEPT')).toBe(1);
      expect(index ?? '').not.toContain('KEPT');
    };
    await expectLoadedOnDemand();
    await promote(kind);
    await expectLoadedOnDemand();
  },
);

test.concurrent('a rule with paths loads when Claude reads a matching file', async (context) => {
  const { promote, runSession, buildReadCall } = createFixture(context, { 'p/src/a.ts': 'x' });
  await promote('rule', { section: true, paths: ['**/*.ts'] });
  const { firstRequest, lastRequest } = await runSession(buildReadCall('p/src/a.ts'));
  expect(countOccurrences(firstRequest, SECTION)).toBe(0);
  expect(countOccurrences(lastRequest, SECTION)).toBe(1);
});

test.concurrent('a skill lists its description at startup, and loads its body when invoked', async (context) => {
  const { promote, runSession } = createFixture(context);
  await promote('skill');
  const { firstRequest, lastRequest } = await runSession({ name: 'Skill', input: { skill: 'pnpm' } });
  expect(firstRequest).toContain('pnpm: Installing: pnpm only');
  expect(countOccurrences(firstRequest, BODY)).toBe(0);
  expect(countOccurrences(lastRequest, BODY)).toBe(1);
});

test.concurrent('an @ path is imported and a comment is stripped, as the warnings state', async (context) => {
  const { preview, promote, runSession } = createFixture(
    context,
    { 'p/notes.txt': 'IMPORTED' },
    'See @notes.txt\n\n<!-- ASIDE -->\n',
  );
  expect((await preview('project')).warnings).toHaveLength(2);
  await promote('project');
  const { firstRequest } = await runSession();
  expect(countOccurrences(firstRequest, 'IMPORTED')).toBe(1);
  expect(countOccurrences(firstRequest, 'ASIDE')).toBe(0);
});

test.concurrent('a skill expands inline commands and $ARGUMENTS, as the warning states', async (context) => {
  const { preview, promote, runSession } = createFixture(context, {}, 'Say !`echo RAN` to $ARGUMENTS now.\n');
  expect((await preview('skill')).warnings).toHaveLength(1);
  await promote('skill');
  expect((await runSession({ name: 'Skill', input: { skill: 'pnpm', args: 'them' } })).lastRequest).toContain(
    'Say RAN to them now.',
  );
});
