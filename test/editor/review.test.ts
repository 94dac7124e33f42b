import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { createFakeSecret } from '../support/review';
import { activateExtension, waitUntilEqual, runWithPreview, showDocument } from './helpers';

const { commands, languages, window, workspace } = vscode;
const TOKEN = createFakeSecret('ghp_', 36);

describe('a secret in the Problems panel', () => {
  let directory: string;
  let uri: vscode.Uri;
  const getSecretDiagnostics = () => languages.getDiagnostics(uri).filter(({ code }) => code === 'secret');
  const waitForDiagnosticCount = (count: number) => waitUntilEqual(() => getSecretDiagnostics().length, count);
  const setSeverity = (level?: string) =>
    workspace.getConfiguration('memoryExplorer').update('severity.secret', level, true);

  beforeEach(async () => {
    const { store } = await activateExtension();
    directory = store.directories[0].path;
    uri = vscode.Uri.file(join(directory, 'bot.md'));
    mkdirSync(directory, { recursive: true });
    writeFileSync(uri.fsPath, `Frozen until 2020-01-01.\nUse ${TOKEN} here.\n`);
    await store.directories[0].reload();
    await showDocument(uri);
    await waitForDiagnosticCount(1);
  });

  afterEach(async () => {
    await setSeverity();
    await commands.executeCommand('workbench.action.closeAllEditors');
    rmSync(directory, { recursive: true, force: true });
  });

  it('is the only suggestion reported, and only while its file is open', async () => {
    assert.deepEqual(getSecretDiagnostics()[0].range, new vscode.Range(1, 4, 1, 44));
    assert.ok(
      languages.getDiagnostics(uri).every(({ code, message }) => code !== 'expired' && !message.includes(TOKEN)),
    );
    await commands.executeCommand('workbench.action.closeAllEditors');
    await waitForDiagnosticCount(0);
  });

  it('is disabled by the severity setting', async () => {
    await setSeverity('off');
    await waitForDiagnosticCount(0);
  });

  it('is removed by its quick fix, which preserves unsaved edits', async () => {
    await window.activeTextEditor!.edit((edit) => edit.insert(new vscode.Position(2, 0), `Or ${TOKEN}.\n`));
    await waitForDiagnosticCount(2);
    const actions = await commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      uri,
      getSecretDiagnostics()[0].range,
    );
    const { command } = actions.find(({ title }) => title === 'Remove Secret…')!;
    await runWithPreview(commands.executeCommand(command!.command, ...command!.arguments!), 'applyPlan');
    assert.equal(readFileSync(uri.fsPath, 'utf8'), 'Frozen until 2020-01-01.\nUse REDACTED here.\nOr REDACTED.\n');
    await waitForDiagnosticCount(0);
  });
});
