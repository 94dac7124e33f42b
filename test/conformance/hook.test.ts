import { expect, test } from 'vitest';
import { createCliFixture } from '../support/cli';
import { createIndexedTopics } from '../support/memory';
import { installCli } from '../support/recipes';
import { observeClaude } from './observe';

test('with `fix` as a SessionEnd hook, the session after a truncated one loads the whole index', async (context) => {
  const hook = { type: 'command', command: 'cd "$CLAUDE_PROJECT_DIR" && memory-explorer fix', timeout: 30 };
  const files = {
    'home/.claude/settings.json': { hooks: { SessionEnd: [{ hooks: [hook] }] } },
    'p/.claude/settings.local.json': { autoMemoryDirectory: '$ROOT/m' },
  };
  const { root, start, home } = createCliFixture(context, createIndexedTopics(210), { files });
  const runSession = async () => (await observeClaude({ cwd: start, home, env: { PATH: installCli(root) } })).index;
  expect((await runSession())?.notice).toContain('210 lines');
  expect(await runSession()).toEqual({ text: expect.stringContaining('hook 210'), notice: null });
});
