// Measures each command as a complete process, and compares `check` with VS Code's Markdown link validation.
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { computeProjectKey } from '../../src/core/claude/keys';
import { readFileTree } from '../files';
import { CACHE_DIRECTORY, REPOSITORY_ROOT } from '../programs';
import { createScratch, removeScratch, writeFiles, type Files } from '../vscode/scratch';
import { FIXTURES, generateTopics } from './fixtures';
import { createProcessTimer, waitForStableMtimes } from './process-timer';
import { roundMetric } from './statistics';

const CLI_PATH = join(REPOSITORY_ROOT, 'dist/cli.js');
const BASELINE_PATH = join(CACHE_DIRECTORY, 'bench/markdown-service.js');
const MAX_RSS_PRELOAD = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const scratch = createScratch();
const { runNode, measureInterleaved } = createProcessTimer(scratch);

function measureFixture(files: Files) {
  rmSync(scratch.memory, { recursive: true, force: true });
  writeFiles(scratch.memory, { ...files, 'z.md': '[Gone](gone.md)' });
  const validators = [
    [CLI_PATH, 'check'],
    [BASELINE_PATH, scratch.memory],
  ];
  // `log` records a first snapshot, so that `check` has a history to compare with, as in daily use.
  rmSync(scratch.env.XDG_STATE_HOME!, { recursive: true, force: true });
  waitForStableMtimes();
  runNode([CLI_PATH, 'log']);
  for (const command of validators)
    if (!runNode(command).stdout.includes('gone.md'))
      throw new Error(`${command[0]} did not report the broken link to gone.md.`);
  const [check, baseline] = measureInterleaved(...validators);
  const peakMegabytes = Number(runNode(['--import', MAX_RSS_PRELOAD, CLI_PATH, 'check']).stderr) / 1024;
  const [plan, review] = measureInterleaved([CLI_PATH, 'fix', '--early', '--dry-run'], [CLI_PATH, 'review']);
  const fixRun = runNode([CLI_PATH, 'fix', '--early']);
  const fix = fixRun.durationMs;
  const undo = fixRun.stdout.includes('Nothing to change') ? NaN : runNode([CLI_PATH, 'undo']).durationMs;
  const metrics = { check, baseline, speedup: baseline / check, 'check, MB': peakMegabytes, plan, review, fix, undo };
  return Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, roundMetric(value)]));
}

function measureManyProjects() {
  rmSync(scratch.memory, { recursive: true, force: true });
  for (let projectIndex = 0; projectIndex < 100; projectIndex++) {
    const cwd = join(scratch.home, `p${projectIndex}`);
    writeFiles(cwd, { '.git/HEAD': '' });
    const directory = join(scratch.config, 'projects', computeProjectKey(cwd));
    writeFiles(directory, { 'session.jsonl': JSON.stringify({ cwd }) });
    writeFiles(join(directory, 'memory'), generateTopics(50));
  }
  writeFiles(scratch.project, { 'CLAUDE.md': '# Rules\n\n@docs/a.md\n', 'docs/a.md': 'Text\n' });
  const commands = ['where', 'context', 'check --all', 'fix --all --dry-run', 'search bace'];
  const durations = measureInterleaved(['-e', ''], ...commands.map((command) => [CLI_PATH, ...command.split(' ')]));
  return Object.fromEntries(['Node alone', ...commands].map((name, index) => [name, roundMetric(durations[index])]));
}

try {
  buildSync({
    entryPoints: [join(__dirname, 'markdown-service.ts')],
    outfile: BASELINE_PATH,
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });
  const args = process.argv.slice(2);
  const fixtures = [
    ...Object.entries(FIXTURES).filter(([name]) => args.length === 0 || args.some((filter) => name.includes(filter))),
    ...args.filter((path) => existsSync(path)).map((path) => [basename(path), () => readFileTree(path)] as const),
  ];
  console.table(Object.fromEntries(fixtures.map(([name, getFiles]) => [name, measureFixture(getFiles())])));
  if (args.length === 0) console.table({ '100 projects of 50': measureManyProjects() });
} finally {
  removeScratch(scratch);
}
