import type { Memory } from '../core/model/memory';
import type { RuleFinding } from '../core/rules/finding';
import { checkMemory } from '../core/rules/memory/check';
import { mayHaveLosses } from '../storage/history/snapshot';
import { readMemory } from '../storage/read-memory';
import type { MemoryTarget } from './target';

export interface CheckResult {
  memory: Memory;
  findings: RuleFinding[];
  /** Set if the history is unreadable. `findings` then lacks the `lost-memory` rule. */
  historyError?: unknown;
}

/** Runs every memory rule on `target`. Writes nothing. */
export async function checkDirectory(target: MemoryTarget): Promise<CheckResult> {
  const { host, location } = target;
  const memory = readMemory(host, location);
  const findings = checkMemory(memory);
  try {
    if (!mayHaveLosses(host, location.path, memory)) return { memory, findings };
    const { checkLosses } = await import('./history');
    return { memory, findings: [...findings, ...checkLosses(target, memory)] };
  } catch (historyError) {
    return { memory, findings, historyError };
  }
}
