import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFileTree } from '../../../scripts/files';
import { createHistoryFixture, DISTINCT_TOPICS, readStoredText } from '../../support/history';
import { createIndexedTopics } from '../../support/memory';
import { createFakeSecret } from '../../support/review';
import { isWindows } from '../../support/scratch-host';

test.skipIf(isWindows)('stores the history under the home directory, with owner-only permissions', async (context) => {
  const { history, deleteTopic, recordExternalChanges, home } = await createHistoryFixture(context);
  deleteTopic(1);
  await recordExternalChanges();
  const names = readdirSync(history.path, { recursive: true, encoding: 'utf8' });
  expect(history.path.startsWith(home)).toBe(true);
  expect(new Set(names.map((name) => statSync(join(history.path, name)).mode & 0o077))).toEqual(new Set([0]));
});

test('redacts a secret in an external change, and restores the redacted text', async (context) => {
  const token = createFakeSecret('ghp_', 36);
  const memoryFiles = { ...DISTINCT_TOPICS, 't1.md': `The bot publishes with ${token} on Fridays.\n` };
  const { history, deleteTopic, runCli, readMemoryFiles } = await createHistoryFixture(context, memoryFiles);
  deleteTopic(1);
  await runCli('restore');
  expect(readMemoryFiles()['t1.md']).toBe('The bot publishes with REDACTED on Fridays.\n');
  expect(readStoredText(history.path)).not.toContain(token);
});

test('records no change and no loss from a period with recording disabled', async (context) => {
  const { deleteTopic, runCliWithEnv, runCli, listLostPaths } = await createHistoryFixture(context);
  deleteTopic(1);
  await runCliWithEnv({ MEMORY_EXPLORER_RECORD: 'off' }, 'fix');
  expect((await runCli('log')).stdout).toContain('No changes');
  expect(await listLostPaths()).toEqual([]);
});

test('reports a corrupt snapshot and record, without failing check or log', async (context) => {
  const { history, runCli, deleteTopic, recordExternalChanges } = await createHistoryFixture(context);
  deleteTopic(1);
  await recordExternalChanges();
  for (const name of ['snapshot.json', '00000001.json']) writeFileSync(join(history.path, name), '{"version":');
  expect(await runCli('check')).toEqual({
    status: 0,
    stdout: expect.stringContaining('loads whole'),
    stderr: expect.stringContaining('snapshot.json is corrupt'),
  });
  expect(await runCli('log')).toEqual({
    status: 0,
    stdout: expect.stringContaining('is corrupt'),
    stderr: expect.stringContaining('00000001.json'),
  });
  expect((await runCli('check')).stderr).toBe('');
});

test('rejects a change but allows reads if the state directory is not writable', async (context) => {
  const { runCliWithEnv, resolvePath, readMemoryFiles } = await createHistoryFixture(context, createIndexedTopics(210));
  const env = { XDG_STATE_HOME: resolvePath('m/t1.md') };
  expect(await runCliWithEnv(env, 'fix')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be written'),
  });
  expect((await runCliWithEnv(env, 'check')).status).toBe(1);
  expect((await runCliWithEnv(env, 'log')).status).toBe(0);
  expect(readMemoryFiles()).toEqual(createIndexedTopics(210));
});

test('does not modify a history with a newer format version', async (context) => {
  const { history, runCliJson } = await createHistoryFixture(context);
  writeFileSync(join(history.path, 'snapshot.json'), '{"version":3}');
  const stateBefore = readFileTree(history.path);
  expect((await runCliJson('fix')).errors).toMatchObject([
    { code: 'corrupt-state', message: expect.stringContaining('newer Memory Explorer') },
  ]);
  expect(readFileTree(history.path)).toEqual(stateBefore);
});
