import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { getGuardStatus, installGuard, updateGuard } from '../../src/app/guard';
import { createCliFixture } from '../support/cli';
import { createIndexedTopics, createTopicSource, type FileContents } from '../support/memory';
import { createScratchHost, isWindows } from '../support/scratch-host';

const PLUGIN = 'home/.claude/skills/memory-guard';

async function createGuardFixture(
  context: TestContext,
  memoryFiles: FileContents,
  settingsName = 'settings.local.json',
) {
  const fixture = createCliFixture(context, memoryFiles, {
    files: { [`p/.claude/${settingsName}`]: { autoMemoryDirectory: '$ROOT/m' } },
  });
  const { resolvePath, home, start } = fixture;
  await fixture.runCli('guard', 'install');
  /** Returns the hook's standard output. */
  const runHook = (input: string, env = {}) => {
    const { stdout, stderr, status } = spawnSync(process.execPath, [resolvePath(PLUGIN, 'dist/guard.js')], {
      input,
      env: { HOME: home, USERPROFILE: home, LANG: 'C', ...env },
      encoding: 'utf8',
    });
    expect(stderr).toBe('');
    expect(status).toBe(0);
    return stdout;
  };
  const startSession = (env = {}) => runHook(JSON.stringify({ hook_event_name: 'SessionStart', cwd: start }), env);
  /** Writes `text` as Claude's `tool` would, and returns the hook's advice. */
  const simulateWrite = (path: string, text: string, tool = 'Write'): string => {
    fixture.writeFileTree({ [path]: text });
    const input = {
      hook_event_name: 'PostToolUse',
      cwd: start,
      tool_name: tool,
      tool_input: { file_path: resolvePath(path) },
    };
    const output = runHook(JSON.stringify(input));
    return output && JSON.parse(output).hookSpecificOutput.additionalContext;
  };
  return { ...fixture, runHook, startSession, simulateWrite };
}

/** Creates a host whose PATH has only a stub `node` that prints `version`. */
function createHostWithNode(context: TestContext, version: string) {
  const scratch = createScratchHost(context, {
    files: { 'bin/node': `#!/bin/sh\necho ${version}\n`, 'dist/cli.js': '', 'dist/extension.js': '' },
    env: { PATH: '$ROOT/bin' },
  });
  chmodSync(scratch.resolvePath('bin/node'), 0o755);
  return scratch;
}

describe('installation', () => {
  test('installs, reports and removes the plugin, and never overwrites other files', async (context) => {
    const { runCli, runCliJson, resolvePath, writeFileTree } = await createGuardFixture(context, {});
    expect(await runCli('guard', 'status')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('is installed'),
    });
    expect(await runCliJson('guard', 'status')).toEqual({
      state: 'active',
      path: resolvePath(PLUGIN),
      version: expect.any(String),
    });
    writeFileTree({ 'home/.claude/settings.json': { disableAllHooks: true } });
    expect(await runCli('guard', 'status')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('turn it off'),
    });
    expect(await runCliJson('guard', 'remove')).toEqual({ removed: true });
    expect(existsSync(resolvePath(PLUGIN))).toBe(false);
    expect((await runCli('guard', 'status')).status).toBe(1);
    writeFileTree({ [`${PLUGIN}/SKILL.md`]: 'mine' });
    expect((await runCli('guard', 'install')).status).toBe(2);
    expect((await runCli('guard', 'remove')).stdout).toContain('not installed');
  });

  test('includes a working copy of the command line', async (context) => {
    const { resolvePath, home, start, directory } = await createGuardFixture(context, createIndexedTopics(1));
    const options = { cwd: start, env: { HOME: home, USERPROFILE: home }, encoding: 'utf8' } as const;
    expect(spawnSync(process.execPath, [resolvePath(PLUGIN, 'dist/cli.js'), 'log'], options).stdout).toContain(
      directory,
    );
  });

  test('fails if PATH has no Node.js', async (context) => {
    const { host, resolvePath } = createScratchHost(context);
    await expect(installGuard(host, 'dist')).rejects.toThrow(/requires Node.js/);
    expect(existsSync(resolvePath(PLUGIN))).toBe(false);
  });

  test.skipIf(isWindows)('rejects a Node.js older than `engines.node`', async (context) => {
    const { host, resolvePath, writeFileTree } = createHostWithNode(context, 'v26.0.0');
    await installGuard(host, resolvePath('dist'));
    writeFileTree({ 'bin/node': '#!/bin/sh\necho v24.0.0\n' });
    expect((await getGuardStatus(host)).state).toBe('missing-node');
    await expect(installGuard(host, resolvePath('dist'))).rejects.toThrow(/requires Node.js 26/);
  });

  test.skipIf(isWindows)('mirrors the built files on update, and detects a missing one', async (context) => {
    const { host, resolvePath, writeFileTree } = createHostWithNode(context, 'v26.0.0');
    writeFileTree({ 'dist/cli/old.js': '' });
    await installGuard(host, resolvePath('dist'));
    rmSync(resolvePath('dist/cli/old.js'));
    writeFileTree({ 'dist/cli/new.js': '' });
    await updateGuard(host, resolvePath('dist'));
    expect(Object.keys(readFileTree(resolvePath(PLUGIN, 'dist'))).sort()).toEqual(['cli.js', 'cli/new.js']);
    expect((await getGuardStatus(host)).state).toBe('active');
    rmSync(resolvePath(PLUGIN, 'dist/cli/new.js'));
    expect((await getGuardStatus(host)).state).toBe('missing-files');
  });
});

