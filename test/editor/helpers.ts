import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Explorer } from '../../src/editor/explorer';

const WAIT_TIMEOUT_MS = 20_000;

export const activateExtension = async () =>
  vscode.extensions.getExtension<Explorer>('memory-explorer.memory-explorer')!.activate();

export const runCommand = <T>(name: string, ...args: unknown[]) =>
  vscode.commands.executeCommand<T>(`memoryExplorer.${name}`, ...args);

export async function waitUntilEqual<T>(getActual: () => T | Thenable<T>, expected: T): Promise<void> {
  for (const deadline = Date.now() + WAIT_TIMEOUT_MS; ; await sleep(50)) {
    try {
      return assert.deepEqual(await getActual(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Opens `uri` and waits until it matches the file. VS Code may first show text cached by an earlier test. */
export async function showDocument(uri: vscode.Uri) {
  const editor = await vscode.window.showTextDocument(uri, { preview: false });
  const readSavedText = () => readFileSync(uri.fsPath, 'utf8').replace(/\uFEFF|\r/g, '');
  await waitUntilEqual(
    () => editor.document.isDirty || editor.document.getText().replaceAll('\r', '') === readSavedText(),
    true,
  );
  return editor;
}

/** Waits for the preview of `command`, calls `duringPreview`, then runs the command `answer`. */
export async function runWithPreview(
  command: Thenable<unknown>,
  answer: 'applyPlan' | 'cancelPlan',
  duringPreview = () => {},
) {
  const { preview } = await activateExtension();
  await waitUntilEqual(() => preview.getChildren().length > 0, true);
  duringPreview();
  await runCommand(answer);
  await command;
}
