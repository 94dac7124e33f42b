// Keeps open documents and tabs consistent with the files that the writer modifies.
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { resolveRealPath } from '../../app/host';
import { readFingerprint } from '../../app/open-directory';
import { hashBufferText, readSavedText, saveBuffer } from '../../app/save-buffer';
import type { MemoryTarget } from '../../app/target';
import type { FileChange } from '../../core/change/change';
import { UserError } from '../../core/errors';
import { addListener } from '../disposables';
import type { Explorer } from '../explorer';
import { isSameText, listTextTabs } from '../ui/documents';

const RELOAD_TIMEOUT_MS = 800;
const RELOAD_POLL_MS = 25;
const BASE_HASHES_KEY = 'savedTexts';

/** The hash of each document's text when it last matched its file. */
const baseHashes = new WeakMap<vscode.TextDocument, string>();

export function trackBuffers({ context: { workspaceState } }: Explorer): void {
  // Unsaved edits survive a window reload, so the base hashes of dirty documents are persisted.
  const persistedHashes = new Map(Object.entries(workspaceState.get<Record<string, string>>(BASE_HASHES_KEY, {})));
  const updateBaseHash = (document: vscode.TextDocument): void => {
    if (!isTrackedDocument(document)) return;
    const key = document.uri.toString();
    const hash = document.isDirty
      ? (baseHashes.get(document) ?? persistedHashes.get(key))
      : hashBufferText(document.getText());
    if (hash) baseHashes.set(document, hash);
    const hashToPersist = document.isDirty ? hash : undefined;
    if (persistedHashes.get(key) === hashToPersist) return;
    if (hashToPersist) persistedHashes.set(key, hashToPersist);
    else persistedHashes.delete(key);
    void workspaceState.update(BASE_HASHES_KEY, Object.fromEntries(persistedHashes));
  };
  vscode.workspace.textDocuments.forEach(updateBaseHash);
  addListener(vscode.workspace.onDidOpenTextDocument, updateBaseHash);
  addListener(vscode.workspace.onDidSaveTextDocument, updateBaseHash);
  addListener(vscode.workspace.onDidChangeTextDocument, ({ document }) => {
    // The first keystroke is reported before `isDirty` becomes true.
    if (isTrackedDocument(document) && (document.isDirty || !isStale(document))) updateBaseHash(document);
  });
}

/** Returns the open documents of `files`, comparing real paths. */
export function findOpenDocuments(files: readonly string[]): vscode.TextDocument[] {
  const realPaths = new Set(files.map((file) => resolveRealPath(file)));
  const trackedDocuments = vscode.workspace.textDocuments.filter(isTrackedDocument);
  return trackedDocuments.filter(({ uri }) => realPaths.has(resolveRealPath(uri.fsPath)));
}

/** Writes `document` through the writer, then reloads it from disk. */
export async function saveUnsavedEdits(target: MemoryTarget, document: vscode.TextDocument): Promise<void> {
  const { version } = document;
  const text = document.getText();
  await saveBuffer(target, { file: document.uri.fsPath, text, baseHash: baseHashes.get(document) });
  baseHashes.set(document, hashBufferText(text));
  if (!(await revertDocument(document, version))) throw createUnsavedEditsError(document);
}

export function createUnsavedEditsError({ fileName }: vscode.TextDocument): UserError {
  const message = t('{0} was edited while the change was being prepared. Try again.', basename(fileName));
  return new UserError('concurrent-modification', message);
}

/** Reloads tabs that still show the text from before a change, because saving one would silently revert it. */
export async function reloadStaleDocuments(documents: readonly vscode.TextDocument[]): Promise<void> {
  const findStaleDocuments = (): vscode.TextDocument[] =>
    documents.filter((document) => !document.isDirty && findTab(document) && isStale(document));
  // VS Code usually reloads them itself, without moving the focus.
  const deadline = Date.now() + RELOAD_TIMEOUT_MS;
  while (findStaleDocuments().length > 0 && Date.now() < deadline) await sleep(RELOAD_POLL_MS);
  for (const document of findStaleDocuments()) await revertDocument(document, document.version);
}

/** Closes the tabs of files that `steps` removed. An active tab whose file moved is reopened at the new path. */
export async function updateTabsAfterMoves(directory: string, steps: readonly FileChange[]): Promise<void> {
  const removals = steps.filter(({ after }) => after === null);
  for (const { tab, uri } of listTextTabs()) {
    const isDeleted = uri.scheme === 'file' && !readFingerprint(uri.fsPath);
    if (tab.isDirty || !isDeleted) continue;
    const file = resolveRealPath(uri.fsPath);
    const removal = removals.find(({ path }) => resolveRealPath(resolve(directory, path)) === file);
    if (!removal) continue;
    const move = tab.isActive && steps.find(({ movedFrom }) => movedFrom === removal.path);
    const options = { viewColumn: tab.group.viewColumn, preserveFocus: true };
    await vscode.window.tabGroups.close(tab, true);
    if (move) await vscode.window.showTextDocument(vscode.Uri.file(resolve(directory, move.path)), options);
  }
}

function isStale(document: vscode.TextDocument): boolean {
  const savedText = readSavedText(document.uri.fsPath);
  return savedText !== undefined && !isSameText(document.getText(), savedText);
}

/** Returns false, without reverting, if `document` is no longer at `version`. */
async function revertDocument(document: vscode.TextDocument, version: number): Promise<boolean> {
  const { window, commands } = vscode;
  const previous = window.activeTextEditor;
  // VS Code can revert only the active editor.
  await window.showTextDocument(document, { viewColumn: findTab(document)?.group.viewColumn });
  const canRevert = window.activeTextEditor?.document === document && document.version === version;
  if (canRevert) await commands.executeCommand('workbench.action.files.revert');
  if (previous && previous.document !== document) await window.showTextDocument(previous.document, previous.viewColumn);
  return canRevert;
}

function findTab(document: vscode.TextDocument): vscode.Tab | undefined {
  return listTextTabs().find(({ uri }) => uri.toString() === document.uri.toString())?.tab;
}

/** True for Markdown and settings files. */
function isTrackedDocument({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === 'file' && /\.md$|settings(\.local)?\.json$/i.test(uri.path);
}
