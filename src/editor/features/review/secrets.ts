// Secrets are the only suggestions in the Problems panel, and only while their file is open.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { createOperationPlanner } from '../../../app/apply-change';
import { createSecretRemoval, findOpenSecrets } from '../../../app/review';
import type { Note } from '../../../core/model/note';
import { addListener } from '../../disposables';
import type { Explorer } from '../../explorer';
import type { FileFindings } from '../../problems/problems';
import { runCommand } from '../../ui/commands';
import { listTextTabs } from '../../ui/documents';
import type { WatchedDirectory } from '../../workspace/watched-directory';

export function registerSecrets(explorer: Explorer, onDidChangeState: vscode.Event<void>): void {
  const { problems } = explorer;
  problems.addSource(() => {
    const uris = new Map(listTextTabs().map(({ uri }) => [uri.toString(), uri]));
    return [...uris.values()].flatMap((uri) => getFileFindings(explorer, uri) ?? []);
  });
  const publish = (): void => problems.publish();
  onDidChangeState(publish);
  addListener(vscode.window.tabGroups.onDidChangeTabs, publish);
}

/** Previews the removal of the secrets on `line` from every file, then offers to purge the history. */
export async function removeSecret(
  { preview }: Explorer,
  directory: WatchedDirectory,
  note: Note,
  line: number,
): Promise<void> {
  const planner = createOperationPlanner([createSecretRemoval(note, line)]);
  const record = await preview.show({ title: t('Remove Secret'), directory, planner });
  if (!record) return;
  const selection = vscode.window.showWarningMessage(
    t('Memory Explorer’s history still holds the secret, for Undo. Transcripts and git may hold it too, so revoke it.'),
    t('Purge from History'),
  );
  void selection.then((button) => button && runCommand('purgeHistory', { directory }));
}

function getFileFindings(explorer: Explorer, uri: vscode.Uri): FileFindings | undefined {
  const { directory, note } = explorer.store.findNote(uri) ?? {};
  if (!directory || !note) return undefined;
  const findings = findOpenSecrets(directory.target, note);
  const apply: FileFindings['apply'] = (_fix, _answer, { span }) =>
    removeSecret(explorer, directory, note, note.lines.getLineIndex(span.start));
  return findings.length > 0 ? { uri, findings, apply } : undefined;
}
