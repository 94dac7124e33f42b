import type { EditResult, ProposalStep } from '../../change/edit-result';
import type { Exclusions } from '../../change/proposal';
import type { Size } from '../../claude/budget';
import type { Memory } from '../../model/memory';
import { Batch, type Stager } from '../../operations/batch';
import type { Task } from '../../task';
import type { Priorities } from './priorities';

export interface FitOptions extends Exclusions {
  /** Shrinks the index from 80% of a limit, and not only when it is cut off. */
  startsEarly?: boolean;
  listsOrphans?: boolean;
  /** Returns the time at which Claude last read a topic, in milliseconds. */
  lastRead?: (path: string) => number | undefined;
}

/** One attempt to shrink the index. */
export interface FitPass extends FitOptions {
  /** The exclusive upper bound on the size of the index. */
  goal: Size;
  /** Only text up to this priority may leave the index. */
  maxPriority: number;
  priorities: Priorities;
}

/** Selects and executes the operations of one kind that `pass` needs. Returns undefined if there are none. */
export type Phase = (memory: Memory, pass: FitPass) => Task<EditResult | undefined>;

/** Calls `stage` with the `args` of each candidate that the user has not skipped, in one batch. */
export function* executeSteps<Args>(
  memory: Memory,
  { skippedStepIds }: FitPass,
  stage: Stager<Args>,
  candidates: readonly (ProposalStep & { args: Args })[],
): ReturnType<Phase> {
  const batch = new Batch(memory);
  const steps: ProposalStep[] = [];
  for (const { args, ...step } of candidates) {
    if (skippedStepIds?.has(step.id)) continue;
    yield stage(batch, args);
    steps.push(step);
  }
  return finishPhase(batch, steps);
}

export function finishPhase(batch: Batch, steps: ProposalStep[]): EditResult | undefined {
  return steps.length > 0 ? { ...batch.finish(), steps } : undefined;
}

/** Returns how much must still be removed, beyond `savedSize`, to bring the index under `goal`. */
export function computeExcess({ budget }: Memory, goal: Size, savedSize: Size = { lines: 0, characters: 0 }): Size {
  return {
    lines: Math.max(0, budget.lines - savedSize.lines - (goal.lines - 1)),
    characters: Math.max(0, budget.characters - savedSize.characters - (goal.characters - 1)),
  };
}

export function isWithinGoal(memory: Memory, goal: Size, savedSize?: Size): boolean {
  const { lines, characters } = computeExcess(memory, goal, savedSize);
  return lines === 0 && characters === 0;
}
