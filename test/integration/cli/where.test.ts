import { dirname, relative } from 'node:path';
import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { LOCAL_SETTINGS, MEMORY_SETTING } from './settings-fixture';

test('prints the directory, and the variable that disabled auto memory', async (context) => {
  const { runCliJson, runCli, runCliWithEnv, directory } = createCliFixture(context, {}, LOCAL_SETTINGS);
  expect(await runCliJson('where')).toEqual({
    path: directory,
    enabled: true,
    reason: expect.stringContaining('settings.local'),
  });
  expect((await runCli('where')).stdout).toBe(`${directory}\n`);
  const { stdout } = await runCliWithEnv({ CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' }, 'where', '--format', 'json');
  expect(JSON.parse(stdout)).toMatchObject({ enabled: false, reason: expect.stringContaining('DISABLE_AUTO_MEMORY') });
});

test('warns when another project maps to the same directory', async (context) => {
  const { runCliJson, writeFileTree, resolvePath } = createCliFixture(
    context,
    {},
    { start: '勤怠', files: { '給与/': '' } },
  );
  const { path, reason } = await runCliJson('where');
  expect(reason).not.toContain('share');
  writeFileTree({ [`${relative(resolvePath(), dirname(path))}/session.jsonl`]: { cwd: resolvePath('給与') } });
  expect((await runCliJson('where')).reason).toMatch(/share one memory folder.*勤怠.*給与/);
  writeFileTree({ '給与/.claude/settings.local.json': MEMORY_SETTING });
  expect((await runCliJson('where')).reason).toBe(reason);
});
