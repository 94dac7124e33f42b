import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { ScanOptions } from '../../app/transcripts';

const PROGRESS_DELAY_MS = 400;

/** Shows cancellable progress if `readTranscripts` exceeds `PROGRESS_DELAY_MS`. Returns undefined if cancelled. */
export async function withReadingProgress<Result>(
  readTranscripts: (options: ScanOptions) => Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController();
  let progressBar: vscode.Progress<{ increment: number }> | undefined;
  let reportedPercent = 0;
  const onProgress = (completed: number, total: number): void => {
    const percent = Math.floor((100 * completed) / Math.max(1, total));
    if (!progressBar || percent <= reportedPercent) return;
    progressBar.report({ increment: percent - reportedPercent });
    reportedPercent = percent;
  };
  const result = readTranscripts({ signal: controller.signal, onProgress });
  const timer = setTimeout(() => {
    const title = t('Reading Claude Code’s transcripts');
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      progressBar = progress;
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([result]);
    });
  }, PROGRESS_DELAY_MS);
  try {
    return await result;
  } catch (error) {
    if (controller.signal.aborted) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
