import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { UserError } from '../../core/errors';
import { getErrorCode } from '../errors';
import { removeFile, tryStat } from '../files';
import { createStateDirectory, createStateWriteError } from '../state-directory';

const TIMEOUT_MS = 60_000;
/** An older ticket is stale even if its pid is running, because pids are reused. */
const MAX_TICKET_AGE_MS = 15 * 60_000;

/**
 * Runs `action` under the lock of `stateDirectory`. Each writer creates a ticket file, and proceeds only if no other
 * live process has one. Unlike a lock file with a timeout, this recovers from a crash immediately and without a race.
 */
export async function withLock<Result>(stateDirectory: string, action: () => Promise<Result>): Promise<Result> {
  const lockDirectory = join(stateDirectory, 'lock');
  const ownTicket = `${process.pid}-${randomUUID()}`;
  const ticketPath = join(lockDirectory, ownTicket);
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(10 + Math.random() * 60)) {
    try {
      createTicket(stateDirectory, ticketPath);
      if (readdirSync(lockDirectory).every((ticket) => ticket === ownTicket || removeIfStale(lockDirectory, ticket)))
        return await action();
    } finally {
      if (tryStat(ticketPath)) removeFile(ticketPath);
    }
  }
  throw new UserError('lock-timeout', t('Timed out after {0} ms acquiring lock {1}.', TIMEOUT_MS, lockDirectory));
}

function createTicket(stateDirectory: string, ticketPath: string): void {
  try {
    createStateDirectory(stateDirectory);
    mkdirSync(dirname(ticketPath), { recursive: true, mode: 0o700 });
    writeFileSync(ticketPath, '', { mode: 0o600 });
  } catch (error) {
    throw createStateWriteError(stateDirectory, error);
  }
}

/** Returns true if it removed `ticket`. */
function removeIfStale(lockDirectory: string, ticket: string): boolean {
  const file = join(lockDirectory, ticket);
  const ageMs = Date.now() - (tryStat(file)?.mtimeMs ?? Date.now());
  if (ageMs < MAX_TICKET_AGE_MS && isProcessRunning(Number.parseInt(ticket))) return false;
  removeFile(file);
  return true;
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}
