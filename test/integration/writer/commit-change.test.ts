import {
  appendFileSync,
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { describe, expect, test, type TestContext } from 'vitest';
import type { FileChange } from '../../../src/core/change/change';
import { runTaskSync } from '../../../src/core/task';
import { History } from '../../../src/storage/history/history';
import { commitChange } from '../../../src/storage/writer/commit-change';
import { createCliFixture } from '../../support/cli';
import { undoInDirectory } from '../../support/history';
import { isWindows, createSymlinkSpec, type Files, type Layout } from '../../support/scratch-host';

function createWriterFixture(context: TestContext, files: Files, layout?: Layout) {
  const fixture = createCliFixture(context, files, layout);
  const { host, directory } = fixture;
  return {
    ...fixture,
    history: new History(host, directory),
    commitSteps: (...steps: FileChange[]) => commitChange(host, directory, () => ({ title: 'Change', steps })),
    undoLatest: () => undoInDirectory(host, directory),
  };
}

const createEdit = (before: string | null, after: string | null, path = 'MEMORY.md'): FileChange => ({
  path,
  before,
  after,
});
const readMode = (file: string) => statSync(file).mode & 0o777;

describe('commitChange', () => {
  test.skipIf(isWindows)('preserves the mode, and creates a topic with the mode of the index', async (context) => {
    const { commitSteps, resolvePath } = createWriterFixture(context, { 'MEMORY.md': 'a' });
    chmodSync(resolvePath('m/MEMORY.md'), 0o600);
    await commitSteps(createEdit(null, 'a', 'a.md'), createEdit('a', 'b'));
    expect(readMode(resolvePath('m/MEMORY.md'))).toBe(0o600);
    expect(readMode(resolvePath('m/a.md'))).toBe(0o600);
  });

  test('writes the target of a symlinked index, and preserves the symlink', async (context) => {
    const { commitSteps, resolvePath } = createWriterFixture(
      context,
      { 'MEMORY.md': createSymlinkSpec('../dot/index.md') },
      { files: { 'dot/index.md': 'a' } },
    );
    await commitSteps(createEdit('a', 'b'));
    expect(lstatSync(resolvePath('m/MEMORY.md')).isSymbolicLink()).toBe(true);
    expect(readFileSync(resolvePath('dot/index.md'), 'utf8')).toBe('b');
  });

  test.for(['a.md', 'sub/x.md', '../out/x.md'])(
    'rejects %s, which resolves outside the directory',
    async (path, context) => {
      const links = { 'a.md': createSymlinkSpec('../out/x.md'), sub: createSymlinkSpec('../out') };
      const { commitSteps, resolvePath } = createWriterFixture(context, links, { files: { 'out/x.md': 'x' } });
      await expect(commitSteps(createEdit('x', 'y', path))).rejects.toThrow(/outside the memory folder/);
      expect(readFileSync(resolvePath('out/x.md'), 'utf8')).toBe('x');
    },
  );

  test('rejects an index that is a hard link', async (context) => {
    const { commitSteps, resolvePath } = createWriterFixture(context, { 'MEMORY.md': 'a' });
    linkSync(resolvePath('m/MEMORY.md'), resolvePath('link.md'));
    await expect(commitSteps(createEdit('a', 'b'))).rejects.toThrow(/hard link/);
    expect(statSync(resolvePath('link.md')).nlink).toBe(2);
  });

  test('rolls back a pending change, although the index was edited after the crash', async (context) => {
    const facts = '- fact 1\n- fact 2\n- fact 3\n';
    const { commitSteps, readMemoryFiles, history } = createWriterFixture(context, {
      'MEMORY.md': `new\n${facts}`,
      'a.md': facts,
    });
    const steps = [createEdit(null, facts, 'a.md'), createEdit(`old\n${facts}`, 'old\n- [A](a.md)\n')];
    runTaskSync(history.add({ time: new Date().toISOString(), title: 'Killed', state: 'pending', steps }));
    await commitSteps();
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': `new\n${facts}` });
    expect(history.listRecords()).toEqual([]);
  });

  test('writes no file if one of them is read-only', async (context) => {
    const { commitSteps, resolvePath, readMemoryFiles, history } = createWriterFixture(context, { 'MEMORY.md': 'a' });
    chmodSync(resolvePath('m/MEMORY.md'), 0o444);
    await expect(commitSteps(createEdit(null, 'a', 'a.md'), createEdit('a', 'b'))).rejects.toThrow(/read-only/);
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'a' });
    expect(history.listRecords()).toEqual([]);
  });

  test.for([
    ['rewritten to the same size', createEdit('old\n', 'ours\n')],
    ['created', createEdit(null, 'ours\n')],
    ['appended to before its deletion', createEdit('n', null)],
  ] as const)('fails and rolls back if a file was concurrently %s', async ([, step], context) => {
    const { commitSteps, readMemoryFiles, history } = createWriterFixture(context, { 'MEMORY.md': 'new\n' });
    await expect(commitSteps(createEdit(null, 'a', 'sub/a.md'), step)).rejects.toThrow(/Another process modified/);
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'new\n' });
    expect(history.listRecords()).toEqual([]);
  });
});

