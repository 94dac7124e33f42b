import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { locateSwitch, proposeSwitch, type WritableScope } from '../../app/auto-memory';
import { abbreviateHome } from '../../app/host';
import { applyAndNotify } from '../edit/apply';
import type { Explorer } from '../explorer';
import { chooseProject, withDirectory } from '../ui/choose';
import { createContextKeySetter, pickItem, registerCommand, showNotification } from '../ui/commands';
import { escapeUiText } from '../ui/safe-text';
import type { Store } from '../workspace/store';

export function registerSettings({ store }: Explorer): void {
  const setAutoMemoryOff = createContextKeySetter('autoMemoryOff');
  const updateContextKey = (): void =>
    setAutoMemoryOff(store.directories.some(({ origin, location }) => origin === 'workspace' && !location.enabled));
  updateContextKey();
  store.onDidChange(updateContextKey);
  registerCommand('turnOn', (scope?: unknown) => switchAutoMemory(store, true, scope));
  registerCommand('turnOff', (scope?: unknown) => switchAutoMemory(store, false, scope));
}

/** Prompts for the scope unless `argument` is `'project'` or `'user'`. */
async function switchAutoMemory(store: Store, isEnabled: boolean, argument: unknown): Promise<void> {
  const { host } = store;
  const { workspaceFolders, isTrusted: trusted } = vscode.workspace;
  const start = workspaceFolders?.length ? (await chooseProject(store)).startDirectory : host.home;
  const { settingsPaths, location } = locateSwitch(host, start, trusted);
  const formatPath = (target: WritableScope): string => abbreviateHome(host.home, settingsPaths[target]);
  const promptForScope = async (): Promise<WritableScope> => {
    const labels = { project: t('For this project'), user: t('For all my projects') };
    const scopes: WritableScope[] = workspaceFolders?.length ? ['project', 'user'] : ['user'];
    const items = scopes.map((scope) => ({ scope, label: labels[scope], detail: escapeUiText(formatPath(scope)) }));
    const title = isEnabled ? t('Turn Auto Memory On') : t('Turn Auto Memory Off');
    return (await pickItem(items, { title, placeHolder: t('No memory file is changed or deleted.') })).scope;
  };
  const scope = argument === 'project' || argument === 'user' ? argument : await promptForScope();

  const request = { start, trusted, scope, isEnabled };
  const { proposal, record } = await withDirectory(store, location, (directory) =>
    applyAndNotify(directory, (memory) => proposeSwitch(host, memory, request), [settingsPaths[scope]]),
  );
  store.resolveLocations();
  if (!record) showNotification(proposal.messages[0] ?? t('{0} already says so.', formatPath(scope)));
}
