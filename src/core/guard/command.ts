// How Claude refers to the guard and runs its copy of the command line.
import { toForwardSlashes } from '../model/paths';

export const GUARD_NAME = 'memory-guard';

export function buildCliCommand(nodeProgram: string, distDirectory: string): string {
  return `${nodeProgram === 'node' ? nodeProgram : quotePath(nodeProgram)} ${quotePath(`${distDirectory}/cli.js`)}`;
}

/** Uses forward slashes, which both Git Bash and PowerShell accept. */
export function quotePath(path: string): string {
  return `'${toForwardSlashes(path).replaceAll("'", `'\\''`)}'`;
}
