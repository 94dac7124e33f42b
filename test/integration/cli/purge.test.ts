import { expect, test } from 'vitest';
import { History } from '../../../src/storage/history/history';
import { getStateRoot } from '../../../src/storage/state-directory';
import { commitChange } from '../../../src/storage/writer/commit-change';
import { createHistoryFixture, DISTINCT_TOPICS, readStoredText } from '../../support/history';
import { createFakeSecret } from '../../support/review';

test('also redacts the history of the directory that the memory was moved from', async (context) => {
  const token = createFakeSecret('ghp_', 36);
  const memoryFiles = { ...DISTINCT_TOPICS, 't1.md': `Use ${token}.\n` };
  const { host, directory, resolvePath, writeFileTree, runCli, applyOperation } = await createHistoryFixture(
    context,
    memoryFiles,
  );
  await applyOperation({ op: 'delete', topics: ['t1.md'] });
  writeFileTree({ 'new/': '' });
  await runCli('bring-in', directory, resolvePath('new'));
  expect(readStoredText(getStateRoot(host))).toContain(token);
  expect((await runCli('purge', resolvePath('new'))).stdout).toContain('is gone');
  expect(readStoredText(getStateRoot(host))).not.toContain(token);
});

test('redacts a password, but not the same word in prose or another directory’s history', async (context) => {
  const text = 'Use postgres://app:staging@db.internal/app\nDeploy to staging first.\n';
  const { host, directory, resolvePath, runCli, runCliJson, history } = await createHistoryFixture(context);
  for (const path of [directory, resolvePath('other')])
    await commitChange(host, path, () => ({ title: 'Add', steps: [{ path: 'db.md', before: null, after: text }] }));
  expect((await runCliJson('purge', directory)).folders).toEqual([{ path: directory, redactedTexts: 1 }]);
  const purgedText = readStoredText(history.path);
  expect(purgedText).toContain('app:REDACTED@db.internal');
  expect(purgedText).toContain('Deploy to staging first.');
  expect(purgedText).not.toContain('app:staging@');
  expect(readStoredText(new History(host, resolvePath('other')).path)).toContain('app:staging@');
  expect((await runCli('purge', directory, resolvePath('other'))).stdout).toMatch(/Total: 2 folders; changed: 1\n$/);
});
