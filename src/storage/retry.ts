// On Windows, a file that another process has open cannot be replaced, and sometimes cannot be read. Virus scanners and
// indexers briefly open every file that changes.
import { getErrorCode } from './errors';

const TIMEOUT_MS = 2000;
const WRITE_ERRORS = ['EBUSY', 'EPERM', 'EACCES'];
/** On a read, the other codes indicate a permission error, which a retry cannot fix. */
export const READ_ERRORS = ['EBUSY'];

/**
 * Retries `action` for up to `TIMEOUT_MS` while it fails with one of `codes`. Blocks the thread, so that no other task
 * runs between checking a file and replacing it.
 */
export function retryWhileBusy<Result>(action: () => Result, codes: readonly string[] = WRITE_ERRORS): Result {
  for (const start = Date.now(); ;) {
    try {
      return action();
    } catch (error) {
      const elapsedMs = Date.now() - start;
      if (!isBusyError(error, codes) || elapsedMs > TIMEOUT_MS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + (Math.random() * elapsedMs) / 10);
    }
  }
}

export function isBusyError(error: unknown, codes: readonly string[] = WRITE_ERRORS): boolean {
  return process.platform === 'win32' && codes.includes(getErrorCode(error) ?? '');
}
