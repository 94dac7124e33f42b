// Measures the duration of a no-op `recordChanges`, and the disk usage of a year of daily changes.
import { appendFileSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { sum } from '../../src/core/collections';
import { DAY_MS } from '../../src/core/limits';
import { getStateDirectory } from '../../src/storage/state-directory';
import { recordChanges } from '../../src/storage/writer/commit-change';
import { createScratch, removeScratch, writeFiles } from '../vscode/scratch';
import { generateEnglish, generateTopics } from './fixtures';
import { waitForStableMtimes } from './process-timer';
import { getMedian, measureDuration, roundMetric } from './statistics';

const scratch = createScratch();
const host = { home: scratch.home, env: scratch.env, platform: process.platform };
void main().finally(() => removeScratch(scratch));

async function main() {
  const directory = join(scratch.root, 'small');
  writeFiles(directory, generateTopics(200));
  waitForStableMtimes();
  const firstSnapshotMs = await measureDuration(() => recordChanges(host, directory));
  const durations: number[] = [];
  while (durations.length < 31) durations.push(await measureDuration(() => recordChanges(host, directory)));
  console.table({
    '200 topics': {
      'first snapshot': roundMetric(firstSnapshotMs),
      'nothing changed': roundMetric(getMedian(durations)),
    },
  });
  for (const dailyChangeCount of [25, 500])
    console.log(
      `${dailyChangeCount} of 500 topics changed daily for a year: ${await measurePeakDiskUsage(dailyChangeCount)} MB`,
    );
}

/** Simulates a year of changes, and returns the state directory's peak disk usage in MB. */
async function measurePeakDiskUsage(dailyChangeCount: number) {
  const directory = join(scratch.root, `year-${dailyChangeCount}`);
  const files = generateTopics(500);
  const paths = Object.keys(files).slice(0, 500);
  const stateDirectory = getStateDirectory(host, directory);
  writeFiles(directory, files);
  mock.timers.enable({ apis: ['Date'], now: Date.now() });
  let peakBytes = 0;
  for (let day = 0; day < 365; day++) {
    mock.timers.tick(DAY_MS);
    const changedPaths = Array.from(
      { length: dailyChangeCount },
      (_, index) => paths[(day * dailyChangeCount + index) % paths.length],
    );
    writeFiles(
      directory,
      Object.fromEntries(changedPaths.map((path) => [path, `${files[path] as string}\nLast checked on day ${day}.\n`])),
    );
    appendFileSync(join(directory, 'MEMORY.md'), `- ${generateEnglish(6)}\n`);
    for (const path of [...changedPaths, 'MEMORY.md']) utimesSync(join(directory, path), new Date(), new Date());
    await recordChanges(host, directory);
    const names = readdirSync(stateDirectory, { recursive: true, encoding: 'utf8' });
    peakBytes = Math.max(
      peakBytes,
      sum(names, (name) => statSync(join(stateDirectory, name)).blocks * 512),
    );
  }
  mock.timers.reset();
  return roundMetric(peakBytes / 1e6);
}
