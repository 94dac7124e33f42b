import { readFileSync } from 'node:fs';
import { normalize } from 'node:path';
import { describe, expect, it } from 'vitest';
import { proposeSwitch, type SwitchRequest } from '../../src/app/auto-memory';
import { EMPTY_MEMORY } from '../../src/core/model/memory';
import {
  isWindows,
  createSymlinkSpec,
  buildGitInitCommands,
  createScratchHost,
  type ScratchHost,
} from '../support/scratch-host';

const LOCAL = 'p/.claude/settings.local.json';

const proposeDisable = ({ host, start }: ScratchHost, overrides: Partial<SwitchRequest> = {}) =>
  proposeSwitch(host, EMPTY_MEMORY, { start, trusted: true, scope: 'project', isEnabled: false, ...overrides });

describe('proposeSwitch', () => {
  it('writes to the main checkout from a worktree', (context) => {
    const git = [...buildGitInitCommands('p'), '-C p worktree add -q ../w'];
    const scratch = createScratchHost(context, { git, start: 'w/sub' });
    const { change, messages } = proposeDisable(scratch);
    expect(change.steps.map(({ path }) => path)).toEqual([
      scratch.resolvePath(isWindows ? 'w/.claude/settings.local.json' : LOCAL),
      scratch.resolvePath('p/.git/info/exclude'),
    ]);
    expect(messages).toEqual([]);
  });

  it.for([
    [{}, '**/.claude/settings.local.json\n'],
    [{ 'p/.git/info/exclude': '*.log' }, '*.log\n**/.claude/settings.local.json\n'],
    [{ 'p/.claude/.gitignore': '*.local.json' }, undefined],
    [{ [LOCAL]: '{}' }, undefined],
  ] as const)('excludes only a new, unignored local file from git, given %j', ([files, expected], context) => {
    const scratch = createScratchHost(context, { files: { 'p/.git/': '', ...files } });
    const { steps } = proposeDisable(scratch).change;
    expect(steps.find(({ path }) => path === scratch.resolvePath('p/.git/info/exclude'))?.after).toBe(expected);
  });

  it.for([
    ['a variable', { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '0' } }, 'forced on by CLAUDE_CODE_DISABLE_AUTO_MEMORY'],
    ['a local setting', { files: { [LOCAL]: { autoMemoryEnabled: true } } }, normalize(LOCAL)],
    ['a managed setting', { files: { 'managed/managed-settings.json': { autoMemoryEnabled: true } } }, 'managed-set'],
  ] as const)('reports that %s overrides the user setting', ([, layout, cause], context) => {
    const { messages } = proposeDisable(createScratchHost(context, layout), { scope: 'user' });
    expect(messages).toEqual([expect.stringContaining(cause)]);
  });

  it('rejects a file that is not UTF-8', (context) => {
    const scratch = createScratchHost(context, { files: { [LOCAL]: Buffer.from('\uFEFF{}', 'utf16le') } });
    expect(() => proposeDisable(scratch)).toThrow('UTF-8');
  });

  it('follows a symlink out of the workspace only if the workspace is trusted', (context) => {
    const files = { 'other.json': '{}', [LOCAL]: createSymlinkSpec('$ROOT/other.json') };
    const scratch = createScratchHost(context, { files });
    expect(() => proposeDisable(scratch, { trusted: false })).toThrow('Restricted Mode');
    expect(proposeDisable(scratch).change.steps[0]?.before).toBe(
      readFileSync(scratch.resolvePath('other.json'), 'utf8'),
    );
  });
});
