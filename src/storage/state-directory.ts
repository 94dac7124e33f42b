import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { t } from '@vscode/l10n';
import type WriteFileAtomic from 'write-file-atomic';
import { isRecord, parseJson } from '../core/json';
import { getErrorMessage, UserError } from '../core/errors';
import { tryOrUndefined, tryStat, tryReadText } from './files';
import { computeShortHash } from './hash';
import type { HostEnvironment } from './host';
import { canonicalizePath } from './paths';
import { retryWhileBusy } from './retry';

const APP_NAME = 'memory-explorer';

/** Returns the directory that holds the state of `memoryDirectory`. All front ends share it. */
export function getStateDirectory(host: HostEnvironment, memoryDirectory: string): string {
  return join(getStateRoot(host), 'folders', computeShortHash(canonicalizePath(memoryDirectory), 24));
}

export function getStateRoot({ env, home, platform }: HostEnvironment): string {
  if (env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME)) return join(env.XDG_STATE_HOME, APP_NAME);
  if (platform === 'win32') return join(env.LOCALAPPDATA ?? join(home, 'AppData', 'Local'), APP_NAME);
  const defaultRoot = join(home, platform === 'darwin' ? 'Library/Application Support' : '.local/state', APP_NAME);
  // A dev container mounts ~/.claude, and a rebuild discards the rest of the home directory.
  const configDirectory = join(home, '.claude');
  return !existsSync(defaultRoot) && isMountPoint(configDirectory) ? join(configDirectory, APP_NAME) : defaultRoot;
}

/** State holds copies of memories, so `directory` is private to the user and ignored by git. */
export function createStateDirectory(directory: string): string {
  if (mkdirSync(directory, { recursive: true, mode: 0o700 })) writeFileSync(join(directory, '.gitignore'), '*\n');
  return directory;
}

export function writeStateFile(file: string, value: unknown): void {
  writePrivateFile(file, JSON.stringify(value));
}

export function writePrivateFile(file: string, text: string): void {
  // Loaded on first use: it loads worker_threads, which read-only commands do not need.
  const writeFileAtomic = require('write-file-atomic') as typeof WriteFileAtomic;
  retryWhileBusy(() => writeFileAtomic.sync(file, text, { mode: 0o600 }));
}

function isMountPoint(directory: string): boolean {
  const device = tryOrUndefined(() => lstatSync(directory).dev);
  return device !== undefined && device !== tryStat(dirname(directory))?.dev;
}

/** Returns undefined if `file` is missing or is not a JSON object. */
export function readStateFile(file: string): Record<string, unknown> | undefined {
  const value = parseJson(tryReadText(file) ?? '');
  return isRecord(value) ? value : undefined;
}

export function createStateWriteError(directory: string, cause: unknown): UserError {
  return new UserError(
    'write-failed',
    t('State directory {0} cannot be written. Nothing was changed: {1}', directory, getErrorMessage(cause)),
  );
}
