import { t } from '@vscode/l10n';
import { prepareSession, recordWrite, type FitOutcome } from '../app/guard-events';
import { getHostEnvironment } from '../app/host';
import { formatBudgetLine } from '../cli/budget';
import { loadTranslations } from '../cli/locale';
import { getErrorMessage } from '../core/errors';
import { buildWriteAdvice } from '../core/guard/advice';
import { buildCliCommand } from '../core/guard/command';
import { maskSecrets } from '../core/secrets/detect';

/** The JSON that Claude Code sends on standard input. */
export interface HookInput {
  hook_event_name: string;
  cwd: string;
  tool_name?: string;
  tool_input?: { file_path?: string };
}

/** Returns the hook's JSON output, or undefined. */
export async function runHook(input: HookInput): Promise<object | undefined> {
  if (process.argv.includes('--no-recording')) process.env.MEMORY_EXPLORER_RECORD = 'off';
  const host = getHostEnvironment();
  const cwd = host.env.CLAUDE_PROJECT_DIR ?? input.cwd;
  const hookEventName = input.hook_event_name;
  if (hookEventName === 'SessionStart') {
    loadTranslations(__dirname);
    const outcome = await prepareSession(host, cwd);
    return outcome && { systemMessage: formatMessage(describeFit(outcome)) };
  }
  const file = input.tool_input?.file_path ?? '';
  const write = await recordWrite(host, cwd, { file, isWholeFile: input.tool_name === 'Write' });
  const advice = write ? buildWriteAdvice(write, buildCliCommand('node', __dirname)) : [];
  if (advice.length === 0) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: formatMessage(advice) } };
}

/** Omits the individual steps, which the history has. */
function describeFit(outcome: FitOutcome): string[] {
  if ('error' in outcome) return [getErrorMessage(outcome.error)];
  const { location, result } = outcome;
  const { messages, before, after } = result.proposal;
  const [budgetBefore = '', budgetAfter = ''] = [before, after].map((memory) => formatBudgetLine(memory, location));
  return result.record
    ? [...messages, t('Before: {0}', budgetBefore), t('After: {0}', budgetAfter)]
    : [t('Nothing to change.'), ...messages, budgetBefore];
}

function formatMessage(lines: readonly string[]): string {
  return maskSecrets(['Memory guard:', ...lines].join('\n'));
}
