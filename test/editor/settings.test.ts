import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { writeFiles } from '../../scripts/vscode/scratch';
import { readReviewState, updateReviewState } from '../../src/storage/review/state';
import { activateExtension, waitUntilEqual, runWithPreview, runCommand, showDocument } from './helpers';

const project = vscode.workspace.workspaceFolders![0];
const localSettingsPath = join(project.uri.fsPath, '.claude/settings.local.json');
const userSettingsPath = join(homedir(), '.claude/settings.json');
const movedPath = join(homedir(), 'moved');
const readText = (file: string) => readFileSync(file, 'utf8');
const writeLocalSettings = (text: string) => writeFiles(project.uri.fsPath, { '.claude/settings.local.json': text });
const getMemoryDirectory = async () => (await activateExtension()).store.getWorkspaceMemory(project)!;

describe('settings', () => {
  afterEach(async () => {
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    for (const path of [localSettingsPath, userSettingsPath, movedPath]) rmSync(path, { recursive: true, force: true });
    (await activateExtension()).store.resolveLocations();
    rmSync((await getMemoryDirectory()).path, { recursive: true, force: true });
  });

  it('disables auto memory for the project, preserving the other bytes, and Undo reverts it', async () => {
    const { meter } = await activateExtension();
    const before = '\uFEFF{\r\n\t"model": "opus"\r\n}';
    writeLocalSettings(before);
    await runCommand('turnOff', 'project');
    assert.equal(readText(localSettingsPath), '\uFEFF{\r\n\t"model": "opus",\r\n\t"autoMemoryEnabled": false\r\n}');
    await waitUntilEqual(() => meter.item.text.includes('Memory off'), true);
    await runCommand('undo', { directory: await getMemoryDirectory() });
    assert.equal(readText(localSettingsPath), before);
  });

  it('enables auto memory for one project while user settings disable it', async () => {
    await runCommand('turnOff', 'user');
    assert.equal((await getMemoryDirectory()).location.enabled, false);
    await runCommand('turnOn', 'project');
    assert.equal((await getMemoryDirectory()).location.enabled, true);
    assert.deepEqual(JSON.parse(readText(userSettingsPath)), { autoMemoryEnabled: false });
  });

  it('uses the config directory in memoryExplorer.configFolder, and the default once it is cleared', async () => {
    const defaultPath = (await getMemoryDirectory()).path;
    const setDirectory = (value?: string) =>
      vscode.workspace.getConfiguration().update('memoryExplorer.configFolder', value, true);
    await setDirectory('~/moved');
    await waitUntilEqual(
      async () => (await getMemoryDirectory()).path,
      defaultPath.replace(join(homedir(), '.claude'), movedPath),
    );
    await setDirectory(undefined);
    await waitUntilEqual(async () => (await getMemoryDirectory()).path, defaultPath);
  });

  it('does not modify a file that Claude Code ignores', async () => {
    writeLocalSettings('{ "model": "opus", }');
    await runCommand('turnOff', 'project');
    assert.equal(readText(localSettingsPath), '{ "model": "opus", }');
  });

  it('moves the directory with its unsaved edits and review state, and Undo reverts it', async () => {
    const originalPath = (await getMemoryDirectory()).path;
    writeFiles(originalPath, { 'MEMORY.md': '- [A](a.md) — a\n', 'a.md': 'saved\n' });
    const editor = await showDocument(vscode.Uri.file(join(originalPath, 'a.md')));
    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), 'typed\n'));
    const { host } = (await activateExtension()).store;
    await updateReviewState(host, originalPath, () => ({ kept: ['answered'] }));

    await runWithPreview(runCommand('moveFolder', '~/moved'), 'applyPlan', () =>
      assert.equal(existsSync(movedPath), false),
    );
    assert.equal((await getMemoryDirectory()).path, movedPath);
    assert.equal(readText(join(movedPath, 'a.md')), 'saved\ntyped\n');
    assert.equal(existsSync(join(originalPath, 'a.md')), false);
    assert.deepEqual(readReviewState(host, movedPath).kept, ['answered']);

    await runCommand('undo', { directory: await getMemoryDirectory() });
    assert.equal(existsSync(localSettingsPath), false);
    assert.equal(readText(join(originalPath, 'a.md')), 'saved\ntyped\n');
  });
});
