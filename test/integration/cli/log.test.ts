import { rmSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeRecord, filterTimeline } from '../../../src/core/history/record';
import { createHistoryFixture } from '../../support/history';
import { createTopicSource } from '../../support/memory';
import { createToolCallLine, getTranscriptPath, createPromptLine } from '../../support/transcript';

test('lists an external change with its summary, conversation and diff', async (context) => {
  const { runCli, runCliJson, writeFileTree, start, resolvePath, deleteTopic } = await createHistoryFixture(context);
  const timestamp = new Date().toISOString();
  const toolCall = {
    ...JSON.parse(createToolCallLine('Write', { file_path: resolvePath('m/new.md'), content: 'x' })),
    timestamp,
  };
  writeFileTree({
    'm/new.md': createTopicSource('new'),
    [getTranscriptPath(start, 'abc')]:
      `${createPromptLine('Fix the login', start, 1, { timestamp })}${JSON.stringify(toolCall)}\n`,
  });
  deleteTopic(1);
  expect((await runCli('log')).stdout).toMatch(
    /1 +\d\d:\d\d +Added 1 memory, deleted 1 memory · Claude, in “Fix the login” · new\n +Lost: t1.md/,
  );
  rmSync(resolvePath(getTranscriptPath(start, 'abc')));
  expect((await runCliJson('log', '--all')).folders[0].entries).toMatchObject([
    { id: 1, source: 'outside', conversations: [{ id: 'abc' }], lost: [{ file: 't1.md', lines: 1 }] },
  ]);
  expect((await runCli('log', '--entry', '1')).stdout).toContain('-Invoices are numbered');
  expect((await runCliJson('log', '--entry', '1')).folders[0].diff).toContain('-Invoices are numbered');
});

test('includes records from before a rename in a topic’s timeline', async (context) => {
  const { applyOperation, history, writeFileTree, recordExternalChanges } = await createHistoryFixture(context);
  writeFileTree({ 'm/t1.md': 'One.' });
  await applyOperation({ op: 'rename', topic: 't1.md', name: 'first' });
  writeFileTree({ 'm/t2.md': 'Two.' });
  await recordExternalChanges();
  expect(filterTimeline(history.listRecords(), 'first.md').map(describeRecord)).toEqual([
    'Renamed t1.md to first.md',
    'Updated 1 memory, added 1 line, removed 5 lines',
  ]);
});

test('records a command once, and ignores a change of mtime alone', async (context) => {
  const { applyOperation, history, recordExternalChanges, resolvePath } = await createHistoryFixture(context);
  await applyOperation({ op: 'delete', topics: ['t1.md'] });
  utimesSync(resolvePath('m/t2.md'), 5000, 5000);
  await recordExternalChanges();
  expect(history.listRecords().map(describeRecord)).toEqual(['Deleted t1.md']);
});

test('prints a total after several directories', async (context) => {
  const { runCli, writeFileTree, resolvePath, directory, deleteTopic } = await createHistoryFixture(context);
  writeFileTree({ 'other/MEMORY.md': '' });
  deleteTopic(1);
  expect((await runCli('log', directory, resolvePath('other'))).stdout).toMatch(/Total: 2 folders; entries: 1\n$/);
});

test.for([
  ['log', '--all'],
  ['log', '../m', '../m'],
  ['restore', '../m', '../m'],
  ['accept', '../m', '../m'],
  ['undo', '../m', '../m'],
])('%s rejects --entry with several directories (%s)', async (args, context) => {
  const { runCliJson } = await createHistoryFixture(context);
  expect(await runCliJson(...args, '--entry', '1')).toMatchObject({ errors: [{ code: 'invalid-argument' }] });
});

test.for(['log', 'restore', 'accept', 'undo'])(
  '%s rejects an --entry that does not exist',
  async (command, context) => {
    const { runCliJson } = await createHistoryFixture(context);
    expect(await runCliJson(command, '--entry', '7')).toMatchObject({ errors: [{ code: 'not-found' }] });
  },
);
