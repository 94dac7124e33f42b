import type { HostEnvironment } from '../app/host';
import { getErrorMessage, UserError } from '../core/errors';
import { applyStyle, printJson, printLines, type Text } from './output';

export const EXIT_CODE = { ok: 0, problems: 1, error: 2 } as const;

/** The environment of a command, with its parsed options and positional arguments. */
export interface CommandContext {
  host: HostEnvironment;
  cwd: string;
  format: 'text' | 'json';
  /** `[FOLDER...]`. If it is empty and `all` is unset, the target is the current project's memory directory. */
  directories: string[];
  /** The positional arguments of a command that takes more than `[FOLDER...]`. */
  operands: string[];
  all?: boolean;
  dryRun?: boolean;
  /** The history record id that `--entry` selects. */
  entry?: string;
}

export type Counts = Partial<Record<'changed' | 'errors' | 'warnings' | 'entries' | 'suggestions', number>>;

/** A use case's result, rendered for both formats. */
export interface Report {
  json: object;
  /** Standard output of the text format. */
  lines: readonly Text[];
  /** Standard error of the text format. */
  stderrLines?: readonly Text[];
  exitCode?: number;
  /** This report's terms of the sums in the total line. */
  counts?: Counts;
}

/** Prints `report` and returns its exit code. */
export function printReport({ format }: CommandContext, { json, lines, stderrLines = [], exitCode }: Report): number {
  if (format === 'json') printJson(json);
  else {
    printLines(lines);
    printLines(stderrLines, process.stderr);
  }
  return exitCode ?? EXIT_CODE.ok;
}

/** Prints `error` to standard error, and returns its entry for the JSON `errors` array. */
export function printError(error: unknown, path?: string): { path?: string; code: string; message: string } {
  const message = getErrorMessage(error);
  printLines([applyStyle('red', path && !message.includes(path) ? `${path}: ${message}` : message)], process.stderr);
  return { path, code: error instanceof UserError ? error.code : 'unexpected', message };
}
