import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { ChangeResult } from '../../app/apply-change';
import type { MemoryLocation } from '../../app/host';
import {
  bringIn,
  containsPath,
  getSourceName,
  moveMemoryDirectory,
  rankBringInSources,
  resolveMoveDestination,
  type MoveRequest,
} from '../../app/transfer';
import { getErrorMessage } from '../../core/errors';
import type { PreviewRequest } from '../edit/preview';
import type { Explorer } from '../explorer';
import { chooseProject, withDirectory } from '../ui/choose';
import { pickItem, promptForText, registerCommand, showNotification } from '../ui/commands';
import { escapeUiText } from '../ui/safe-text';

export function registerTransfer(explorer: Explorer): void {
  registerCommand('bringIn', (row?: { location?: MemoryLocation }) => previewBringIn(explorer, row?.location));
  registerCommand('moveFolder', (destination?: unknown) => previewMove(explorer, destination));
}

async function previewBringIn(explorer: Explorer, rowLocation?: MemoryLocation): Promise<void> {
  const { directory } = await chooseProject(explorer.store);
  const location = rowLocation ?? (await chooseSource(explorer, directory.location));
  if (!location) return;
  const source = { host: explorer.store.host, location, isExplicit: true };
  const title = t('Bring In {0}', getSourceName(source));
  await bringIn([source], directory.target, (planner) =>
    previewTransfer(explorer, location.path, { title, directory, planner }),
  );
}

async function chooseSource({ finder }: Explorer, destination: MemoryLocation): Promise<MemoryLocation | undefined> {
  const list = await finder.listShallow();
  const items = rankBringInSources(list.directories, destination).map((location) => ({
    location,
    label: escapeUiText(location.name),
    detail: escapeUiText(location.notices[0] ?? location.reason),
  }));
  if (items.length === 0) {
    showNotification(t('No memory has been left behind on this machine.'));
    return undefined;
  }
  const title = t('Bring Memory into {0}', destination.name);
  const placeHolder = t('You see every change before it is made.');
  return (await pickItem(items, { title, placeHolder, matchOnDetail: true })).location;
}

async function previewMove(explorer: Explorer, argument: unknown): Promise<void> {
  const { store } = explorer;
  const { host } = store;
  const { startDirectory: start, directory: source } = await chooseProject(store);
  const { isTrusted } = vscode.workspace;
  const createRequest = (destination: string): MoveRequest => ({ host, start, isTrusted, destination });
  const validateInput = (input: string): string | undefined => {
    try {
      return void resolveMoveDestination(createRequest(input));
    } catch (error) {
      return escapeUiText(getErrorMessage(error));
    }
  };
  const title = t('Move Memory Folder');
  const prompt = t('The new folder for this project’s memory. You see every change before it is made.');
  const value = `~/claude-memory/${source.location.name}`;
  const options = { title, prompt, value, ignoreFocusOut: true, validateInput };
  const request = createRequest(typeof argument === 'string' ? argument : await promptForText(options));

  const { location, settingsPath } = resolveMoveDestination(request);
  await withDirectory(store, location, (directory) =>
    moveMemoryDirectory(request, (planner) =>
      previewTransfer(explorer, source.path, { title, directory, planner, externalPaths: [settingsPath] }),
    ),
  );
}

/** Previews a change that moves the files out of `sourcePath`, and closes that directory once it is applied. */
async function previewTransfer(
  { preview, store }: Explorer,
  sourcePath: string,
  request: PreviewRequest,
): Promise<Pick<ChangeResult, 'record'>> {
  const openPaths = vscode.workspace.textDocuments.flatMap(({ uri }) =>
    uri.scheme === 'file' && containsPath(store.host, sourcePath, uri.fsPath) ? uri.fsPath : [],
  );
  const externalPaths = [...(request.externalPaths ?? []), ...openPaths];
  const record = await preview.show({ ...request, externalPaths, coversWholeDirectory: true });
  if (record) {
    store.resolveLocations();
    for (const directory of store.directories)
      if (directory.path === sourcePath && directory.origin !== 'workspace') store.close(directory);
  }
  return { record };
}
