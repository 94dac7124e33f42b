import { join } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { describeOrigin } from '../../../src/core/claude/transcripts/origin';
import { locateMemory } from '../../../src/storage/claude/locate';
import { readOrigin } from '../../../src/storage/claude/transcripts/origin';
import { createScratchHost } from '../../support/scratch-host';
import {
  createToolCallLine,
  toTimestamp,
  getTranscriptPath,
  createPromptLine,
  createReplyLine,
  createToolResultLine,
} from '../../support/transcript';

function createFixture(context: TestContext) {
  const { host, start, writeFileTree } = createScratchHost(context);
  const location = locateMemory(host, start, true);
  return {
    createPrompt: (text: string, extraFields = {}) => createPromptLine(text, start, 1, extraFields),
    createWrite: (path: string, content: string, date = 1, isError = false) =>
      createToolCallLine('Write', { file_path: join(location.path, path), content }, date) +
      createToolResultLine('…', isError),
    createEdit: (path: string, text: string, date = 1) =>
      createToolCallLine('Edit', { file_path: join(location.path, path), new_string: text }, date) +
      createToolResultLine('…'),
    writeSession: (name: string, ...lines: string[]) =>
      writeFileTree({ [getTranscriptPath(start, name)]: lines.join('') }),
    findOrigin: (path: string, text = '') => readOrigin(host, location, { path, text }),
  };
}

test('returns the turns before each write, without duplicates or later turns', async (context) => {
  const { createPrompt, createWrite, createEdit, writeSession, findOrigin } = createFixture(context);
  const injectedLines = [
    createPrompt('injected', { isMeta: true }),
    createPrompt('<system-reminder>x</system-reminder>'),
    createToolResultLine('a file'),
  ];
  writeSession(
    's',
    createPrompt('Use pnpm.'),
    ...injectedLines,
    createReplyLine('Noted.'),
    createWrite('a.md', 'pnpm'),
    createPrompt('Version 9.'),
    createEdit('a.md', '9', 2),
    createPrompt('Bye'),
  );
  const excerpts = await findOrigin('a.md');
  expect(excerpts.map((excerpt) => excerpt.turns.map(({ text }) => text))).toEqual([
    ['Use pnpm.', 'Noted.'],
    ['Version 9.'],
  ]);
  expect(excerpts.map(({ written }) => written)).toEqual(['pnpm', '9']);
  expect(excerpts.map(({ isEdit }) => isEdit)).toEqual([false, true]);
});

test('keeps the prompt when more than eight turns follow it', async (context) => {
  const { createPrompt, createWrite, writeSession, findOrigin } = createFixture(context);
  writeSession(
    's',
    createPrompt('Old'),
    createPrompt('Migrate it all.'),
    ...Array.from({ length: 30 }, (_, index) => createReplyLine(`step ${index}`)),
    createWrite('a.md', 'x'),
  );
  const texts = (await findOrigin('a.md'))[0].turns.map(({ text }) => text);
  expect(texts).toHaveLength(8);
  expect(texts[0]).toBe('Migrate it all.');
  expect(texts.at(-1)).toBe('step 29');
});

test('returns the first write and the latest four, excluding failed writes', async (context) => {
  const { createPrompt, createWrite, writeSession, findOrigin } = createFixture(context);
  writeSession(
    's',
    createPrompt('hi'),
    ...[1, 2, 3, 4, 5, 6, 7].map((date) => createWrite('a.md', 'x', date)),
    createWrite('b.md', 'x', 8, true),
  );
  expect((await findOrigin('a.md')).map(({ time }) => time)).toEqual([1, 4, 5, 6, 7].map(toTimestamp));
  expect(await findOrigin('b.md')).toEqual([]);
});

test('finds an inline section, and a topic that was moved or renamed, by its text', async (context) => {
  const { createPrompt, createWrite, createEdit, writeSession, findOrigin } = createFixture(context);
  const section = '## 曜日\n- 必ず date で確認する\n';
  writeSession(
    'one',
    createPrompt('first'),
    createWrite('MEMORY.md', '# Index\n'),
    createWrite('old.md', 'The staging host is slow.'),
  );
  writeSession(
    'two',
    createPrompt('曜日が違う'),
    createWrite('MEMORY.md', `# Index\n\n${section}\n## Other\n`, 2),
    createPrompt('later'),
    createEdit('MEMORY.md', section, 3),
  );
  const excerpts = await findOrigin('MEMORY.md', section);
  expect(excerpts).toMatchObject([{ written: section.trim() }]);
  expect(excerpts[0].turns).toMatchObject([{ text: '曜日が違う' }]);
  expect(await findOrigin('weekdays.md', section.replaceAll('\n', '\r\n'))).toMatchObject([
    { path: 'MEMORY.md', time: toTimestamp(2) },
  ]);
  expect(await findOrigin('new.md', 'The staging host is slow.\n')).toMatchObject([{ path: 'old.md' }]);
  expect(await findOrigin('short.md', 'Index')).toEqual([]);
});

test('masks secrets, strips control characters and indents quotations', async (context) => {
  const { createPrompt, createWrite, writeSession, findOrigin } = createFixture(context);
  const token = `ghp_${'a1B2'.repeat(9)}`;
  writeSession(
    's/subagents/agent-1',
    createPrompt(`${'x '.repeat(1990)}${token} more`),
    createReplyLine('\u001b[31mok\nYou:\nyes'),
    createWrite('a.md', token),
  );
  const text = describeOrigin('A', await findOrigin('a.md'), String);
  expect(text).not.toContain('a1B2');
  expect(text).not.toContain('\u001b');
  expect(text.match(/^\S.*:$/gm)).toEqual(['Claude, to a subagent:', 'Claude:', 'Claude wrote a.md:']);
});
