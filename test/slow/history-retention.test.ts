import { utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { DAY_MS } from '../../src/core/limits';
import { createHistoryFixture, DISTINCT_TOPICS, readStoredText } from '../support/history';

test('after 130 daily changes, retains 90 days and the open loss, and stores each text once', async (context) => {
  const { deleteTopic, recordExternalChanges, history, writeFileTree, resolvePath, runCli, readMemoryFiles } =
    await createHistoryFixture(context);
  context.onTestFinished(() => void vi.useRealTimers());
  deleteTopic(1);
  for (let day = 0; day < 130; day++) {
    vi.setSystemTime(vi.getRealSystemTime() + day * DAY_MS);
    writeFileTree({ 'm/day.md': `Today is day ${day}.`, 'm/same.md': day % 2 ? 'odd' : 'even' });
    utimesSync(resolvePath('m/day.md'), new Date(), new Date());
    await recordExternalChanges();
  }
  const storedText = readStoredText(history.path);
  expect(history.listRecords().length).toBeGreaterThan(100);
  expect(history.listRecords().length).toBeLessThan(110);
  expect(storedText).not.toContain('Today is day 10.');
  expect(storedText).toContain('Today is day 39.');
  expect(storedText.match(/^odd$/gm)).toEqual(['odd']);
  await runCli('restore');
  expect(readMemoryFiles()['t1.md']).toBe(DISTINCT_TOPICS['t1.md']);
});
