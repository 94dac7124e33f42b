import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { applyChange, createOperationPlanner, type ChangeResult, type Planner } from '../../app/apply-change';
import { getNotLoadedReason } from '../../app/host';
import { warmCaches } from '../../app/open-directory';
import { assertWriteAllowed, isTrustedTarget } from '../../app/write-policy';
import type { Change } from '../../core/change/change';
import type { HistoryRecord } from '../../core/history/record';
import type { Memory } from '../../core/model/memory';
import { describeEffect } from '../../core/model/outline/describe-effect';
import type { Operation } from '../../core/operations';
import { requireAnswer, runCommand, showNotification } from '../ui/commands';
import { escapeUiText } from '../ui/safe-text';
import type { WatchedDirectory } from '../workspace/watched-directory';
import {
  createUnsavedEditsError,
  findOpenDocuments,
  reloadStaleDocuments,
  saveUnsavedEdits,
  updateTabsAfterMoves,
} from './buffers';

/**
 * Saves unsaved edits, writes the planner's proposal, and shows a notification with its messages and an Undo button.
 * Shows nothing if the proposal modifies no file. A proposal with `warnings` belongs in the preview instead.
 * `externalPaths` are files outside the directory that the change may write. Their unsaved edits are saved too.
 */
export async function applyAndNotify(
  directory: WatchedDirectory,
  planner: Planner,
  externalPaths?: string[],
): Promise<ChangeResult> {
  await prepareDirectoryForWrite(directory, externalPaths);
  let before = directory.saved;
  const result = await applyChange(directory.target, async (memory, exclusions) => {
    before = memory;
    await warmCaches(memory);
    const proposal = await planner(memory, exclusions);
    const dirtyDocument = findChangedDocuments(directory, proposal.change).find(({ isDirty }) => isDirty);
    if (dirtyDocument) throw createUnsavedEditsError(dirtyDocument);
    return proposal;
  });
  const { proposal, record } = result;
  if (!record) return result;
  await refreshAfterChange(directory, record);

  const actions: Record<string, () => unknown> = {};
  if (proposal.subject) {
    const uri = directory.getUri(proposal.subject);
    actions[t('Open')] = () => vscode.window.showTextDocument(uri);
    if (proposal.isTypeGuessed) actions[t('Change Type')] = () => runCommand('changeType', uri);
  }
  actions[t('Undo')] = () => runCommand('undo', { location: directory.location, record });
  const sentences = [t('{0}.', record.title), ...describeChangeEffect(directory, before), ...proposal.messages];
  showNotification([...new Set(sentences)].join(' '), actions);
  return result;
}

export function applyOperations(directory: WatchedDirectory, operations: readonly Operation[]): Promise<ChangeResult> {
  return applyAndNotify(directory, createOperationPlanner(operations));
}

/**
 * Call before any write. Applies the write policy, then saves the unsaved edits in `directory` and `externalPaths`.
 * Throws `CancellationError`, which commands do not report, if the user refuses an untrusted directory.
 */
export async function prepareDirectoryForWrite(directory: WatchedDirectory, externalPaths?: string[]): Promise<void> {
  if (!isTrustedTarget(directory.target)) await requestConsent(directory);
  assertWriteAllowed(directory.target);
  const documents = vscode.workspace.textDocuments.filter(({ uri }) => directory.getNotePath(uri));
  for (const document of new Set([...documents, ...findOpenDocuments(externalPaths ?? [])]))
    if (document.isDirty) await saveUnsavedEdits(directory.target, document);
}

/** Asks before the first write to a directory that a checked-in settings file selected. */
async function requestConsent(directory: WatchedDirectory): Promise<void> {
  const detail = t(
    'The checked-in settings file {0} selects {1}, which is outside the project. Your answer applies to this window.',
    directory.location.repositorySettingsFile ?? '',
    directory.path,
  );
  const options = { modal: true, detail: escapeUiText(detail) };
  requireAnswer(await vscode.window.showWarningMessage(t('Allow changes to this memory folder?'), options, t('Allow')));
  directory.isExplicit = true;
}

/** Updates the views, tabs and open documents after `record` was written. */
export async function refreshAfterChange(directory: WatchedDirectory, record: HistoryRecord): Promise<void> {
  await directory.reload();
  await updateTabsAfterMoves(directory.path, record.steps);
  await reloadStaleDocuments(findChangedDocuments(directory, record));
}

/** Describes how the text that Claude loads has changed since `before`. */
export function describeChangeEffect({ location, saved }: WatchedDirectory, before: Memory): string[] {
  return getNotLoadedReason(location) ? [] : describeEffect(before, saved);
}

function findChangedDocuments(directory: WatchedDirectory, { steps }: Pick<Change, 'steps'>): vscode.TextDocument[] {
  return findOpenDocuments(steps.map(({ path }) => resolve(directory.path, path)));
}
