import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { MemoryLocation } from '../../app/host';
import { describeDirectory, getProjectsRoot } from '../../app/open-directory';
import { resetSample } from '../../app/sample';
import { INDEX } from '../../core/model/paths';
import type { Explorer } from '../explorer';
import { registerDirectoryCommand } from '../ui/choose';
import { registerCommand, runCommand } from '../ui/commands';
import type { Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';

export function registerDirectoryCommands({ context, store }: Explorer): void {
  registerCommand('openFolder', async (argument?: unknown) => {
    const uri = argument instanceof vscode.Uri ? argument : await pickDirectory(store);
    if (uri) await showDirectory(store, describeDirectory(store.host, uri.fsPath));
  });
  registerDirectoryCommand(store, 'closeFolder', (directory) => {
    if (directory.origin !== 'workspace') store.close(directory);
  });
  registerDirectoryCommand(store, 'explainFolder', explainLocation);
  const manualUri = vscode.Uri.joinPath(context.extensionUri, 'docs/README.md');
  registerCommand('openManual', () => vscode.commands.executeCommand('markdown.showPreview', manualUri));
  registerCommand('openSample', async () => {
    const location = await resetSample(store.host, context.asAbsolutePath('media/sample'));
    await runCommand('goToCutoff', { directory: await showDirectory(store, location) });
  });
  registerCommand('openMemory', async (location: MemoryLocation) => {
    const directory = await showDirectory(store, location);
    // Open the index too, since the directory's rows may be scrolled out of view below another directory's.
    if (directory.memory.hasIndex)
      await vscode.window.showTextDocument(directory.getUri(INDEX), { preserveFocus: true });
    return directory;
  });
}

/** Opens the directory at `location` and focuses the tree. */
async function showDirectory(store: Store, location: MemoryLocation): Promise<WatchedDirectory> {
  const directory = store.open(location);
  await directory.reload();
  await runCommand('memory.focus');
  return directory;
}

async function pickDirectory({ host }: Store): Promise<vscode.Uri | undefined> {
  const defaultUri = vscode.Uri.file(getProjectsRoot(host));
  const options = { canSelectFolders: true, canSelectFiles: false, title: t('Open Memory Folder'), defaultUri };
  return (await vscode.window.showOpenDialog(options))?.[0];
}

async function explainLocation({ location: { path, name, reason, notices } }: WatchedDirectory): Promise<void> {
  const options = { modal: true, detail: [path, reason, ...notices].join('\n\n') };
  if (await vscode.window.showInformationMessage(t('Claude’s memory of {0}', name), options, t('Copy Path')))
    await vscode.env.clipboard.writeText(path);
}
