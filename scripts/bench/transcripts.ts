// Writes 1 GB of transcripts to a temporary directory, and measures `readUsage` on them in a child process.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { buildSync } from 'esbuild';
import { locateMemory } from '../../src/storage/claude/locate';
import { readUsage } from '../../src/storage/claude/transcripts/scan';
import {
  createToolCallLine,
  getTranscriptPath,
  createPromptLine,
  createReadLine,
  createReplyLine,
  createToolResultLine,
} from '../../test/support/transcript';

const MB = 2 ** 20;
const MAX_MEMORY_MB = 150;
/** Totals 1,024 MB, with the single 64 MB line that is appended to the first session. */
const SESSION_GROUPS = [
  { sessionCount: 1, megabytes: 448 },
  { sessionCount: 16, megabytes: 16 },
  { sessionCount: 1024, megabytes: 0.25 },
];

const locateProject = (root: string) => {
  const host = { home: join(root, 'home'), env: {}, platform: process.platform };
  return { host, project: join(root, 'p'), location: locateMemory(host, join(root, 'p'), true) };
};

if (process.argv[2]) void measureReadUsage(process.argv[2]);
else main();

function main() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'transcripts-')));
  try {
    const { byteCount, readCount } = generateTranscripts(root);
    console.log(`${Math.round(byteCount / MB)} MB of transcripts, with ${readCount} reads`);
    // Bundled, so that the TypeScript loader's memory is not counted.
    const outfile = join(root, 'measure.cjs');
    buildSync({ entryPoints: [process.argv[1]], outfile, bundle: true, platform: 'node', external: ['esbuild'] });
    for (const label of ['cold', 'cached']) {
      const env = { NODE_PATH: join(process.cwd(), 'node_modules') };
      const metrics = JSON.parse(execFileSync(process.execPath, [outfile, root], { env, encoding: 'utf8' }));
      console.log(label, metrics);
      if (metrics.readCount !== readCount || metrics.peakMB >= MAX_MEMORY_MB) process.exitCode = 1;
    }
  } finally {
    rmSync(root, { recursive: true });
  }
}

function generateTranscripts(root: string) {
  const { project, location } = locateProject(root);
  const source = 'const 合計 = items.map((item) => item.price);\n'.repeat(150);
  let byteCount = 0;
  let readCount = 0;
  for (const [groupIndex, { sessionCount, megabytes }] of SESSION_GROUPS.entries()) {
    for (let session = 0; session < sessionCount; session++) {
      const file = join(root, getTranscriptPath(project, `${groupIndex}-${session}`));
      mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, createPromptLine('Go on.', project));
      while (statSync(file).size < megabytes * MB) {
        const buildTurn = () =>
          createReadLine(`${project}/a.ts`) +
          createToolResultLine(source) +
          createReplyLine('Next.') +
          createToolCallLine('Write', { file_path: `${project}/a.md`, content: source });
        appendFileSync(
          file,
          createReadLine(join(location.path, `${readCount++ % 400}.md`)) +
            Array.from({ length: 4 }, buildTurn).join(''),
        );
      }
      if (groupIndex === 0) appendFileSync(file, createToolResultLine('A'.repeat(64 * MB)));
      byteCount += statSync(file).size;
    }
  }
  return { byteCount, readCount };
}

async function measureReadUsage(root: string) {
  const { host, location } = locateProject(root);
  const eventLoopDelay = monitorEventLoopDelay({ resolution: 1 });
  let peakRss = 0;
  const updatePeakRss = () => (peakRss = Math.max(peakRss, process.memoryUsage.rss()));
  const sampler = setInterval(updatePeakRss, 1);
  eventLoopDelay.enable();
  const startTime = performance.now();
  const { reads } = await readUsage(host, location);
  const durationMs = Math.round(performance.now() - startTime);
  // The last delay is recorded only on the next iteration of the event loop.
  await new Promise((resolve) => setTimeout(resolve, 5));
  clearInterval(sampler);
  const readCount = [...reads.values()].reduce((total, { count }) => total + count, 0);
  const maxEventLoopDelayMs = Math.round(eventLoopDelay.max / 1e6);
  console.log(JSON.stringify({ readCount, durationMs, peakMB: Math.round(updatePeakRss() / MB), maxEventLoopDelayMs }));
}
