// Sends a memory directory, or one section of its index, to the user's own Claude Code, and plans what it proposes.
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { assertWritable } from '../core/change/edit-builder';
import { UserError } from '../core/errors';
import type { Anchor } from '../core/operations';
import { createNoDetailError, describeDetail, selectDetail } from '../core/operations/extract';
import { executePlan } from '../core/planners/plan/execute-plan';
import type { TidyInput } from '../core/planners/tidy/requests';
import { requestPlan, requestWording, type TidyResponse } from '../core/planners/tidy/tidy';
import { readOrigin } from '../storage/claude/transcripts/origin';
import { listWrites, scanTranscripts, type ScanOptions } from '../storage/claude/transcripts/scan';
import { readInstructionDocuments } from '../storage/instructions/read-startup';
import { readMemory } from '../storage/read-memory';
import { saveClaudeFindings } from '../storage/review/state';
import { getStateDirectory, writeStateFile } from '../storage/state-directory';
import { createClaudeClient, type ClaudeCommand } from '../storage/tidy/run-claude';
import { createOperationPlanner, type Planner } from './apply-change';
import type { MemoryTarget } from './target';
import { assertWriteAllowed } from './write-policy';

export { describeRequests } from '../core/planners/tidy/requests';
export { findClaude } from '../storage/tidy/run-claude';

const MAX_CONVERSATIONS = 30;

export interface ClaudeOptions {
  command: ClaudeCommand;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

export interface TidyResult extends TidyResponse {
  planner: Planner;
  /** The saved copy of `plan`, for `memory-explorer apply`. */
  planPath: string;
}

/** Reads the input without conversations. Throws, before anything is sent, if a plan could not be applied. */
export function readTidyInput(target: MemoryTarget): TidyInput {
  assertWriteAllowed(target);
  const { host, location, cachedNotes } = target;
  const memory = readMemory(host, location, cachedNotes);
  if (!memory.hasIndex) throw new UserError('not-found', t('No MEMORY.md yet.'));
  assertWritable(memory.index);
  return { memory, instructions: readInstructionDocuments(host, location), conversations: new Map() };
}

/** Adds the transcript messages that preceded the writes of the newest topics. */
export async function addConversations(target: MemoryTarget, input: TidyInput, scan?: ScanOptions): Promise<TidyInput> {
  const writes = listWrites(await scanTranscripts(target, scan));
  const writtenPaths = new Set(writes.map(({ path }) => path));
  const topics = input.memory.topics.filter(({ path }) => writtenPaths.has(path));
  const conversations = new Map<string, string>();
  for (const { path } of topics.sort((a, b) => b.modified - a.modified).slice(0, MAX_CONVERSATIONS)) {
    const excerpts = await readOrigin(target.host, target.location, { path, text: '' }, scan);
    const messages = excerpts.flatMap((excerpt) => excerpt.turns).map(({ role, text }) => `${role}: ${text}`);
    if (messages.length > 0) conversations.set(path, messages.join('\n'));
  }
  return { ...input, conversations };
}

/** Sends `input`, and stores the findings for the review. Modifies no memory file. */
export async function requestTidy(target: MemoryTarget, input: TidyInput, options: ClaudeOptions): Promise<TidyResult> {
  const { host, location } = target;
  const response = await requestPlan(input, createClaudeClient(options.command, options.signal), options.onProgress);
  saveClaudeFindings(host, location.path, response.findings);
  // Another request would cost again, and return a different plan.
  const planPath = join(getStateDirectory(host, location.path), 'plan.json');
  writeStateFile(planPath, response.plan);
  // A step that fails after another is skipped, or after a topic has changed, is reported and omitted.
  const planner: Planner = (memory, exclusions) => {
    const { failures, change, ...proposal } = executePlan(memory, response.plan, exclusions);
    const failureMessages = failures.map((failure) => t('A step was left out: {0}', failure));
    const messages = [...proposal.messages, ...response.messages, ...failureMessages];
    return { ...proposal, change: { ...change, title: t('Tidied the memory with Claude') }, messages };
  };
  return { ...response, planner, planPath };
}

/** Returns the text that `requestExtract` sends for `selection`. */
export function describeSection({ memory, lines }: Anchor): { title: string; body: string } {
  const detail = selectDetail(memory, lines);
  if (!detail) throw createNoDetailError();
  return describeDetail(memory, detail);
}

/** Returns a planner that moves `selection` to a topic, with an entry that Claude has worded. */
export async function requestExtract(selection: Anchor, { command, signal }: ClaudeOptions): Promise<Planner> {
  const wording = await requestWording(describeSection(selection).body, createClaudeClient(command, signal));
  return createOperationPlanner([{ op: 'extract', selection, wording }]);
}
