import { resolveProjectTarget } from '../../app/target';
import { printReport, type CommandContext } from '../report';

export function runWhere(context: CommandContext): number {
  const { path, enabled, reason, notices } = resolveProjectTarget(context.host, context.cwd).location;
  const stderrLines = [reason, ...notices];
  // Standard output is only the path, for `cd "$(memory-explorer where)"`.
  return printReport(context, { json: { path, enabled, reason: stderrLines.join(' ') }, lines: [path], stderrLines });
}
