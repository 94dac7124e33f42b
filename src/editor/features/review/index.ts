import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { needsReview, ReviewSession } from '../../../app/review';
import { buildReviewPrompt } from '../../../core/review/prompt';
import { addDisposable, addListener, createEmitter } from '../../disposables';
import type { Explorer } from '../../explorer';
import { resolveDirectory, type DirectoryRef } from '../../ui/choose';
import { createContextKeySetter, registerCommand, showNotification } from '../../ui/commands';
import { coalesceCalls } from '../../workspace/scheduling';
import type { Store } from '../../workspace/store';
import { readEvidence, REVIEW_VIEW, ReviewPanel, reviewSnapshot } from './panel';
import { registerSecrets } from './secrets';

const DIRECTORY_STATE_KEY = 'reviewedFolder';

export function registerReview(explorer: Explorer): void {
  const { store, context } = explorer;
  const stateChanged = createEmitter();
  let panel: ReviewPanel | undefined;

  const showReview = async (subject?: DirectoryRef): Promise<void> => {
    const directory = await resolveDirectory(store, subject);
    if (panel?.directory !== directory) panel?.dispose();
    if (!panel || panel.isDisposed) panel = new ReviewPanel(explorer, directory, stateChanged);
    await context.workspaceState.update(DIRECTORY_STATE_KEY, directory.path);
    await panel.show();
  };
  const deserializeWebviewPanel = async (restoredPanel: vscode.WebviewPanel): Promise<void> => {
    const directory = store.directories.find(({ path }) => path === context.workspaceState.get(DIRECTORY_STATE_KEY));
    if (!directory || (panel && !panel.isDisposed)) return void restoredPanel.dispose();
    await directory.reload();
    panel = new ReviewPanel(explorer, directory, stateChanged, restoredPanel);
    void panel.show();
  };
  addDisposable(vscode.window.registerWebviewPanelSerializer(REVIEW_VIEW, { deserializeWebviewPanel }));
  addDisposable({ dispose: () => panel?.dispose() });
  registerCommand('review', showReview);
  registerCommand('reviewDue', showReview);
  registerCommand('copyPrompt', async (subject?: DirectoryRef) => {
    const directory = await resolveDirectory(store, subject);
    const session = new ReviewSession();
    await readEvidence(session, directory);
    const { open } = await reviewSnapshot(session, directory);
    await vscode.env.clipboard.writeText(buildReviewPrompt(directory.path, open));
    showNotification(t('Copied. Paste it into Claude Code, in this project.'));
  });
  registerReminder(store, stateChanged.event);
  registerSecrets(explorer, stateChanged.event);
}

const REMINDER_SETTING = 'memoryExplorer.review.reminder';
const UPDATE_DELAY_MS = 500;

/** Sets the `reviewDue` context key, which changes the Review button's icon to a bell. */
function registerReminder(store: Store, onDidChangeState: vscode.Event<void>): void {
  const setReviewDue = createContextKeySetter('reviewDue');
  const update = coalesceCalls(() => {
    const directory = store.active;
    const isEnabled = vscode.workspace.getConfiguration().get<boolean>(REMINDER_SETTING) && directory?.isComplete;
    setReviewDue(!!isEnabled && needsReview(directory.target, directory.saved));
  }, UPDATE_DELAY_MS);
  addDisposable(update);
  store.onDidChange(update);
  store.onDidChangeActive(update);
  onDidChangeState(update);
  addListener(
    vscode.workspace.onDidChangeConfiguration,
    (event) => event.affectsConfiguration(REMINDER_SETTING) && update(),
  );
}
