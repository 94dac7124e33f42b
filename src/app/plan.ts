import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { t } from '@vscode/l10n';
import { getErrorMessage, UserError } from '../core/errors';
import { formatBlockListing } from '../core/planners/plan/blocks';
import { executePlan } from '../core/planners/plan/execute-plan';
import { parsePlan, type Plan } from '../core/planners/plan/schema';
import { isNotFoundError } from '../storage/errors';
import { readMemory } from '../storage/read-memory';
import type { Planner } from './apply-change';
import type { MemoryTarget } from './target';

/** Reads and validates the plan in the file at `source`, or in that stream. */
export async function readPlan(source: string | NodeJS.ReadableStream): Promise<Plan> {
  const bytes = await (typeof source === 'string' ? readFile(source) : buffer(source)).catch((error: unknown) => {
    throw new UserError(
      isNotFoundError(error) ? 'not-found' : 'unreadable',
      t('Cannot read the plan: {0}', getErrorMessage(error)),
    );
  });
  // UTF-16 without a BOM passes as UTF-8 when the text is ASCII, but JSON cannot contain its NUL bytes.
  if (isUtf8(bytes) && !bytes.includes(0)) return parsePlan(bytes.toString());
  throw new UserError('invalid-plan', t('The plan is not UTF-8. Save it as UTF-8 and try again. Nothing was changed.'));
}

/** Executes every step of `plan`, or throws and executes none. */
export function createPlanPlanner(plan: Plan): Planner {
  return (memory, exclusions) => {
    const result = executePlan(memory, plan, exclusions);
    if (result.failures.length === 0) return result;
    const heading = t('The plan cannot be executed. Nothing was changed.');
    throw new UserError('invalid-plan', [heading, ...result.failures].join('\n'));
  };
}

export function listBlocks({ host, location }: MemoryTarget): string {
  return formatBlockListing(readMemory(host, location));
}
