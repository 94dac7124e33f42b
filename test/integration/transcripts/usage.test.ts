import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { locateMemory } from '../../../src/storage/claude/locate';
import { describeDirectory } from '../../../src/storage/claude/recognize';
import { MAX_LINE_BYTES } from '../../../src/storage/claude/transcripts/lines';
import { readLastReads, readUsage } from '../../../src/storage/claude/transcripts/scan';
import { getStateDirectory } from '../../../src/storage/state-directory';
import {
  isWindows,
  createSymlinkSpec,
  buildGitInitCommands,
  createScratchHost,
  type Layout,
} from '../../support/scratch-host';
import {
  createToolCallLine,
  toTimestamp,
  getTranscriptPath,
  createPromptLine,
  createReadLine,
  createReplyLine,
} from '../../support/transcript';

function createFixture(context: TestContext, layout?: Layout) {
  const scratch = createScratchHost(context, layout);
  const { host, start, writeFileTree, resolvePath } = scratch;
  const location = locateMemory(host, start, true);
  const getNotePath = (name: string) => join(location.path, name);
  const writeSession = (name: string, lines: string[], cwd = start) => {
    writeFileTree({ [getTranscriptPath(cwd, name)]: [createPromptLine('hi', cwd), ...lines].join('') });
    return resolvePath(getTranscriptPath(cwd, name));
  };
  const getReadCounts = async () =>
    Object.fromEntries([...(await readUsage(host, location)).reads].map(([path, { count }]) => [path, count]));
  const countUnreadBytes = async () => {
    let bytes = 0;
    await readUsage(host, location, { onProgress: (_, total) => (bytes = total) });
    return bytes;
  };
  return { ...scratch, location, getNotePath, writeSession, getReadCounts, countUnreadBytes };
}

test('returns each note’s read count and last read time, and the session start times', async (context) => {
  const { host, location, getNotePath, writeSession, writeFileTree, start } = createFixture(context);
  writeSession('one', [
    createReadLine(getNotePath('a.md'), 5),
    createReadLine(getNotePath('a.md'), 3),
    createReadLine(getNotePath('sub/日本語.md'), 4),
    createReadLine(`${start}/a.md`),
  ]);
  writeFileTree({
    [getTranscriptPath(start, 'two')]: createPromptLine('hi', start, 9),
    [getTranscriptPath(start, 'empty')]: '{"type":"mode"}\n',
  });
  writeFileTree({ [getTranscriptPath(start, 'one/subagents/agent-1')]: createReadLine(getNotePath('b.md'), 6) });
  expect(await readUsage(host, location)).toEqual({
    reads: new Map([
      ['a.md', { count: 2, lastTime: toTimestamp(5) }],
      ['sub/日本語.md', { count: 1, lastTime: toTimestamp(4) }],
      ['b.md', { count: 1, lastTime: toTimestamp(6) }],
    ]),
    sessions: [toTimestamp(1), toTimestamp(9)],
  });
  const getLastRead = await readLastReads(host, location);
  expect(getLastRead('a.md')).toBe(toTimestamp(5));
  expect(getLastRead('c.md')).toBeUndefined();
});

test('returns empty usage if there is no transcript', async (context) => {
  const { host, location } = createFixture(context);
  expect(await readUsage(host, location)).toEqual({ reads: new Map(), sessions: [] });
});

test('includes subdirectories and worktrees, but not a project with a similar key', async (context) => {
  const { host, location, getNotePath, writeSession, resolvePath } = createFixture(context, {
    git: [...buildGitInitCommands('p'), '-C p worktree add -q ../tree', ...buildGitInitCommands('p/nested')],
  });
  for (const cwd of ['p/src', 'tree', 'p/.claude/worktrees/removed', 'p-other', 'p/nested']) {
    writeSession('s', [createReadLine(getNotePath('a.md'))], resolvePath(cwd));
  }
  const { reads, sessions } = await readUsage(host, location);
  expect(reads.get('a.md')?.count).toBe(3);
  expect(sessions).toHaveLength(3);
});

test('includes every project that shares a custom directory, by its symlink or real path', async (context) => {
  const { writeSession, resolvePath, getReadCounts } = createFixture(context, {
    files: {
      'home/.claude/settings.json': { autoMemoryDirectory: '~/notes' },
      'real/': '',
      'home/notes': createSymlinkSpec('$ROOT/real'),
    },
  });
  writeSession('s', [createReadLine('~/notes/a.md')]);
  writeSession('s', [createReadLine(resolvePath('real/a.md'))], resolvePath('elsewhere'));
  expect(await getReadCounts()).toEqual({ 'a.md': 2 });
});

