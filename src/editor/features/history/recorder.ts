import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { acceptLosses, checkLostMemory, getHistoryPath, listLosses, updateTimeline } from '../../../app/history';
import type { FileChange } from '../../../core/change/change';
import { memoize } from '../../../core/collections';
import { getErrorMessage, UserError } from '../../../core/errors';
import { describeLoss, formatLossTitle, type Loss } from '../../../core/history/losses';
import type { Memory } from '../../../core/model/memory';
import type { RuleFinding } from '../../../core/rules/finding';
import { maskSecrets, redactSecrets } from '../../../core/secrets/detect';
import { stripBom } from '../../../core/text/lines';
import { addDisposable, addListener, createEmitter } from '../../disposables';
import { applyOperations } from '../../edit/apply';
import type { Explorer } from '../../explorer';
import { groupFindingsByFile } from '../../problems/problems';
import { resolveDirectory } from '../../ui/choose';
import { createCommand, registerCommand } from '../../ui/commands';
import { isSameText } from '../../ui/documents';
import { escapeUiText } from '../../ui/safe-text';
import { onDidChangeWorkspace } from '../../workspace/host';
import { coalesceCalls, createChangeDetector, pollPaths, serializeCalls } from '../../workspace/scheduling';
import type { Store } from '../../workspace/store';
import type { WatchedDirectory } from '../../workspace/watched-directory';

/** Claude writes a topic and then its index line. The delay combines both into one record. */
const RECORD_DELAY_MS = 2000;
const RELOAD_DELAY_MS = 50;

const { QuickFix } = vscode.CodeActionKind;

export interface LossRef {
  directory: WatchedDirectory;
  losses: Loss[];
}

interface RecorderState {
  historyPath: string;
  hasChanged: ReturnType<typeof createChangeDetector>;
  losses: Loss[];
  /** Set if recording, or reading the losses, failed. */
  errorMessage?: string;
  /** The unrecorded texts that the user saved, by note path. */
  savedTexts: Map<string, string>;
}

/** Records external changes to this window's memory directories, and caches their open losses. */
export class Recorder {
  private readonly changeEmitter = createEmitter();
  readonly onDidChange = this.changeEmitter.event;
  private readonly pendingDirectories = new Set<WatchedDirectory>();
  /** Records the pending directories without the delay. */
  readonly flush = serializeCalls(() => this.recordPending());
  readonly getState = memoize((directory: WatchedDirectory): RecorderState => ({
    historyPath: getHistoryPath(directory.target),
    hasChanged: createChangeDetector(),
    losses: [],
    savedTexts: new Map(),
  }));

  constructor(private readonly store: Store) {
    const scheduleRecording = addDisposable(coalesceCalls(this.flush, RECORD_DELAY_MS));
    const scheduleReload = addDisposable(coalesceCalls(() => this.reloadLosses(), RELOAD_DELAY_MS));
    const visitedSnapshots = new WeakSet<Memory>();
    store.onDidChange(() => {
      for (const directory of store.directories) {
        if (!directory.isComplete || directory.readError || visitedSnapshots.has(directory.saved)) continue;
        visitedSnapshots.add(directory.saved);
        if (!this.getState(directory).hasChanged([...directory.saved.notes.values()])) continue;
        this.pendingDirectories.add(directory);
        scheduleRecording();
        scheduleReload();
      }
    });
    addListener(onDidChangeWorkspace, scheduleReload);
    addListener(vscode.workspace.onDidSaveTextDocument, (document) => this.recordSave(document));
    // The command line and other windows also write to the history.
    const getHistoryPaths = (): string[] => store.directories.map((directory) => this.getState(directory).historyPath);
    addDisposable(pollPaths(getHistoryPaths, scheduleReload));
  }