// Windows cannot replace an open file: see busy-files.test.ts.
test.skipIf(isWindows).for([
  ['merged', 'first\na\nb\nc\n', [/^(?=[^]*first)(?=[^]*second)/]],
  ['saved as a conflict copy', 'a\nfirst\nc\n', [/first/, /second/]],
] as const)(
  'a late rewrite of the replaced file is %s if the new file is also rewritten',
  async ([, lateText, expected], context) => {
    const { commitSteps, readMemoryFiles, resolvePath, writeFileTree } = createWriterFixture(context, {
      'MEMORY.md': 'a\nb\nc\n',
    });
    const descriptor = openSync(resolvePath('m/MEMORY.md'), 'r+');
    const rejection = expect(commitSteps(createEdit('a\nb\nc\n', 'a\nB\nc\n'))).rejects.toThrow(
      /Another process modified/,
    );
    while (!readFileSync(resolvePath('m/MEMORY.md'), 'utf8').includes('B')) await yieldToEventLoop();
    writeFileSync(descriptor, lateText);
    closeSync(descriptor);
    writeFileTree({ 'm/MEMORY.md': 'second\na\nB\nc\n' });
    await rejection;
    expect(Object.values(readMemoryFiles())).toEqual(expected.map((text) => expect.stringMatching(text)));
  },
);

describe('undo', () => {
  test('reverts changes in reverse order, restoring bytes and mode', async (context) => {
    const original = { 'MEMORY.md': '\uFEFFa\r\nb\n', 'a.md': 'x' };
    const { commitSteps, undoLatest, readMemoryFiles, resolvePath } = createWriterFixture(context, original);
    chmodSync(resolvePath('m/a.md'), 0o640);
    const mode = isWindows ? 0o666 : 0o640;
    await commitSteps(createEdit(original['MEMORY.md'], 'c'));
    await commitSteps(createEdit(null, 'x', '.archive/a.md'), createEdit('x', null, 'a.md'));
    await undoLatest();
    await undoLatest();
    expect(readMemoryFiles()).toEqual(original);
    expect(readdirSync(resolvePath('m')).sort()).toEqual(['MEMORY.md', 'a.md']);
    expect(readMode(resolvePath('m/a.md'))).toBe(mode);
    await expect(undoLatest()).rejects.toThrow(/nothing to undo/);
  });

  test('removes the parent directories that the change created', async (context) => {
    const { commitSteps, undoLatest, resolvePath } = createWriterFixture(
      context,
      { 'MEMORY.md': '' },
      { files: { 'p/.claude/settings.json': '{}' } },
    );
    await commitSteps(createEdit(null, 'x', resolvePath('p/.claude/skills/x/SKILL.md')));
    await undoLatest();
    expect(readdirSync(resolvePath('p/.claude'))).toEqual(['settings.json']);
    expect(existsSync(resolvePath('m'))).toBe(true);
  });

  test('preserves lines that were written after the change', async (context) => {
    const { commitSteps, undoLatest, readMemoryFiles, writeFileTree } = createWriterFixture(context, {
      'MEMORY.md': 'a\nb\nc\n',
    });
    await commitSteps(createEdit('a\nb\nc\n', 'a\nB\nc\n'));
    writeFileTree({ 'm/MEMORY.md': 'top\na\nB\nc\nend\n' });
    await undoLatest();
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'top\na\nb\nc\nend\n' });
  });

  test('prints the conflicting diff instead of deleting a topic that was appended to', async (context) => {
    const { commitSteps, runCli, directory, readMemoryFiles, resolvePath } = createWriterFixture(context, {
      'MEMORY.md': 'a\n',
    });
    await commitSteps(createEdit(null, 'a\n', 'a.md'), createEdit('a\n', 'b\n'));
    appendFileSync(resolvePath('m/a.md'), 'more\n');
    expect(await runCli('undo', directory)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/\+more[^]*a.md has changed/),
    });
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'b\n', 'a.md': 'a\nmore\n' });
  });
});
