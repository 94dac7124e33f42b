// Requests a plan, findings or the wording of an entry from Claude, and validates the responses.
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { UserError } from '../../errors';
import type { Note } from '../../model/note';
import { CLAUDE_FINDING, findQuotes, type ClaudeFinding } from '../../review/claude-findings';
import { maskSecrets } from '../../secrets/detect';
import { computeStateToken } from '../plan/blocks';
import { simulatePlan } from '../plan/execute-plan';
import { PLAN_STEP_SCHEMA, PLAN_VERSION, type Plan } from '../plan/schema';
import { TIDY_PROMPT, TIDY_SCHEMA, WORDING_PROMPT, WORDING_SCHEMA } from './prompt';
import { buildFollowUpRequest, buildRequests, type TidyInput } from './requests';

/** Sends one request, and returns the structured output without validating it. */
export type ClaudeClient = (request: { system: string; text: string; schema: v.GenericSchema }) => Promise<unknown>;

export interface TidyResponse {
  plan: Plan;
  findings: ClaudeFinding[];
  /** Describe the steps and findings that were rejected. */
  messages: string[];
}

const MAX_FOLLOW_UPS = 2;
/** Elements are validated individually, so that an invalid one does not discard the others. */
const RESPONSE_SCHEMA = v.object({ steps: v.array(v.unknown()), findings: v.optional(v.array(v.unknown()), []) });

/** Requests a plan from Claude. The response is untrusted: only executable steps and verified findings are returned. */
export async function requestPlan(
  input: TidyInput,
  client: ClaudeClient,
  onProgress?: (message: string) => void,
): Promise<TidyResponse> {
  const { memory } = input;
  const { texts } = buildRequests(input);
  const plan: Plan = { version: PLAN_VERSION, state: computeStateToken(memory), steps: [] };
  const responses: v.InferOutput<typeof RESPONSE_SCHEMA>[] = [];
  const sendRequest = async (text: string): Promise<void> => {
    const requestNumber = responses.length + 1;
    onProgress?.(t('Asking Claude ({0} of {1})…', requestNumber, Math.max(requestNumber, texts.length)));
    const response = parseResponse(RESPONSE_SCHEMA, await client({ system: TIDY_PROMPT, text, schema: TIDY_SCHEMA }));
    responses.push(response);
    plan.steps.push(...response.steps.filter((step) => v.is(PLAN_STEP_SCHEMA, step)));
  };
  for (const text of texts) await sendRequest(text);
  let result = simulatePlan(memory, plan);
  for (let attempt = 0; attempt < MAX_FOLLOW_UPS && result.after.budget.cutoff; attempt++) {
    const stepCount = plan.steps.length;
    await sendRequest(buildFollowUpRequest(memory, plan.steps, result.after));
    if (plan.steps.length === stepCount) break;
    result = simulatePlan(memory, plan);
  }

  const rawFindings = responses.flatMap((response) => response.findings);
  const findings = rawFindings.flatMap((finding) => verifyFinding(input, finding) ?? []);
  const invalidStepCount = responses.flatMap(({ steps }) => steps).length - plan.steps.length;
  const invalidFindingCount = rawFindings.length - findings.length;
  const messages = result.failures.map((failure) => t('A step was left out: {0}', failure));
  if (invalidStepCount > 0) messages.push(t('Steps left out for not being valid: {0}.', invalidStepCount));
  if (invalidFindingCount > 0)
    messages.push(t('Findings left out for lack of a verbatim quote: {0}.', invalidFindingCount));
  const executedIds = new Set(result.steps.map(({ id }) => id));
  const steps = plan.steps.filter((_, index) => executedIds.has(String(index + 1)));
  return { plan: { ...plan, steps }, findings, messages };
}

/** Requests the title and hook of the entry that replaces `section`. */
export async function requestWording(section: string, client: ClaudeClient): Promise<{ title: string; hook: string }> {
  const request = { system: WORDING_PROMPT, text: maskSecrets(section), schema: WORDING_SCHEMA };
  return parseResponse(WORDING_SCHEMA, await client(request));
}

/** Returns the finding with absolute paths for instruction files, or undefined if the input does not support it. */
function verifyFinding({ memory, instructions, conversations }: TidyInput, value: unknown): ClaudeFinding | undefined {
  if (!v.is(CLAUDE_FINDING, value)) return undefined;
  const quotes = value.quotes.map(({ file, text }) => {
    return { text, file: instructions.find(({ note }) => note.path === file)?.file ?? file };
  });
  if (value.kind === 'unsupported' && !conversations.has(quotes[0]?.file ?? '')) return undefined;
  const findNote = (path: string): Note | undefined =>
    memory.notes.get(path) ?? instructions.find(({ file }) => file === path)?.note;
  const finding = { ...value, quotes };
  return findQuotes(finding, findNote) && finding;
}

function parseResponse<Output>(schema: v.GenericSchema<unknown, Output>, response: unknown): Output {
  const result = v.safeParse(schema, response);
  if (result.success) return result.output;
  const message = t('Claude’s response is not in the format that was requested. Nothing was changed; try again.');
  throw new UserError('claude-failed', message);
}
