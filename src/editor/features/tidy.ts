import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import {
  addConversations,
  describeRequests,
  describeSection,
  findClaude,
  readTidyInput,
  requestExtract,
  requestTidy,
  type ClaudeOptions,
} from '../../app/tidy';
import { formatLineCount } from '../../core/format';
import type { TidyInput } from '../../core/planners/tidy/requests';
import { countLineEnds, type Span } from '../../core/text/lines';
import { applyAndNotify, prepareDirectoryForWrite } from '../edit/apply';
import type { Explorer } from '../explorer';
import { registerDirectoryCommand } from '../ui/choose';
import { registerCommand, requireAnswer, runCommand, showNotification } from '../ui/commands';
import { withReadingProgress } from '../ui/reading-progress';
import { escapeUiText } from '../ui/safe-text';
import { readClaudeVariables } from '../workspace/host';
import type { OpenNote, Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';

export function registerTidy(explorer: Explorer): void {
  const { store } = explorer;
  registerDirectoryCommand(store, 'tidy', (directory) => tidyDirectory(explorer, directory));
  registerCommand('extractWithClaude', (index: OpenNote, lines: Span) => extractWithClaude(store, index, lines));
}

async function tidyDirectory({ store, preview }: Explorer, directory: WatchedDirectory): Promise<void> {
  const command = resolveClaudeCommand(store, directory);
  await prepareDirectoryForWrite(directory);
  const input = await confirmInput(directory);
  const result = await withClaudeProgress(command, (options) => requestTidy(directory.target, input, options));
  const { plan, planner, findings, messages } = result;
  if (findings.length > 0)
    showNotification(t('Claude’s findings are in the review: {0}.', findings.length), {
      [t('Open')]: () => runCommand('review', { directory }),
    });
  if (plan.steps.length === 0) showNotification([t('Claude proposes no change to the index.'), ...messages].join(' '));
  else await preview.show({ title: t('Tidy with Claude'), directory, planner, showsBudget: true });
}

/** Returns the input that the user agreed to send. Adding conversations requires a second confirmation. */
async function confirmInput({ target }: WatchedDirectory): Promise<TidyInput> {
  const showDialog = (input: TidyInput, ...extraButtons: string[]): Promise<string> => {
    const detail = [...describeRequests(input), t('You see the plan before anything is changed.')].join('\n');
    return confirmSend(t('Send the memory of {0} to Claude?', target.location.name), detail, ...extraButtons);
  };
  const baseInput = readTidyInput(target);
  const addButton = t('Add Conversations…');
  if ((await showDialog(baseInput, addButton)) !== addButton) return baseInput;
  const input = requireAnswer(await withReadingProgress((options) => addConversations(target, baseInput, options)));
  await showDialog(input);
  return input;
}

async function extractWithClaude(store: Store, { directory, memory }: OpenNote, lines: Span): Promise<void> {
  const command = resolveClaudeCommand(store, directory);
  const { title, body } = describeSection({ memory, lines });
  const detail = t(
    'Your own Claude Code will send these {0} to its model, with the secrets that were found masked, and nothing else of the memory.',
    formatLineCount(countLineEnds(body)),
  );
  await confirmSend(t('Send “{0}” to Claude?', title), detail);
  const planner = await withClaudeProgress(command, (options) => requestExtract({ memory, lines }, options));
  await applyAndNotify(directory, planner);
}

/** Returns the selected button. Throws `CancellationError` if the user dismisses the dialog. */
async function confirmSend(message: string, detail: string, ...extraButtons: string[]): Promise<string> {
  const options = { modal: true, detail: escapeUiText(detail) };
  const buttons = [t('Send'), ...extraButtons];
  return requireAnswer(await vscode.window.showInformationMessage(escapeUiText(message), options, ...buttons));
}

/** Returns the program, environment and working directory that Claude Code's extension would use for `directory`. */
function resolveClaudeCommand(store: Store, directory: WatchedDirectory): ClaudeOptions['command'] {
  const { host } = store;
  const { workspaceFolders, isTrusted } = vscode.workspace;
  const project = workspaceFolders?.find((folder) => isTrusted && store.getWorkspaceMemory(folder) === directory);
  const variables = readClaudeVariables().filter(([name]) => name && !name.startsWith('CLAUDE'));
  const env = { ...host.env, ...Object.fromEntries(variables) };
  const program = findClaude({ ...host, env }, vscode.extensions.getExtension('anthropic.claude-code')?.extensionPath);
  return { program, env, cwd: project?.uri.fsPath ?? host.home };
}

/** Runs `request` with a progress notification. Throws `CancellationError` if the user cancels. */
function withClaudeProgress<Result>(
  command: ClaudeOptions['command'],
  request: (options: ClaudeOptions) => Promise<Result>,
): Thenable<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: t('Tidy with Claude'), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    const onProgress = (message: string): void => progress.report({ message });
    return request({ command, signal: controller.signal, onProgress }).catch((error: unknown) => {
      throw controller.signal.aborted ? new vscode.CancellationError() : error;
    });
  });
}
