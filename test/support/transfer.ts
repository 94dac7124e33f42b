import { applyChange, type ChangeResult } from '../../src/app/apply-change';
import type { HostEnvironment } from '../../src/app/host';
import type { MemoryTarget } from '../../src/app/target';
import { bringIn, moveMemoryDirectory, resolveMoveDestination, type MoveRequest } from '../../src/app/transfer';
import { describeDirectory } from '../../src/storage/claude/recognize';

/** Runs Bring In on directory paths. */
export function bringInDirectories(
  host: HostEnvironment,
  sourcePaths: string[],
  destinationPath: string,
  options = { dryRun: false },
): Promise<ChangeResult> {
  const toTarget = (path: string): MemoryTarget => ({
    host,
    location: describeDirectory(host, path),
    isExplicit: true,
  });
  const destination = toTarget(destinationPath);
  return bringIn(sourcePaths.map(toTarget), destination, (planner) => applyChange(destination, planner, options));
}

/** Runs Move Memory Folder, and returns the new memory directory. */
export async function moveProjectMemory(request: MoveRequest): Promise<string> {
  const { location } = resolveMoveDestination(request);
  await moveMemoryDirectory(request, (planner) =>
    applyChange({ host: request.host, location, isExplicit: true }, planner),
  );
  return location.path;
}
