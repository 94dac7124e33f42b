import { lazy } from '../core/collections';
import { NEAR_LIMIT } from '../core/limits';
import type { FitOptions } from '../core/planners/make-it-fit/phase';
import { planMakeItFit } from '../core/planners/make-it-fit/plan';
import { readLastReads } from '../storage/claude/transcripts/scan';
import { runInSlices } from '../storage/time-slicing';
import type { Planner } from './apply-change';
import type { MemoryTarget } from './target';

/** Make It Fit. */
export function createFitPlanner({ host, location }: MemoryTarget, options: FitOptions = {}): Planner {
  const getLastReads = lazy(() => readLastReads(host, location));
  return async (memory, exclusions) => {
    const { cutoff, usage } = memory.budget;
    // Transcripts only rank the entries that move to a sub-index.
    const lastRead = cutoff || (options.startsEarly && usage >= NEAR_LIMIT) ? await getLastReads() : undefined;
    return runInSlices(planMakeItFit(memory, { ...options, ...exclusions, lastRead }));
  };
}
