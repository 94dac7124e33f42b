import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { TestContext } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { createScratchHost, isWindows, type Files, type Layout, type ScratchHost } from './scratch-host';

const CLI_PATH = resolve('dist/cli.js');
/** Passed as arguments, because tests set NODE_OPTIONS themselves. */
const PRELOAD_ARGS =
  isWindows && parseInt(process.versions.node) < 26
    ? ['--require', resolve('test/support/override-node-version.cjs')]
    : [];

export interface CliResult {
  stdout: string;
  stderr: string;
  /** The exit code, or null if a signal terminated the process. */
  status: number | null;
}

export interface CliFixture extends ScratchHost {
  /** The memory directory, `<root>/m`. */
  directory: string;
  /** Runs the built CLI in `start`, with an environment that has only the scratch home variables. */
  runCli: (...args: string[]) => Promise<CliResult>;
  runCliWithEnv: (env: Record<string, string>, ...args: string[]) => Promise<CliResult>;
  /** Runs the CLI with `--format json`, and returns its parsed output. */
  runCliJson: (...args: string[]) => Promise<ReturnType<typeof JSON.parse>>;
  /** Reads every file in `directory`. */
  readMemoryFiles: () => Record<string, string>;
}

/** Creates a scratch host whose directory `m` contains `memoryFiles`. */
export function createCliFixture(context: TestContext, memoryFiles: Files, layout: Layout = {}): CliFixture {
  const prefixedFiles = Object.entries(memoryFiles).map(([path, content]) => [`m/${path}`, content]);
  const scratch = createScratchHost(context, {
    ...layout,
    files: { ...Object.fromEntries(prefixedFiles), ...layout.files },
  });
  const directory = scratch.resolvePath('m');

  async function spawnCli(env: Record<string, string>, ...args: string[]): Promise<CliResult> {
    const child = spawn(process.execPath, [...PRELOAD_ARGS, CLI_PATH, ...args], {
      cwd: scratch.start,
      env: { HOME: scratch.home, USERPROFILE: scratch.home, CLAUDE_CONFIG_DIR: join(scratch.home, '.claude'), ...env },
    });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout, stderr, status };
  }

  return {
    ...scratch,
    directory,
    runCli: (...args) => spawnCli({}, ...args),
    runCliWithEnv: spawnCli,
    runCliJson: async (...args) => JSON.parse((await spawnCli({}, ...args, '--format', 'json')).stdout),
    readMemoryFiles: () => readFileTree(directory),
  };
}
