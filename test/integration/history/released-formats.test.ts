// Each fixture has a memory directory and the state directory that a release wrote for it. Never regenerate one.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { readFileTree } from '../../../scripts/files';
import { History } from '../../../src/storage/history/history';
import { readReviewState } from '../../../src/storage/review/state';
import { createCliFixture } from '../../support/cli';

const FIXTURES = join(__dirname, 'fixtures');

const readFixtureJson = (path: string) => JSON.parse(readFileSync(join(FIXTURES, path), 'utf8'));

function loadFixture(context: TestContext, name: string) {
  const fixture = createCliFixture(context, readFileTree(join(FIXTURES, name, 'memory')));
  const history = new History(fixture.host, fixture.directory);
  cpSync(join(FIXTURES, name, 'state'), history.stateDirectory, { recursive: true });
  return { ...fixture, history };
}

test('migrates format 1, written by release 0.1.0', async (context) => {
  const { host, directory, runCliJson, runCli, readMemoryFiles, history } = loadFixture(context, 'version-1');
  expect((await runCliJson('log', directory)).folders[0].entries).toMatchObject([
    { source: 'typing', state: 'done', summary: 'Saved your typing in deploy.md' },
    { source: 'command', state: 'done', summary: 'Repaired the index' },
    { source: 'command', state: 'done', summary: 'Undid: Repaired the index' },
    { source: 'command', state: 'undone', summary: 'Repaired the index' },
  ]);
  for (const record of history.listRecords())
    expect(history.readFileChanges(record)).toEqual(readFixtureJson(`version-1/state/history/${record.id}.steps.json`));
  await runCli('undo', directory);
  expect(readMemoryFiles()['deploy.md']).toMatch(/description: steps: staging first[^]*Then wait/);
  expect(readReviewState(host, directory)).toEqual({
    last: { time: '2027-01-03T00:00:00.000Z', memories: { 'deploy.md': '0123456789abcdef' } },
    kept: ['fedcba9876543210'],
  });
});

// After the state in `original`, another program deleted invoices.md. Then came `pin`, `undo` and `archive broker`.
test('lists, undoes and restores from format 2, written by release 0.2.0', async (context) => {
  const { directory, runCliJson, runCli, readMemoryFiles, history } = loadFixture(context, 'version-2');
  expect((await runCliJson('log', directory)).folders[0].entries).toEqual(
    readFixtureJson('version-2/log-entries.json'),
  );
  for (const record of history.listRecords()) expect(history.readFileChanges(record)).toHaveLength(record.steps.length);
  expect((await runCli('undo', directory)).stdout).toContain('Undid: Carried out a plan of 1 step');
  expect((await runCli('restore', directory)).stdout).toContain('Restored invoices.md');
  expect(readMemoryFiles()).toEqual(readFileTree(join(FIXTURES, 'version-2/original')));
});
