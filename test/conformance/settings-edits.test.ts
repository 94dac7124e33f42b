import { describe, expect, test } from 'vitest';
import { proposeSwitch, type WritableScope } from '../../src/app/auto-memory';
import { EMPTY_MEMORY } from '../../src/core/model/memory';
import { locateMemory } from '../../src/storage/claude/locate';
import { commitChange } from '../../src/storage/writer/commit-change';
import { undoInDirectory } from '../support/history';
import { createPopulatedHost } from '../support/populated-host';
import { buildGitInitCommands, type Layout } from '../support/scratch-host';
import { bringInDirectories, moveProjectMemory } from '../support/transfer';
import { observeClaude } from './observe';

const USER_SETTINGS = 'home/.claude/settings.json';
const PROJECT_SETTINGS = 'p/.claude/settings.json';
const LOCAL_SETTINGS = 'p/.claude/settings.local.json';
const DISABLE_VARIABLE = 'CLAUDE_CODE_DISABLE_AUTO_MEMORY';
const MEMORY_ENABLED = { autoMemoryEnabled: true };
const MEMORY_DISABLED = { autoMemoryEnabled: false };
const git = buildGitInitCommands('p');
const inWorktree = { git: [...git, '-C p worktree add -q ../w'], start: 'w/sub' };

describe.concurrent('switching auto memory', () => {
  const cases: [string, WritableScope, boolean, Layout][] = [
    ['with no file', 'project', false, {}],
    [
      'in a file with a BOM and CRLF',
      'project',
      false,
      { files: { [LOCAL_SETTINGS]: '\uFEFF{\r\n\t"env": {}\r\n}\r\n' } },
    ],
    [
      'with a duplicate key',
      'user',
      false,
      { files: { [USER_SETTINGS]: '{"autoMemoryEnabled":true,"autoMemoryEnabled":true}' } },
    ],
    [
      'from a worktree with its own setting',
      'project',
      false,
      { ...inWorktree, files: { 'w/sub/.claude/settings.local.json': MEMORY_ENABLED } },
    ],
    ['in a moved config directory', 'user', false, { env: { CLAUDE_CONFIG_DIR: '$ROOT/c' } }],
    ['overriding the checked-in setting', 'project', true, { files: { [PROJECT_SETTINGS]: MEMORY_DISABLED } }],
    [
      'by replacing an invalid value',
      'project',
      false,
      { files: { [LOCAL_SETTINGS]: { autoMemoryEnabled: 'false' } } },
    ],
    ['overridden by the project', 'user', false, { files: { [PROJECT_SETTINGS]: MEMORY_ENABLED } }],
    ['overridden by the environment', 'project', true, { env: { [DISABLE_VARIABLE]: '1' } }],
    [
      'overridden by a variable in a lower-precedence file',
      'project',
      false,
      { files: { [USER_SETTINGS]: { env: { [DISABLE_VARIABLE]: '0' } } } },
    ],
  ];
  test.for(cases)('%s', async ([name, scope, value, layout], context) => {
    const { host, start, home, env } = createPopulatedHost(context, layout);
    const isMemoryEnabled = async () => (await observeClaude({ cwd: start, home, env })).memoryDirectory !== null;
    expect(await isMemoryEnabled()).toBe(!value);
    const { change, messages } = proposeSwitch(host, EMPTY_MEMORY, { start, trusted: true, scope, isEnabled: value });
    await commitChange(host, locateMemory(host, start, true).path, () => change);
    const isOverridden = name.startsWith('overridden');
    expect(await isMemoryEnabled()).toBe(value !== isOverridden);
    expect(messages.length > 0).toBe(isOverridden);
  });
});

describe.concurrent('moving the memory directory', () => {
  const cases: [string, string, Layout][] = [
    ['under the home directory', '~/メモ 帳/か\u3099', {}],
    ['to an absolute path, from a worktree', '$ROOT/a "b"', inWorktree],
    ['in a file with a BOM and CRLF', '~/m', { files: { [LOCAL_SETTINGS]: '\uFEFF{\r\n\t"env": {}\r\n}\r\n' } }],
    [
      'with an ignored value in project settings',
      '~/m',
      { files: { [PROJECT_SETTINGS]: { autoMemoryDirectory: 'notes' } } },
    ],
  ];
  test.for(cases)('%s', async ([, input, layout], context) => {
    const { host, start, home, root, recordSession } = createPopulatedHost(context, layout);
    const sourceDirectory = recordSession('p', { 'MEMORY.md': '- kept' });
    const observeMemory = async () => {
      const { memoryDirectory, index } = await observeClaude({ cwd: start, home });
      return { directory: memoryDirectory, index: index?.text.trim() };
    };
    const destination = input.replace('$ROOT', root);
    const path = await moveProjectMemory({ host, start, isTrusted: true, destination });
    expect(await observeMemory()).toEqual({ directory: path, index: '- kept' });
    await undoInDirectory(host, path);
    expect(await observeMemory()).toEqual({ directory: sourceDirectory, index: '- kept' });
  });
});

test('Claude Code loads the index entries merged from another directory', async (context) => {
  const { host, start, home, recordSession } = createPopulatedHost(context);
  const source = recordSession('gone', { 'MEMORY.md': '- old\n' });
  const target = recordSession('p', { 'MEMORY.md': '- new\n' });
  await bringInDirectories(host, [source], target);
  expect((await observeClaude({ cwd: start, home })).index?.text).toMatch(/- new\s+- old/);
});
