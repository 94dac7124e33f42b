import type { Exclusions, Proposal } from '../core/change/proposal';
import type { HistoryRecord } from '../core/history/record';
import { Memory } from '../core/model/memory';
import { proposeOperations, type Operation } from '../core/operations';
import type { History } from '../storage/history/history';
import { createMemoryContext, readMemoryIncrementally } from '../storage/read-memory';
import { runInSlices } from '../storage/time-slicing';
import { commitChange, type RecordedChange } from '../storage/writer/commit-change';
import type { MemoryTarget } from './target';
import { assertWriteAllowed } from './write-policy';

/** Computes a proposal from the directory's current content. Called again if another process writes first. */
export type Planner = (memory: Memory, exclusions: Exclusions) => Proposal | Promise<Proposal>;

export interface ChangeResult {
  proposal: Proposal;
  /** Undefined after a dry run, or if the proposal modifies no file. */
  record?: HistoryRecord;
  isDryRun?: boolean;
}

export function createOperationPlanner(operations: readonly Operation[]): Planner {
  return (memory, exclusions) => proposeOperations(memory, operations, exclusions);
}

/** Returns what `applyChange` would write, under the same policy. */
export async function previewChange(
  target: MemoryTarget,
  planner: Planner,
  exclusions: Exclusions = {},
): Promise<Proposal> {
  assertWriteAllowed(target);
  const { host, location, cachedNotes } = target;
  const { notes } = await runInSlices(readMemoryIncrementally(host, location.path, cachedNotes));
  return planner(new Memory(createMemoryContext(host, location), notes), exclusions);
}

/** Reads, plans, writes and records one change under the directory's lock. With `dryRun`, it only plans. */
export async function applyChange(
  target: MemoryTarget,
  planner: Planner,
  { dryRun = false } = {},
): Promise<ChangeResult> {
  if (dryRun) return { proposal: await previewChange(target, planner), isDryRun: true };
  let proposal!: Proposal;
  const record = await writeChange(target, async (memory) => (proposal = await planner(memory, {})).change);
  return { proposal, record };
}

/** The only route to the writer. Use it directly for a change that is not a proposal: an undo, or a buffer's text. */
export async function writeChange(
  target: MemoryTarget,
  computeChange: (memory: Memory, history: History) => RecordedChange | Promise<RecordedChange>,
): Promise<HistoryRecord | undefined> {
  assertWriteAllowed(target);
  const { host, location, cachedNotes } = target;
  return commitChange(
    host,
    location.path,
    (history, notes) => computeChange(new Memory(createMemoryContext(host, location), notes), history),
    { cachedNotes },
  );
}
