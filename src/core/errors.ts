/** The machine-readable cause of a `UserError`. docs/cli.md lists these codes, which `--format json` prints. */
export type ErrorCode =
  | 'invalid-argument'
  | 'invalid-plan'
  | 'invalid-settings'
  | 'not-found'
  | 'already-exists'
  | 'not-applicable'
  | 'not-memory-directory'
  | 'untrusted-directory'
  | 'unreadable'
  | 'not-writable'
  | 'pinned'
  | 'confirmation-required'
  | 'contains-secret'
  | 'concurrent-modification'
  | 'verification-failed'
  | 'undo-conflict'
  | 'lock-timeout'
  | 'write-failed'
  | 'corrupt-state'
  | 'missing-program'
  | 'claude-failed';

/** An expected failure. `message` is localized and ready for display. */
export class UserError extends Error {
  /** @param file Absolute path of a file that the user must correct first. */
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly file?: string,
  ) {
    super(message);
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
