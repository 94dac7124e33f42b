import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { purgeHistory } from '../../src/app/history';
import { proposeOperations } from '../../src/core/operations';
import { History } from '../../src/storage/history/history';
import { commitChange } from '../../src/storage/writer/commit-change';
import { readStoredText, undoInDirectory } from '../support/history';
import { createFakeSecret, createReviewedMemory } from '../support/review';
import { createScratchHost } from '../support/scratch-host';

const TOKEN = createFakeSecret('ghp_', 36);
const KEY_LINES = [createFakeSecret('MIIE', 60), createFakeSecret('z', 63), createFakeSecret('y', 63), 'Qw8='];
const KEY = ['-----BEGIN RSA PRIVATE ' + 'KEY-----', ...KEY_LINES, '-----END RSA PRIVATE KEY-----'].join('\n');

it('purges secrets from history, so that undo does not restore them', async (context) => {
  const originalText = `One ${TOKEN}\r\n${KEY.replaceAll('\n', '\r\n')}\r\n`;
  const { host, resolvePath } = createScratchHost(context, { files: { 'm/a.md': originalText } });
  const values = [TOKEN, KEY_LINES.join('\n')];
  const readTopic = () => readFileSync(resolvePath('m/a.md'), 'utf8');
  await commitChange(host, resolvePath('m'), () => ({
    title: TOKEN,
    steps: [{ path: 'a.md', before: originalText, after: `${originalText}Two` }],
  }));
  const memory = createReviewedMemory({ 'a.md': readTopic() });
  await commitChange(
    host,
    resolvePath('m'),
    () => proposeOperations(memory, [{ op: 'remove-secrets', values }]).change,
  );
  const { path } = new History(host, resolvePath('m'));
  writeFileSync(join(path, '00000003.json.123'), `{"title":"${TOKEN.slice(0, 30)}`);
  appendFileSync(join(path, 'texts', '0'), '\nhalf');
  const readHistory = () => readStoredText(path);
  expect(readHistory()).toContain(TOKEN);

  expect(await purgeHistory(host, resolvePath('m'))).toBe(2);
  expect(readHistory()).not.toContain('aK3x');
  await undoInDirectory(host, resolvePath('m'));
  await undoInDirectory(host, resolvePath('m'));
  expect(readTopic()).toMatch(/^One REDACTED\r\n-.*-\r\nREDACTED\r\n-.*-\r\n$/);
});