test('counts a subagent’s runs as the sessions of its memory directory', async (context) => {
  const { host, resolvePath, start, writeSession, writeFileTree } = createFixture(context);
  const directory = resolvePath('p/.claude/agent-memory/critic');
  writeSession('s', []);
  for (const [index, agentType] of ['critic', 'Explore'].entries()) {
    const file = getTranscriptPath(start, `s/subagents/agent-${index}`);
    writeFileTree({
      [file]: createReadLine(`${directory}/a.md`, 2 + index),
      [file.replace('.jsonl', '.meta.json')]: { agentType },
    });
  }
  expect((await readUsage(host, describeDirectory(host, directory))).sessions).toEqual([toTimestamp(2)]);
});

test('skips unknown, malformed and oversized lines, and a FIFO', async (context) => {
  const { getNotePath, writeSession, getReadCounts, resolvePath, start } = createFixture(context);
  const createRead = () => createReadLine(getNotePath('a.md'));
  const malformedLines = [
    'null\n',
    '\n',
    '\0\0\0\n',
    '{"type":"assistant","message":{"content":[null,{"type":"tool_use"}]},"x":".md"}\n',
  ];
  const unknownTypeLine = createRead().replace('"type":"assistant"', '"type":"api-request-blob"');
  const longLine = createToolCallLine('Read', { file_path: getNotePath('a.md'), padding: 'あ'.repeat(500_000) });
  const oversizedLines = [1, 2.3].map((factor) => createReplyLine('x'.repeat(factor * MAX_LINE_BYTES)));
  writeSession('s', [
    createRead(),
    ...malformedLines,
    unknownTypeLine,
    createRead().slice(0, 99) + '\n',
    oversizedLines[0],
    createRead(),
    oversizedLines[1],
    longLine,
    createRead().replace('\n', '\r\n'),
  ]);
  if (!isWindows) execFileSync('mkfifo', [resolvePath(getTranscriptPath(start, 'pipe'))]);
  expect(await getReadCounts()).toEqual({ 'a.md': 4 });
});

test('reads only appended bytes, and a partial line once it is terminated', async (context) => {
  const { getNotePath, writeSession, getReadCounts, countUnreadBytes } = createFixture(context);
  const line = createReadLine(getNotePath('b.md'));
  const file = writeSession('s', [createReadLine(getNotePath('a.md')), line.slice(0, 50)]);
  expect(await getReadCounts()).toEqual({ 'a.md': 1 });
  expect(await countUnreadBytes()).toBe(0);
  appendFileSync(file, line.slice(50));
  expect(await countUnreadBytes()).toBe(line.length);
  expect(await getReadCounts()).toEqual({ 'a.md': 1, 'b.md': 1 });
});

test('invalidates the summary of a rewritten, truncated or deleted transcript', async (context) => {
  const { getNotePath, writeSession, getReadCounts } = createFixture(context);
  writeSession('s', [createReadLine(getNotePath('a.md'))]);
  await getReadCounts();
  writeSession('s', [createReadLine(getNotePath('b.md')), createReadLine(getNotePath('c.md'))]);
  expect(await getReadCounts()).toEqual({ 'b.md': 1, 'c.md': 1 });
  const file = writeSession('s', [createReadLine(getNotePath('d.md'))]);
  expect(await getReadCounts()).toEqual({ 'd.md': 1 });
  rmSync(file);
  expect(await getReadCounts()).toEqual({});
});

test('rejects an aborted scan, and resumes from its offset', async (context) => {
  const { host, location, getNotePath, writeSession, getReadCounts, countUnreadBytes } = createFixture(context);
  const file = writeSession(
    's',
    Array.from({ length: 300 }, () => createReadLine(getNotePath('a.md')) + createReplyLine('x'.repeat(10_000))),
  );
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(readUsage(host, location, options)).rejects.toThrow(/abort/);
  const remainingBytes = await countUnreadBytes();
  expect(remainingBytes).toBeGreaterThan(0);
  expect(remainingBytes).toBeLessThan(readFileSync(file).length);
  expect(await getReadCounts()).toEqual({ 'a.md': 300 });
});

test('caches no conversation text, and rebuilds a corrupt or outdated cache', async (context) => {
  const { host, location, getNotePath, writeSession, getReadCounts } = createFixture(context);
  const file = writeSession('s', [
    createToolCallLine('Write', { file_path: getNotePath('a.md'), content: 'private words' }),
    createReadLine(getNotePath('a.md')),
  ]);
  await getReadCounts();
  const cachePath = join(getStateDirectory(host, location.path), 'transcripts.json');
  const text = readFileSync(cachePath, 'utf8');
  expect(text).not.toContain('private');
  const outdated = text.replace('"version":2', '"version":1').replaceAll('a.md', 'z.md');
  for (const invalidCache of [
    text.slice(0, 40),
    outdated,
    JSON.stringify({ version: 2, transcripts: { [file]: { end: -1 } } }),
  ]) {
    writeFileSync(cachePath, invalidCache);
    expect(await getReadCounts()).toEqual({ 'a.md': 1 });
  }
});
