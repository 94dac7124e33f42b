import { chownSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { toAgentDirectoryName } from '../../src/core/claude/keys';
import { STRICT_KEYS } from '../../src/core/claude/settings-schema';
import { locateMemory } from '../../src/storage/claude/locate';
import { describeDirectory, recognizeMemory } from '../../src/storage/claude/recognize';
import { createSymlinkSpec, buildGitInitCommands, createScratchHost, type Layout } from '../support/scratch-host';
import { observeClaude } from './observe';

const USER_SETTINGS = 'home/.claude/settings.json';
const PROJECT_SETTINGS = 'p/.claude/settings.json';
const LOCAL_SETTINGS = 'p/.claude/settings.local.json';
const DISABLE_VARIABLE = 'CLAUDE_CODE_DISABLE_AUTO_MEMORY';
const MEMORY_DISABLED = { autoMemoryEnabled: false };

const setMemoryDirectory = (directory: string) => ({ autoMemoryDirectory: `$ROOT/${directory}` });
const git = buildGitInitCommands('p');
const worktreeCommands = [...git, '-C p worktree add -q ../w'];
const bareWorktreeCommands = [...git, 'clone -q --bare p b.git', '-C b.git worktree add -q ../w'];
const setProjectDirectoryName = (name: string) => ({
  env: { CLAUDE_CONFIG_DIR: '$ROOT/c', CLAUDE_CODE_PROJECT_DIR_NAME: name },
});

const LAYOUTS: Record<string, Layout> = {
  'outside git': { start: 'p/sub' },
  'a subdirectory of a repository': { git, start: 'p/a/b' },
  'a linked worktree': { git: worktreeCommands, start: 'w/sub' },
  'a worktree that its repository has no back-reference to': {
    git: worktreeCommands,
    files: { 'copy/.git': 'gitdir: $ROOT/p/.git/worktrees/w\n' },
    start: 'copy',
  },
  'a worktree of a bare repository': {
    git: bareWorktreeCommands,
    files: { 'b.git/.claude/settings.local.json': MEMORY_DISABLED },
    start: 'w',
  },
  'a nested repository': { git: [...git, ...buildGitInitCommands('p/inner')], start: 'p/inner/sub' },
  'a submodule': {
    git: [...git, ...buildGitInitCommands('lib'), '-C p submodule add -q $ROOT/lib lib'],
    start: 'p/lib',
  },
  'an empty .git directory': { files: { 'p/.git/': '' }, start: 'p/sub' },
  'a symlinked project': { git, files: { link: createSymlinkSpec('p') }, start: 'link' },
  'Japanese, an emoji and a combining mark': { start: '日報 🙂 か\u3099_v1.2' },
  'a key over 200 characters': { start: `${'long'.repeat(30)}/${'名前'.repeat(40)}` },
  'the home directory': { files: { [USER_SETTINGS]: setMemoryDirectory('u') }, start: 'home' },

  CLAUDE_CONFIG_DIR: { env: { CLAUDE_CONFIG_DIR: '$ROOT/c' }, files: { [USER_SETTINGS]: setMemoryDirectory('u') } },
  'CLAUDE_CONFIG_DIR in user settings': {
    files: { [USER_SETTINGS]: { env: { CLAUDE_CONFIG_DIR: '$ROOT/c' }, ...setMemoryDirectory('u') } },
  },
  'the settings of a moved config directory': {
    files: {
      [USER_SETTINGS]: { env: { CLAUDE_CONFIG_DIR: '$ROOT/c' } },
      'c/settings.json': setMemoryDirectory('moved'),
    },
  },
  'CLAUDE_CONFIG_DIR in project settings': { files: { [PROJECT_SETTINGS]: { env: { CLAUDE_CONFIG_DIR: '$ROOT/c' } } } },
  'a project directory name': setProjectDirectoryName('my_App-1'),
  'a project directory name with a dot': setProjectDirectoryName('my.app'),
  'a project directory name of 65 characters': setProjectDirectoryName('a'.repeat(65)),
  'a project directory name that Windows reserves': setProjectDirectoryName('con'),
  'a project directory name without CLAUDE_CONFIG_DIR': { env: { CLAUDE_CODE_PROJECT_DIR_NAME: 'app' } },

  'local settings override project settings': {
    files: {
      [LOCAL_SETTINGS]: setMemoryDirectory('l'),
      [PROJECT_SETTINGS]: setMemoryDirectory('pr'),
      [USER_SETTINGS]: setMemoryDirectory('u'),
    },
  },
  'project settings override user settings': {
    files: { [PROJECT_SETTINGS]: setMemoryDirectory('pr'), [USER_SETTINGS]: setMemoryDirectory('u') },
  },
  "the root's project settings, from a subdirectory": {
    git,
    files: { [PROJECT_SETTINGS]: setMemoryDirectory('pr') },
    start: 'p/sub',
  },
  "the main checkout's local settings, from a worktree": {
    git: worktreeCommands,
    files: { [LOCAL_SETTINGS]: setMemoryDirectory('main'), 'w/.claude/settings.local.json': setMemoryDirectory('own') },
    start: 'w',
  },
  "a subdirectory's own local settings": {
    git,
    files: { [LOCAL_SETTINGS]: { model: 'sonnet' }, 'p/sub/.claude/settings.local.json': setMemoryDirectory('own') },
    start: 'p/sub',
  },
  'local settings of a home directory under git': {
    git: buildGitInitCommands('home'),
    files: { 'home/.claude/settings.local.json': setMemoryDirectory('l') },
    start: 'home/sub',
  },
  'a BOM': { files: { [PROJECT_SETTINGS]: `\uFEFF${JSON.stringify(setMemoryDirectory('m'))}` } },
  'a comment': {
    files: {
      [PROJECT_SETTINGS]: `// mine\n${JSON.stringify(setMemoryDirectory('m'))}`,
      [USER_SETTINGS]: setMemoryDirectory('u'),
    },
  },
  'a trailing comma': { files: { [PROJECT_SETTINGS]: '{ "autoMemoryEnabled": false, }' } },
  'invalid values that are tolerated': {
    files: {
      [PROJECT_SETTINGS]: {
        ...setMemoryDirectory('m'),
        theme: 1,
        effortLevel: 1,
        hooks: 'x',
        env: { A: 1 },
        unknown: 1,
      },
    },
  },

  'autoMemoryEnabled: false': { files: { [USER_SETTINGS]: MEMORY_DISABLED } },
  're-enabled for the project': {
    files: { [USER_SETTINGS]: MEMORY_DISABLED, [LOCAL_SETTINGS]: { autoMemoryEnabled: true } },
  },
  'disabled by the environment variable': {
    env: { [DISABLE_VARIABLE]: ' Yes ' },
    files: { [LOCAL_SETTINGS]: { autoMemoryEnabled: true } },
  },
  'force-enabled by the environment variable': {
    env: { [DISABLE_VARIABLE]: 'off' },
    files: { [LOCAL_SETTINGS]: MEMORY_DISABLED },
  },
  'the variable as a number in settings': {
    env: { [DISABLE_VARIABLE]: '0' },
    files: { [USER_SETTINGS]: { env: { [DISABLE_VARIABLE]: 1 } } },
  },
  'an unrecognized value in settings overrides the environment': {
    env: { [DISABLE_VARIABLE]: '1' },
    files: { [PROJECT_SETTINGS]: { env: { [DISABLE_VARIABLE]: 'maybe' } } },
  },
};

async function expectSameLocation(context: TestContext, layout: Layout) {
  const { host, start, home, env } = createScratchHost(context, layout);
  const location = locateMemory(host, start, true);
  expect(location.enabled ? location.path : null).toBe(
    (await observeClaude({ cwd: start, home, env })).memoryDirectory,
  );
  return location;
}

describe.concurrent('memory directory resolution', () => {
  test.for(Object.keys(LAYOUTS))('%s', async (name, context) => {
    await expectSameLocation(context, LAYOUTS[name]);
  });

  test.for(['~/notes', '$ROOT/a/../b/', '$ROOT/か\u3099', 'notes', '', '~', '~/', '~/../x', '/'])(
    'autoMemoryDirectory %j',
    async (value, context) => {
      await expectSameLocation(context, {
        files: { [PROJECT_SETTINGS]: { autoMemoryDirectory: value }, [USER_SETTINGS]: setMemoryDirectory('u') },
      });
    },
  );

  test.for(Object.keys(STRICT_KEYS))('ignores a settings file with an invalid %s', async (key, context) => {
    const invalidSetting = key
      .split('.')
      .reduceRight<object | number>((value, name) => ({ [name]: value }), -1) as object;
    const { notices } = await expectSameLocation(context, {
      files: { [PROJECT_SETTINGS]: { ...setMemoryDirectory('m'), ...invalidSetting } },
    });
    expect(notices).toEqual([expect.stringContaining(`the value of ${key} `)]);
  });

  test.for([
    ['user', 'home/.claude/agent-memory'],
    ['project', 'p/sub/.claude/agent-memory'],
    ['local', 'p/sub/.claude/agent-memory-local'],
  ])('recognizes subagent memory in %s scope', async ([scope, parent], context) => {
    const index = `${parent}/${toAgentDirectoryName('db.review_er')}/MEMORY.md`;
    const agent = `---\nname: db.review_er\ndescription: Reviews.\nmemory: ${scope}\n---\nReview.\n`;
    const files = { 'home/.claude/agents/a.md': agent, [index]: '- A marked entry' };
    const { host, start, home, resolvePath } = createScratchHost(context, { git, files, start: 'p/sub' });
    expect((await observeClaude({ cwd: start, home, args: ['--agent', 'db.review_er'] })).system).toContain(
      'A marked entry',
    );
    expect(recognizeMemory(host, resolvePath(index))?.loading).toBe('subagent');
  });

  test.runIf(process.getuid?.() === 0).for(['p', 'p/.git', 'p/.claude', LOCAL_SETTINGS])(
    'the root’s local settings, when another user owns %s',
    async (path, context) => {
      const { host, start, home, resolvePath } = createScratchHost(context, {
        git,
        files: { [LOCAL_SETTINGS]: setMemoryDirectory('m') },
        start: 'p/sub',
      });
      chownSync(resolvePath(path), 1234, 1234);
      expect(locateMemory(host, start, true).path).toBe((await observeClaude({ cwd: start, home })).memoryDirectory);
    },
  );

  test('CLAUDE_CODE_DISABLE_CLAUDE_MDS also disables the index', async (context) => {
    const files = { [PROJECT_SETTINGS]: setMemoryDirectory('m'), 'm/MEMORY.md': '- entry' };
    const { host, start, home, env } = createScratchHost(context, {
      files,
      env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1' },
    });
    expect((await observeClaude({ cwd: start, home, env })).index).toBeNull();
    expect(locateMemory(host, start, true).notices).toEqual([expect.stringContaining('does not load the index')]);
  });

  test('resolves the project from a transcript written by Claude Code', async (context) => {
    const { host, start, home, resolvePath } = createScratchHost(context, {
      git: buildGitInitCommands('日報'),
      start: '日報/src',
    });
    const { memoryDirectory } = await observeClaude({ cwd: start, home });
    expect(describeDirectory(host, memoryDirectory!)).toMatchObject({ name: '日報', project: resolvePath('日報') });
  });
});
