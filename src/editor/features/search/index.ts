import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { MAX_VISIBLE_RESULTS, MemorySearch, type SearchMatch, type SearchResult } from '../../../app/search';
import { formatNumber } from '../../../core/format';
import type { Explorer } from '../../explorer';
import { registerCommand } from '../../ui/commands';
import { escapeUiText } from '../../ui/safe-text';

interface ResultItem extends vscode.QuickPickItem {
  match?: SearchMatch;
}

export function registerSearch(explorer: Explorer): void {
  const memorySearch = new MemorySearch(explorer.store.host);
  registerCommand('search', (query?: unknown) =>
    showSearch(explorer, memorySearch, typeof query === 'string' ? query : ''),
  );
}

/** Shows an incremental search. Resolves once every directory has been loaded. */
async function showSearch(
  { store, finder, codex }: Explorer,
  memorySearch: MemorySearch,
  query: string,
): Promise<vscode.QuickPick<ResultItem>> {
  const quickPick = vscode.window.createQuickPick<ResultItem>();
  Object.assign(quickPick, { value: query, busy: true, matchOnDetail: true });
  quickPick.placeholder = t('Words, or a "phrase", in English or Japanese');
  const updateItems = (): void => {
    const result = memorySearch.search(quickPick.value, MAX_VISIBLE_RESULTS);
    const items = [...result.matches.map(toMatchItem), ...result.failures.map(toFailureItem)];
    quickPick.title = quickPick.busy ? t('Search All Memory') : formatTitle(result);
    // Assigning `items` resets the active item, so skip the assignment if they are equal.
    if (JSON.stringify(items) !== JSON.stringify(quickPick.items)) quickPick.items = items;
  };
  let isOpen = true;
  quickPick.onDidChangeValue(updateItems);
  quickPick.onDidAccept(() => {
    const match = quickPick.selectedItems[0]?.match;
    if (!match) return;
    quickPick.hide();
    const uri = match.isReadOnly ? codex.getFileUri(match.path) : vscode.Uri.file(match.path);
    void vscode.window.showTextDocument(uri, { selection: new vscode.Range(match.line, 0, match.line, 0) });
  });
  quickPick.onDidHide(() => {
    isOpen = false;
    quickPick.dispose();
  });
  updateItems();
  quickPick.show();

  for await (const list of finder.listProgressively()) {
    // `store.directories` adds those that the user opened manually.
    await memorySearch.load([...store.directories, ...list.directories].map(({ location }) => location));
    if (!isOpen) return quickPick;
    updateItems();
  }
  quickPick.busy = false;
  updateItems();
  return quickPick;
}

function formatTitle({ matchCount, fileCount }: SearchResult): string {
  const title = t('Search All Memory: {0} of {1} files', formatNumber(matchCount), formatNumber(fileCount));
  return matchCount > MAX_VISIBLE_RESULTS ? t('{0} (the first {1} are shown)', title, MAX_VISIBLE_RESULTS) : title;
}

function toMatchItem(match: SearchMatch): ResultItem {
  const { title, text, role, directoryName, isReadOnly } = match;
  const icon = isReadOnly ? 'lock' : role === 'archived' ? 'archive' : role === 'index' ? 'book' : 'note';
  return {
    label: escapeUiText(title),
    description: escapeUiText(role === 'archived' ? `${directoryName} · ${t('Archive')}` : directoryName),
    detail: escapeUiText(text),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
    match,
  };
}

function toFailureItem(message: string): ResultItem {
  const iconPath = new vscode.ThemeIcon('warning');
  return { label: t('Not searched'), detail: escapeUiText(message), iconPath, alwaysShow: true };
}
