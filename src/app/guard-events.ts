// What the guard does when a session starts and after Claude writes a file. These run in every session, so they load
// the planners only on demand.
import { join } from 'node:path';
import type { ObservedWrite } from '../core/guard/advice';
import { hidesItemsAsFrontmatter } from '../core/model/outline/items';
import { locateMemory } from '../storage/claude/locate';
import { recognizeMemory, listSubagentLocations, listSubdirectories } from '../storage/claude/recognize';
import { getConfigDirectory } from '../storage/claude/setup';
import { History } from '../storage/history/history';
import { readLosses } from '../storage/history/track-changes';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { getRelativePath, resolveRealPath } from '../storage/paths';
import { readIndexOnly, readMemory } from '../storage/read-memory';
import { recordChanges } from '../storage/writer/commit-change';
import type { ChangeResult } from './apply-change';
import type { MemoryTarget } from './target';
import { isTrustedTarget } from './write-policy';

/** The outcome of Make It Fit at the start of a session. */
export type FitOutcome = { location: MemoryLocation; result: ChangeResult } | { error: unknown };

/** Records the project's and the subagents' memory. If the project's index does not load whole, makes it fit. */
export async function prepareSession(host: HostEnvironment, cwd: string): Promise<FitOutcome | undefined> {
  const target = { host, location: locateMemory(host, cwd, true), isExplicit: false };
  let outcome: FitOutcome | undefined;
  // An untrusted directory is not recorded either, because recording copies its files.
  if (target.location.enabled && isTrustedTarget(target)) {
    const memory = readIndexOnly(host, target.location);
    if (memory.budget.cutoff || hidesItemsAsFrontmatter(memory)) outcome = await fitIndex(target);
    else await recordChanges(host, target.location.path);
  }
  const projectAgentPaths = listSubagentLocations(host, cwd, resolveRealPath(cwd))
    .filter((location) => isTrustedTarget({ host, location, isExplicit: false }))
    .map(({ path }) => path);
  for (const path of [...projectAgentPaths, ...listSubdirectories(join(getConfigDirectory(host), 'agent-memory'))])
    await recordChanges(host, path);
  return outcome;
}

/** Records Claude's write to `file`. Returns undefined unless `file` is in a trusted memory directory. */
export async function recordWrite(
  host: HostEnvironment,
  cwd: string,
  { file, isWholeFile }: { file: string; isWholeFile: boolean },
): Promise<ObservedWrite | undefined> {
  const projectLocation = locateMemory(host, cwd, true);
  const pathInProject = getRelativePath(resolveRealPath(projectLocation.path), resolveRealPath(file));
  const location = pathInProject ? projectLocation : recognizeMemory(host, file);
  if (!location || !isTrustedTarget({ host, location, isExplicit: false })) return undefined;
  const path = pathInProject ?? getRelativePath(location.path, file) ?? '';
  const history = new History(host, location.path);
  const [previousId = ''] = history.listIds();
  const memory = readMemory(host, location);
  await recordChanges(host, location.path, { cachedNotes: memory.notes });

  const newRecords = history.listIds().flatMap((id) => (id > previousId && history.get(id)) || []);
  const record = newRecords.find(({ steps }) => steps.some((step) => step.path === path));
  if (!record) return { memory, path, losses: [] };
  const before = history.readFileChanges(record).find((change) => change.path === path)?.before;
  // A targeted edit removes lines deliberately.
  const losses = isWholeFile ? readLosses(history, memory).filter(({ entry }) => entry === record.id) : [];
  return { memory, path, before, losses: losses.filter((loss) => loss.before.path === path) };
}

async function fitIndex(target: MemoryTarget): Promise<FitOutcome> {
  const { applyChange } = await import('./apply-change');
  const { createFitPlanner } = await import('./fix');
  try {
    return { location: target.location, result: await applyChange(target, createFitPlanner(target)) };
  } catch (error) {
    return { error };
  }
}