describe('the hook', () => {
  test('makes a truncated index fit at session start, and reports the budget without the steps', async (context) => {
    const { startSession, runCli } = await createGuardFixture(context, createIndexedTopics(210));
    const { systemMessage } = JSON.parse(startSession());
    expect(systemMessage).toMatch(/^Memory guard:\n[^]*Before: .*unread from line 201\nAfter: .*loads whole$/);
    expect(systemMessage).not.toMatch(/^ /m);
    expect(startSession()).toBe('');
    await runCli('undo');
    expect(JSON.parse(startSession({ LANG: 'ja_JP.UTF-8' })).systemMessage).toMatch(/\p{Script=Han}/u);
  });

  test('reports why a truncated index cannot be changed', async (context) => {
    const { startSession } = await createGuardFixture(context, { ...createIndexedTopics(210), 'package.json': '{}' });
    expect(JSON.parse(startSession()).systemMessage).toContain('looks like a project');
  });

  test('records a harmless write and prints nothing', async (context) => {
    const { startSession, simulateWrite, runCliJson } = await createGuardFixture(context, createIndexedTopics(2));
    expect(startSession()).toBe('');
    expect(simulateWrite('p/README.md', 'x')).toBe('');
    expect(simulateWrite('m/t1.md', createTopicSource('t1', 'project', 'About t1.\nMore.'))).toBe('');
    expect((await runCliJson('log')).folders[0].entries).toHaveLength(1);
  });

  test('reports an unlisted topic, a new dead link, and lines that a whole-file write dropped', async (context) => {
    const { startSession, simulateWrite } = await createGuardFixture(context, createIndexedTopics(2));
    startSession();
    expect(simulateWrite('m/new.md', createTopicSource('new'))).toContain('new.md has no line');
    expect(simulateWrite('m/t1.md', createTopicSource('t1', 'project', 'About t1.\n[x](gone.md)'), 'Edit')).toContain(
      'does not exist: gone.md',
    );
    expect(simulateWrite('m/MEMORY.md', '- [New](new.md)\n- [Topic 1](t1.md)\n')).toMatch(
      /dropped 1 line[^]*> - \[Topic 2\][^]*restore '.*' --entry 3$/,
    );
  });

  test('does not report lines that the Edit tool removed', async (context) => {
    const { startSession, simulateWrite } = await createGuardFixture(context, createIndexedTopics(2));
    startSession();
    expect(simulateWrite('m/MEMORY.md', createIndexedTopics(1)['MEMORY.md'], 'Edit')).toBe('');
  });

  test('does not modify a directory that a checked-in settings file selects', async (context) => {
    const { startSession, readMemoryFiles } = await createGuardFixture(
      context,
      createIndexedTopics(210),
      'settings.json',
    );
    expect(startSession()).toBe('');
    expect(readMemoryFiles()).toEqual(createIndexedTopics(210));
  });

  test('exits with 0 and no output on invalid input or an unwritable state directory', async (context) => {
    const { runHook, startSession, writeFileTree } = await createGuardFixture(context, createIndexedTopics(2));
    writeFileTree({ 'home/.local': 'not a directory' });
    expect(runHook('nonsense')).toBe('');
    expect(startSession()).toBe('');
  });
});
