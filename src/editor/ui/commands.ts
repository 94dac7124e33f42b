import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { getErrorMessage, UserError } from '../../core/errors';
import { addDisposable } from '../disposables';
import { escapeUiText } from './safe-text';

/** Registers `memoryExplorer.<name>`. An error that `handler` throws is shown as a notification. */
export function registerCommand<Args extends unknown[]>(name: string, handler: (...args: Args) => unknown): void {
  const callback = (...args: Args): unknown => withErrorReporting(() => handler(...args));
  addDisposable(vscode.commands.registerCommand(`memoryExplorer.${name}`, callback));
}

export function createCommand(name: string, title: string, ...args: unknown[]): vscode.Command {
  return { command: `memoryExplorer.${name}`, title, arguments: args };
}

/** Ends the running command without a message if `answer` is undefined, as it is after a dismissed prompt. */
export function requireAnswer<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function promptForText(options: vscode.InputBoxOptions): Promise<string> {
  return requireAnswer(await vscode.window.showInputBox(options));
}

export async function pickItem<Item extends vscode.QuickPickItem>(
  items: Item[],
  options: vscode.QuickPickOptions,
): Promise<Item> {
  return requireAnswer(await vscode.window.showQuickPick(items, options));
}

export async function withErrorReporting(callback: () => unknown): Promise<unknown> {
  try {
    return await callback();
  } catch (error) {
    return showError(error);
  }
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const file = error instanceof UserError ? error.file : undefined;
  void vscode.window
    .showErrorMessage(escapeUiText(getErrorMessage(error)), ...(file ? [t('Open')] : []))
    .then((label) => (label && file ? vscode.window.showTextDocument(vscode.Uri.file(file)) : undefined));
}

export function runCommand(name: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`memoryExplorer.${name}`, ...args);
}

/** Returns the setter of a `when` clause context key. It sends only changed values, since callers run per keystroke. */
export function createContextKeySetter(name: string): (value: unknown) => void {
  let previous: unknown;
  return (value) => {
    if (value !== previous) void vscode.commands.executeCommand('setContext', `memoryExplorer.${name}`, value);
    previous = value;
  };
}

/** Shows `message` without awaiting it. `actions` maps each button's label to its handler. */
export function showNotification(message: string, actions: Record<string, () => unknown> = {}): void {
  void vscode.window
    .showInformationMessage(escapeUiText(message), ...Object.keys(actions))
    .then((label) => label && actions[label]?.());
}