  reloadLosses(): void {
    for (const directory of this.store.directories) {
      const state = this.getState(directory);
      try {
        if (directory.isComplete) state.losses = listLosses(directory.target, directory.saved);
      } catch (error) {
        state.losses = [];
        state.errorMessage = getErrorMessage(error);
      }
    }
    this.changeEmitter.fire();
  }

  /** Records immediately, before another window records the save as an external change. */
  private recordSave(document: vscode.TextDocument): void {
    const directory = this.store.findDirectory(document.uri);
    if (!directory) return;
    const path = directory.getNotePath(document.uri) ?? '';
    this.getState(directory).savedTexts.set(path, redactSecrets(document.getText()));
    this.pendingDirectories.add(directory);
    void this.flush();
  }

  private async recordPending(): Promise<void> {
    for (const directory of this.pendingDirectories) {
      this.pendingDirectories.delete(directory);
      const state = this.getState(directory);
      const { savedTexts } = state;
      // The new map receives the saves that occur during recording.
      state.savedTexts = new Map();
      const isUserSave = ({ path, after }: FileChange): boolean =>
        [savedTexts, state.savedTexts].some((texts) => isSameText(texts.get(path), stripBom(after ?? '')));
      const recording = updateTimeline(directory.target, (change) => (isUserSave(change) ? 'typing' : 'outside'));
      state.errorMessage = await recording.then(() => undefined, getErrorMessage);
    }
    this.reloadLosses();
  }
}

/** Registers the rule lost-memory, and the commands that restore or accept a loss. */
export function registerLosses({ store, problems }: Explorer, recorder: Recorder): void {
  const checkLosses = (directory: WatchedDirectory): RuleFinding[] =>
    checkLostMemory(directory.memory, recorder.getState(directory).losses);
  problems.addSource(() =>
    store.directories.flatMap((directory) => groupFindingsByFile(directory, checkLosses(directory))),
  );
  recorder.onDidChange(() => problems.publish());
  const resolveLosses = async (lossRef?: LossRef): Promise<LossRef> => {
    const directory = await resolveDirectory(store, lossRef);
    await recorder.flush();
    const { losses } = lossRef?.losses ? lossRef : recorder.getState(directory);
    if (losses.length === 0) throw new UserError('not-applicable', t('Nothing is lost.'));
    return { directory, losses };
  };
  /** Offers to accept each loss that `diagnostics` report. Without its own `diagnostics`, it sorts after Restore. */
  const provideCodeActions: vscode.CodeActionProvider['provideCodeActions'] = ({ uri }, _range, { diagnostics }) => {
    const directory = store.findDirectory(uri);
    if (!directory) return undefined;
    const messages = new Set(diagnostics.map(({ message }) => message));
    return recorder.getState(directory).losses.flatMap((loss) => {
      if (!messages.has(maskSecrets(describeLoss(directory.memory, loss)))) return [];
      const title = escapeUiText(t('Accept the loss of {0}', formatLossTitle(directory.memory, loss)));
      return { title, kind: QuickFix, command: createCommand('acceptLoss', title, { directory, losses: [loss] }) };
    });
  };
  const selector = { scheme: 'file', pattern: '**/*.md' };
  const metadata = { providedCodeActionKinds: [QuickFix] };
  addDisposable(vscode.languages.registerCodeActionsProvider(selector, { provideCodeActions }, metadata));
  registerCommand('restoreLost', async (lossRef?: LossRef) => {
    const { directory, losses } = await resolveLosses(lossRef);
    await applyOperations(directory, [{ op: 'restore-lost', losses }]);
  });
  registerCommand('acceptLoss', async (lossRef?: LossRef) => {
    const { directory, losses } = await resolveLosses(lossRef);
    // If restored text is removed again, the flush records a second loss of the same text.
    const isSelected = ({ before }: Loss): boolean =>
      losses.some((loss) => loss.before.path === before.path && loss.before.text === before.text);
    await acceptLosses(directory.target, recorder.getState(directory).losses.filter(isSelected));
    recorder.reloadLosses();
  });
}
