import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { afterEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { readFileTree } from '../../scripts/files';
import { writeFiles } from '../../scripts/vscode/scratch';
import { createIndexedTopics } from '../support/memory';
import { activateExtension, runCommand } from './helpers';
import { INDEX, useDirectoryFixture } from './memory-fixture';

const PROJECT_PATH = vscode.workspace.workspaceFolders![0].uri.fsPath;
const SETTINGS_PATH = join(PROJECT_PATH, '.claude/settings.json');
const EXTERNAL_PATH = join(homedir(), 'selected-by-repository');
const FILES = createIndexedTopics(3);

describe('the write policy', () => {
  const { populateDirectory, readMemoryFile, getUri } = useDirectoryFixture();
  const mockDialog = (answer?: string) => mock.method(vscode.window, 'showWarningMessage', async () => answer);
  const mockErrorMessage = () => mock.method(vscode.window, 'showErrorMessage', async () => undefined);
  const selectExternalDirectory = () => {
    writeFiles(PROJECT_PATH, { '.claude/settings.json': JSON.stringify({ autoMemoryDirectory: EXTERNAL_PATH }) });
    return populateDirectory(FILES);
  };

  afterEach(async () => {
    mock.restoreAll();
    rmSync(SETTINGS_PATH, { force: true });
    (await activateExtension()).store.resolveLocations();
  });

  it('writes nothing to a directory that checked-in settings selected if the user refuses', async () => {
    await selectExternalDirectory();
    const dialog = mockDialog(undefined);
    const errorMessage = mockErrorMessage();
    await runCommand('archive', getUri('t1.md'));
    const { modal, detail } = dialog.mock.calls[0].arguments[1] as vscode.MessageOptions;
    assert.equal(modal, true);
    assert.ok(detail?.includes(SETTINGS_PATH), detail);
    assert.ok(detail?.includes(EXTERNAL_PATH), detail);
    assert.deepEqual(readFileTree(EXTERNAL_PATH), FILES);
    assert.equal(errorMessage.mock.callCount(), 0);
  });

  it('asks only once if the user consents', async () => {
    await selectExternalDirectory();
    const dialog = mockDialog('Allow');
    await runCommand('archive', getUri('t1.md'));
    await runCommand('archive', getUri('t2.md'));
    assert.equal(dialog.mock.callCount(), 1);
    assert.deepEqual(readMemoryFile(INDEX).match(/t\d\.md/g), ['t3.md']);
  });

  it('does not ask about a directory that the user opened', async () => {
    await selectExternalDirectory();
    const dialog = mockDialog(undefined);
    await runCommand('openFolder', vscode.Uri.file(EXTERNAL_PATH));
    await runCommand('archive', getUri('t1.md'));
    assert.equal(dialog.mock.callCount(), 0);
    assert.doesNotMatch(readMemoryFile(INDEX), /t1\.md/);
  });

  it('rejects a change to a directory that contains a project marker', async () => {
    const files = { ...FILES, 'package.json': '{}' };
    const { directory } = await populateDirectory(files);
    const errorMessage = mockErrorMessage();
    await runCommand('archive', getUri('t1.md'));
    assert.match(String(errorMessage.mock.calls[0].arguments[0]), /contains package\.json/);
    assert.deepEqual(readFileTree(directory.path), files);
  });
});
