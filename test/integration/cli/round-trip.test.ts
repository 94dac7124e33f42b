import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readFileTree } from '../../../scripts/files';
import { computeProjectKey } from '../../../src/core/claude/keys';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics } from '../../support/memory';
import { prefixPaths } from '../../support/populated-host';

const JAPANESE_INDEX =
  `\uFEFF${createIndexedTopics(205)['MEMORY.md']}\n## 曜日\n- 必ず確認する\n- 推測しない\n`.replaceAll('\n', '\r\n');
const FILES = { ...createIndexedTopics(205), 'MEMORY.md': JAPANESE_INDEX };
const createPreloadEnv = (file: string) => ({ NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, file))}` });

test.for([
  ['an ordinary drive', {}],
  ['a drive without hard links', createPreloadEnv('../../support/no-hard-links.cjs')],
] as const)('undo reverts fix byte for byte in a Japanese home directory, on %s', async ([, extraEnv], context) => {
  const { runCliWithEnv, resolvePath, writeFileTree, root } = createCliFixture(
    context,
    {},
    { start: '利用者 一/案件' },
  );
  const home = resolvePath('利用者 一');
  const env = {
    HOME: home,
    USERPROFILE: home,
    CLAUDE_CONFIG_DIR: '',
    XDG_STATE_HOME: join(home, 'state'),
    ...extraEnv,
  };
  const directory = (await runCliWithEnv(env, 'where')).stdout.trim();
  expect(directory).toBe(join(home, '.claude', 'projects', computeProjectKey(join(home, '案件')), 'memory'));
  writeFileTree(prefixPaths(relative(root, directory), FILES));

  expect((await runCliWithEnv(env, 'check')).status).toBe(1);
  expect(await runCliWithEnv(env, 'fix')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/After: .*loads whole/),
  });
  expect((await runCliWithEnv(env, 'check')).status).toBe(0);
  expect((await runCliWithEnv(env, 'undo')).status).toBe(0);
  expect(readFileTree(directory)).toEqual(FILES);
  const statePaths = readdirSync(join(home, 'state'), { recursive: true, encoding: 'utf8' });
  expect(statePaths.filter((path) => /lock[\\/]/.test(path))).toEqual([]);
});

test('a crash exits with 2, since 1 means findings', async (context) => {
  const { runCliWithEnv, writeFileTree, resolvePath, directory } = createCliFixture(context, createIndexedTopics(1));
  const crashes = {
    'while-loading.cjs': "Object.defineProperty(process.stdout, 'on', { value: undefined })",
    'in-a-timer.cjs': "setTimeout(() => { throw new TypeError('crash') })",
    'in-a-promise.cjs': "setTimeout(() => Promise.reject(new TypeError('crash')))",
  };
  writeFileTree(crashes);
  for (const name of Object.keys(crashes)) {
    const result = await runCliWithEnv(
      { NODE_OPTIONS: `--require ${JSON.stringify(resolvePath(name))}` },
      'check',
      directory,
    );
    expect(result, name).toMatchObject({ status: 2, stderr: expect.stringContaining('TypeError') });
  }
});
