// Measures listing and searching 100 projects of 50 topics, generated from the sample's English and Japanese lines.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { computeProjectKey } from '../../src/core/claude/keys';
import { buildExcerpt } from '../../src/core/search/search';
import { MAX_VISIBLE_RESULTS, searchNotes, getSearchText } from '../../src/core/search/search';
import { listAllMemoryLocations } from '../../src/storage/discovery';
import { NoteCache, type NoteInDirectory } from '../../src/storage/discovery/note-cache';
import { forEachInSlices } from '../../src/storage/time-slicing';
import { writeFiles } from '../vscode/scratch';
import { createLineGenerator, generateSampleTopic } from './sample-text';
import { getPercentile } from './statistics';

const QUERIES = [
  'deploy the worker',
  'real database',
  'payroll export friday',
  '"never copy"',
  'zzqx nothing',
  'migrating',
  '曜日計算ルール',
  '日付の扱い',
  'エラー文言 原因',
  'タイムレコーダー',
  '存在しない語句',
];

const home = realpathSync(mkdtempSync(join(tmpdir(), 'bench-')));
void main().finally(() => rmSync(home, { recursive: true }));

async function main() {
  generateProjects();
  const host = { home, env: {}, platform: process.platform };
  const listDirectories = () => listAllMemoryLocations(host, join(home, 'p0'));
  const directories = await measureAndPrint('List', listDirectories);
  const notes: NoteInDirectory[] = [];
  const indexNote = (item: NoteInDirectory) => notes.push(item) && getSearchText(item.note);
  await measureAndPrint('First read for search', () =>
    forEachInSlices(new NoteCache(host).read(directories), indexNote),
  );

  const prefixes = QUERIES.flatMap((query) => query.split('').map((_, index) => query.slice(0, index + 1)));
  // The search box lists the newest memories for the empty query.
  const [emptyQueryMs, ...durations] = ['', ...prefixes].map((query) => {
    const startTime = performance.now();
    const { hits, terms } = searchNotes(notes, query);
    for (const { note } of hits.slice(0, MAX_VISIBLE_RESULTS)) buildExcerpt(note, terms);
    return performance.now() - startTime;
  });
  console.log(`First list, with no query: ${emptyQueryMs.toFixed(1)} ms`);

  const [median, p95, max] = [0.5, 0.95, 1].map((quantile) => getPercentile(durations, quantile).toFixed(1));
  console.log(`${durations.length} keystrokes over ${notes.length} files: median ${median}, p95 ${p95}, max ${max} ms`);

  for (let index = 0; index < 100_000; index++)
    writeFiles(home, { [`p0/${index % 200}/${index % 5000}/${index}.ts`]: '' });
  await measureAndPrint('List, with a repository of 100,000 files', listDirectories);
}

function generateProjects() {
  const nextLine = createLineGenerator();
  for (let projectIndex = 0; projectIndex < 100; projectIndex++) {
    const cwd = join(home, `p${projectIndex}`);
    const files: Record<string, string> = { 'session.jsonl': JSON.stringify({ cwd }), 'memory/MEMORY.md': '' };
    for (let topicIndex = 0; topicIndex < 50; topicIndex++) {
      files[`memory/${topicIndex}.md`] = generateSampleTopic(`topic-${topicIndex}`, nextLine);
      files['memory/MEMORY.md'] += `- [Topic](${topicIndex}.md) — ${nextLine()}\n`;
    }
    writeFiles(cwd, { '.git/HEAD': '' });
    writeFiles(join(home, '.claude/projects', computeProjectKey(cwd)), files);
  }
}

async function measureAndPrint<Result>(name: string, action: () => Promise<Result>) {
  const eventLoopDelay = monitorEventLoopDelay({ resolution: 1 });
  eventLoopDelay.enable();
  await sleep(5);
  const startTime = performance.now();
  const result = await action();
  console.log(
    `${name}: ${Math.round(performance.now() - startTime)} ms, max event loop delay ${Math.round(eventLoopDelay.max / 1e6)} ms`,
  );
  eventLoopDelay.disable();
  return result;
}
