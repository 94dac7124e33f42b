import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from 'mocha';
import * as vscode from 'vscode';
import { writeFiles } from '../../scripts/vscode/scratch';
import type { Explorer } from '../../src/editor/explorer';
import type { WatchedDirectory } from '../../src/editor/workspace/watched-directory';
import { History } from '../../src/storage/history/history';
import { getStateDirectory } from '../../src/storage/state-directory';
import { withLock } from '../../src/storage/writer/lock';
import { activateExtension, showDocument } from './helpers';

export const INDEX = 'MEMORY.md';

type FileContents = Record<string, string | Buffer>;

export interface DirectoryFixture {
  getUri: (name: string) => vscode.Uri;
  /** Writes `files` as Claude does, without notifying the extension. */
  writeMemoryFiles: (files: FileContents) => void;
  readMemoryFile: (name?: string) => string;
  openMemoryFile: (name?: string) => Promise<vscode.TextEditor>;
  /** Writes `files` and waits until the extension has read them. Call it before any other member. */
  populateDirectory: (files: FileContents) => Promise<Explorer & { directory: WatchedDirectory }>;
}

/** Returns a fixture for the project's memory directory, and registers a hook that deletes it after each test. */
export function useDirectoryFixture(): DirectoryFixture {
  let path = '';
  afterEach(async () => {
    while (vscode.window.activeTextEditor)
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    if (path) rmSync(path, { recursive: true, force: true });
    const { store } = await activateExtension();
    // Deletes the history, so that the next test's files are not recorded as a change to this test's.
    if (path)
      await withLock(getStateDirectory(store.host, path), async () =>
        rmSync(new History(store.host, path).path, { recursive: true, force: true }),
      );
    await store.directories[0].reload();
  });

  const getUri = (name: string) => vscode.Uri.file(join(path, name));
  return {
    getUri,
    writeMemoryFiles: (files) => writeFiles(path, files),
    readMemoryFile: (name = INDEX) => readFileSync(join(path, name), 'utf8'),
    openMemoryFile: (name = INDEX) => showDocument(getUri(name)),
    populateDirectory: async (files) => {
      const explorer = await activateExtension();
      // An earlier test may have removed a setting that moved the directory, and polling may not have detected it.
      explorer.store.resolveLocations();
      const [directory] = explorer.store.directories;
      path = directory.path;
      writeFiles(path, files);
      await directory.reload();
      return { ...explorer, directory };
    },
  };
}

export const getProblems = (uri: vscode.Uri) =>
  vscode.languages
    .getDiagnostics(uri)
    .filter(({ source }) => source === 'Memory Explorer')
    .map(
      ({ range, code, severity }) => `${range.start.line + 1} ${vscode.DiagnosticSeverity[severity]} ${code as string}`,
    );

/** Returns a function that applies the code action matching `title` at the 1-based `line`. */
export async function findFixAtLine(uri: vscode.Uri, line: number, title: RegExp) {
  const range = new vscode.Range(line - 1, 3, line - 1, 3);
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    uri,
    range,
  );
  const { command, edit } = actions.find((action) => title.test(action.title)) ?? {};
  assert.ok(command && !edit, `No command matches ${title} among: ${actions.map((action) => action.title).join(', ')}`);
  return () => vscode.commands.executeCommand(command.command, ...(command.arguments ?? []));
}
