import type { EditResult } from '../core/change/edit-result';
import { createProposal } from '../core/change/proposal';
import type { Memory } from '../core/model/memory';
import { executeOperations } from '../core/operations';
import { getFixOperations, type Fix } from '../core/rules/finding';
import type { Planner } from './apply-change';

/** `answer` is the user's reply to `fix.question`. */
export function createFixPlanner(fix: Fix, answer?: string): Planner {
  return (memory) => createProposal(memory, executeFix(memory, fix, answer));
}

/** Returns the unverified result of `fix`. */
export function executeFix(memory: Memory, fix: Fix, answer?: string): EditResult {
  return executeOperations(memory, getFixOperations(fix, answer));
}
