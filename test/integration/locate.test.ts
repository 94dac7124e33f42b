// test/conformance compares the selected directory with Claude Code's. These tests cover its reasons and notices.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { computeProjectKey } from '../../src/core/claude/keys';
import { locateMemory } from '../../src/storage/claude/locate';
import { getSettingsPath } from '../../src/app/auto-memory';
import { describeDirectory, recognizeMemory } from '../../src/storage/claude/recognize';
import { readSetup } from '../../src/storage/claude/setup';
import { getStateDirectory } from '../../src/storage/state-directory';
import { isWindows, createSymlinkSpec, buildGitInitCommands, createScratchHost } from '../support/scratch-host';

const USER_SETTINGS = 'home/.claude/settings.json';
const PROJECT_SETTINGS = 'p/.claude/settings.json';
const LOCAL_SETTINGS = 'p/.claude/settings.local.json';
const getKeyDirectory = (project: string) => `home/.claude/projects/${computeProjectKey(project)}`;

describe('locateMemory', () => {
  test('uses the memory directory and name of the main checkout in a worktree', (context) => {
    const git = [...buildGitInitCommands('p'), '-C p worktree add -q ../w'];
    const { host, start, resolvePath } = createScratchHost(context, { git, start: 'w/sub' });
    const location = locateMemory(host, start, true);
    expect(location).toMatchObject({
      path: resolvePath(getKeyDirectory(resolvePath('p')), 'memory'),
      name: 'p',
      enabled: true,
      notices: [],
    });
    expect(location.reason).toContain('worktrees');
    expect(location.dependencyPaths).toEqual(
      expect.arrayContaining([resolvePath(LOCAL_SETTINGS), resolvePath(USER_SETTINGS)]),
    );
  });

  test('applies the root’s local settings in a subdirectory, except on Windows', (context) => {
    const files = { 'p/.git/': '', [LOCAL_SETTINGS]: { autoMemoryEnabled: false } };
    const { host, start, resolvePath } = createScratchHost(context, { files, start: 'p/sub' });
    expect(locateMemory(host, start, true)).toMatchObject({ project: resolvePath('p'), enabled: isWindows });
    expect(getSettingsPath(readSetup(host, start), 'project')).toBe(
      resolvePath(isWindows ? 'p/sub' : 'p', LOCAL_SETTINGS.slice(2)),
    );
  });

  // scripts/windows/wine.ts maps the drive.
  test.runIf(isWindows && existsSync('M:\\mapped'))('keeps a mapped drive’s letter in the key', (context) => {
    const { host, resolvePath } = createScratchHost(context);
    const target = realpathSync.native('M:\\mapped');
    expect(target).not.toMatch(/^M:/);
    expect(locateMemory(host, 'm:\\mapped', true).path).toBe(resolvePath('home/.claude/projects/M--mapped/memory'));
    expect(getStateDirectory(host, 'M:\\mapped')).toBe(getStateDirectory(host, target));
  });

  test('names the setting or variable that disabled auto memory', (context) => {
    const { host, start, resolvePath } = createScratchHost(context, {
      files: { [LOCAL_SETTINGS]: { autoMemoryEnabled: false } },
    });
    expect(locateMemory(host, start, true).reason).toContain(`autoMemoryEnabled in ${resolvePath(LOCAL_SETTINGS)}`);
    const disabledHost = { ...host, env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' } };
    expect(locateMemory(disabledHost, start, true).reason).toContain(
      'CLAUDE_CODE_DISABLE_AUTO_MEMORY in the environment',
    );
  });

  test('reports each ignored setting as a notice', (context) => {
    const files = {
      [LOCAL_SETTINGS]: '{ /* no */ }',
      [PROJECT_SETTINGS]: { model: 1 },
      [USER_SETTINGS]: { autoMemoryDirectory: 'notes' },
    };
    const { host, start } = createScratchHost(context, { files, env: { CLAUDE_CODE_PROJECT_DIR_NAME: 'x' } });
    expect(locateMemory(host, start, true).notices).toEqual([
      expect.stringContaining('strict JSON'),
      expect.stringContaining('the value of model'),
      expect.stringContaining('autoMemoryDirectory "notes"'),
      expect.stringContaining('CLAUDE_CONFIG_DIR is not set'),
    ]);
  });

  test('gives managed settings the highest priority, drop-in files first', (context) => {
    const files = {
      'managed/managed-settings.json': { autoMemoryDirectory: '$ROOT/a', autoMemoryEnabled: false },
      'managed/managed-settings.d/10.json': { autoMemoryDirectory: '$ROOT/b' },
      [LOCAL_SETTINGS]: { autoMemoryDirectory: '$ROOT/c', autoMemoryEnabled: true },
    };
    const { host, start, resolvePath } = createScratchHost(context, { files });
    expect(locateMemory(host, start, true)).toMatchObject({ path: resolvePath('b'), enabled: false });
  });

  test.for(['$ROOT/outside', '$ROOT/p/link/notes'])(
    'ignores autoMemoryDirectory %s in an untrusted workspace',
    (directory, context) => {
      const files = {
        [PROJECT_SETTINGS]: { autoMemoryDirectory: directory },
        [USER_SETTINGS]: { autoMemoryDirectory: '~/own' },
        'p/link': createSymlinkSpec('$ROOT/home'),
      };
      const { host, start, resolvePath } = createScratchHost(context, { files });
      const notices = [expect.stringContaining('Restricted Mode')];
      expect(locateMemory(host, start, false)).toMatchObject({ path: resolvePath('home/own'), notices });
      expect(locateMemory(host, start, true).repositorySettingsFile).toBe(resolvePath(PROJECT_SETTINGS));
    },
  );

  test('accepts an autoMemoryDirectory inside an untrusted workspace', (context) => {
    const { host, start, resolvePath } = createScratchHost(context, {
      files: { [PROJECT_SETTINGS]: { autoMemoryDirectory: '$ROOT/p/notes' } },
    });
    const location = locateMemory(host, start, false);
    expect(location).toMatchObject({ path: resolvePath('p/notes'), notices: [] });
    expect(location.repositorySettingsFile).toBeUndefined();
  });

  test.skipIf(process.platform === 'win32')('ignores a settings file that is a FIFO or a symlink loop', (context) => {
    const { host, start, resolvePath } = createScratchHost(context, {
      files: { [LOCAL_SETTINGS]: createSymlinkSpec('settings.local.json') },
    });
    execFileSync('mkfifo', [resolvePath(PROJECT_SETTINGS)]);
    expect(locateMemory(host, start, true).path).toBe(resolvePath(getKeyDirectory(start), 'memory'));
  });

  test('prefers the Unicode form whose memory directory exists, on macOS', (context) => {
    const { host, start, resolvePath, writeFileTree } = createScratchHost(context, { start: 'ガイド' });
    const memoryPath = `${getKeyDirectory(start.normalize('NFD'))}/memory`;
    writeFileTree({ [`${getKeyDirectory(start)}/`]: '', [`${memoryPath}/`]: '' });
    expect(locateMemory({ ...host, platform: 'darwin' }, start, true).path).toBe(resolvePath(memoryPath));
  });
});

describe('describeDirectory', () => {
  const createTranscript = (cwd: string) => `{"type":"summary"}\n${JSON.stringify({ type: 'user', cwd })}\n`;

  test('finds the project from the transcript of a subdirectory', (context) => {
    const { host, start, resolvePath, writeFileTree } = createScratchHost(context, {
      git: buildGitInitCommands('日報'),
      start: '日報',
    });
    writeFileTree({
      [`${getKeyDirectory(resolvePath('日報/src'))}/a.jsonl`]: createTranscript(resolvePath('日報/src')),
    });
    const location = describeDirectory(host, resolvePath(getKeyDirectory(start), 'memory'));
    expect(location).toMatchObject({ name: '日報', project: start, notices: [] });
  });

  test('falls back to the registered projects if there is no transcript', (context) => {
    const files = {
      'home/.claude.json': { projects: { '$ROOT/p': {} } },
      [LOCAL_SETTINGS]: { autoMemoryEnabled: false },
    };
    const { host, start, resolvePath } = createScratchHost(context, { files });
    expect(describeDirectory(host, resolvePath(getKeyDirectory(start), 'memory'))).toMatchObject({
      project: start,
      enabled: false,
    });
  });

  test('reports a project that no longer exists', (context) => {
    const { host, resolvePath, writeFileTree } = createScratchHost(context);
    writeFileTree({ [`${getKeyDirectory(resolvePath('gone'))}/a.jsonl`]: createTranscript(resolvePath('gone')) });
    const notices = [expect.stringContaining('no longer exists')];
    expect(describeDirectory(host, resolvePath(getKeyDirectory(resolvePath('gone')), 'memory'))).toMatchObject({
      name: 'gone',
      notices,
    });
  });

  test('treats an unrecognized directory as project memory', (context) => {
    const { host, resolvePath } = createScratchHost(context);
    expect(describeDirectory(host, resolvePath('p/memory'))).toMatchObject({
      name: 'p',
      loading: 'project',
      enabled: true,
    });
  });
});

describe('recognizeMemory', () => {
  test.for([
    ['config/projects/-x/memory', 'project'],
    ['home/.claude/projects/-x/memory', 'project'],
    ['config/agent-memory/reviewer', 'subagent'],
    ['p/.claude/agent-memory/reviewer', 'subagent'],
    ['p/deep/.claude/agent-memory-local/reviewer', 'subagent'],
    ['home/notes', 'project'],
  ])('recognizes %s', ([directory, loading], context) => {
    const files = { 'config/settings.json': { autoMemoryDirectory: '~/notes' } };
    const { host, resolvePath } = createScratchHost(context, { files, env: { CLAUDE_CONFIG_DIR: '$ROOT/config' } });
    expect(recognizeMemory(host, resolvePath(directory, 'MEMORY.md'))).toMatchObject({
      path: resolvePath(directory),
      loading,
    });
    expect(recognizeMemory(host, resolvePath(directory, 'archive/old.md'))?.path).toBe(resolvePath(directory));
  });

  test.for(['p', 'p/memory', 'p/projects/x/memory', 'p/agent-memory/x', 'p/.claude/agent-memory'])(
    'returns undefined for a MEMORY.md in %s',
    (directory, context) => {
      const { host, resolvePath } = createScratchHost(context);
      expect(recognizeMemory(host, resolvePath(directory, 'MEMORY.md'))).toBeUndefined();
    },
  );
});
