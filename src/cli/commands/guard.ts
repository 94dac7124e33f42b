import { dirname } from 'node:path';
import { getGuardStatus, installGuard, removeGuard } from '../../app/guard';
import { describeGuardInstallation, describeGuardRemoval, describeGuardStatus } from '../../core/guard/plugin';
import { EXIT_CODE, printReport, type CommandContext } from '../report';

export async function runGuardInstall(context: CommandContext): Promise<number> {
  // This code is bundled into dist/cli.
  const path = await installGuard(context.host, dirname(__dirname), process.execPath);
  return printReport(context, { json: { path }, lines: [describeGuardInstallation(path)] });
}

export async function runGuardStatus(context: CommandContext): Promise<number> {
  const status = await getGuardStatus(context.host);
  const exitCode = status.state === 'active' ? EXIT_CODE.ok : EXIT_CODE.problems;
  return printReport(context, { json: status, lines: [describeGuardStatus(status)], exitCode });
}

export function runGuardRemove(context: CommandContext): number {
  const isRemoved = removeGuard(context.host);
  return printReport(context, { json: { removed: isRemoved }, lines: [describeGuardRemoval(isRemoved)] });
}
