import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Commit } from '../../core/review/model';
import type { HostEnvironment } from '../host';
import { findProgram } from '../programs';

/** Runs git and passes each line of its output to `onLine`. Resolves to true if git exited with status 0. */
export type GitRunner = (args: readonly string[], onLine: (line: string) => void) => Promise<boolean>;

type LogListener = (line: string, commit: Commit) => void;

const TIMEOUT_MS = 15_000;
/** A longer diff line is assumed to be generated. */
const MAX_LINE_LENGTH = 1000;
/** Prevents the repository's configuration from running programs or changing the output format. */
const CONFIG_OPTIONS = [
  'core.fsmonitor=false',
  'core.quotePath=false',
  'log.showSignature=false',
  'color.ui=false',
  'grep.lineNumber=false',
  'protocol.allow=never',
].flatMap((setting) => ['-c', setting]);

export function createGitRunner(host: HostEnvironment, cwd: string): GitRunner | undefined {
  const program = findProgram(host, 'git');
  if (!program) return undefined;
  // A partial clone would otherwise fetch missing objects.
  const env = { ...host.env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_OPTIONAL_LOCKS: '0' };
  const options = { cwd, env, timeout: TIMEOUT_MS, windowsHide: true };
  return (args, onLine) =>
    new Promise((resolve) => {
      const child = spawn(program, [...CONFIG_OPTIONS, ...args], { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
      createInterface({ input: child.stdout }).on('line', onLine);
      child.on('error', () => resolve(false)).on('close', (status) => resolve(status === 0));
    });
}

/** Streams `git log`, newest commit first. Lines received before a timeout remain valid. */
export function readGitLog(runGit: GitRunner, args: string[], onLine: LogListener, format = ''): Promise<boolean> {
  let commit: Commit = { hash: '', time: 0 };
  const options = ['-M', '--relative', '--no-ext-diff', '--no-textconv', `--format=%x00%h %ct${format}`];
  return runGit(['log', ...options, ...args], (line) => {
    if (!line.startsWith('\0')) return onLine(line, commit);
    const [hash = '', seconds] = line.slice(1).split(' ');
    commit = { hash, time: Number(seconds) * 1000 };
  });
}

interface DiffLine {
  commit: Commit;
  file: string;
  /** `@` is a hunk header. */
  sign: '+' | '-' | '@';
  text: string;
}

/** Streams the lines that each commit added or removed, newest commit first, and resolves after the last line. */
export type DiffReader = (onLine: (line: DiffLine) => void) => Promise<unknown>;

/** Reading diffs is the slowest query, so all callers of the reader in the same tick share one git process. */
export function createDiffReader(runGit: GitRunner, since: number, pathspec: readonly string[]): DiffReader {
  const options = ['-p', '-U0', '--src-prefix=a/', '--dst-prefix=b/', `--since=${new Date(since).toISOString()}`];
  const listeners: ((line: DiffLine) => void)[] = [];
  let completion: Promise<unknown> | undefined;
  let file = '';
  let isInHunk = false;
  const parseLine = (line: string, commit: Commit): void => {
    const sign = line[0];
    if (line.startsWith('diff ')) {
      file = line.slice(line.lastIndexOf(' b/') + 3);
      isInHunk = false;
    }
    isInHunk ||= sign === '@';
    if (isInHunk && (sign === '+' || sign === '-' || sign === '@') && line.length <= MAX_LINE_LENGTH)
      for (const listener of listeners) listener({ commit, file, sign, text: line.slice(1) });
  };
  return (onLine) => {
    listeners.push(onLine);
    return (completion ??= readGitLog(runGit, [...options, ...pathspec], parseLine));
  };
}
