import { spawnSync } from 'node:child_process';
import type { Scratch } from '../vscode/scratch';
import { getMedian } from './statistics';

/** Node's arguments, optionally with standard input. */
type Command = string[] | { args: string[]; input: string };

const MIN_ROUNDS = 3;
const MAX_ROUNDS = 31;
const TIME_BUDGET_PER_COMMAND_MS = 4000;

/** Measures complete Node processes that run in `scratch.project`. */
export function createProcessTimer(scratch: Scratch) {
  function runNode(command: Command) {
    const { args, input } = Array.isArray(command) ? { args: command, input: '' } : command;
    const startTime = performance.now();
    // Node loads NODE_EXTRA_CA_CERTS at every start, which adds a constant to both sides of a comparison.
    const env = { ...scratch.env, NODE_EXTRA_CA_CERTS: undefined };
    const options = { cwd: scratch.project, env, input, encoding: 'utf8', maxBuffer: 2 ** 30 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status !== 0 && status !== 1) throw new Error(`node ${args.join(' ')} exited with ${status}: ${stderr}`);
    return { durationMs: performance.now() - startTime, stdout, stderr };
  }

  /** Returns each command's median duration. The runs are interleaved, so that load affects all commands equally. */
  function measureInterleaved(...commands: Command[]): number[] {
    const durations = commands.map((): number[] => []);
    const deadline = Date.now() + TIME_BUDGET_PER_COMMAND_MS * commands.length;
    for (let round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && Date.now() < deadline); round++)
      commands.forEach((command, index) => durations[index].push(runNode(command).durationMs));
    return durations.map(getMedian);
  }

  return { runNode, measureInterleaved };
}

/** Blocks until the mtimes of newly written files are old enough for the history to use them as fingerprints. */
export function waitForStableMtimes(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
}
