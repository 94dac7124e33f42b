import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import {
  isAbandoned,
  isUnused,
  listCodexFiles,
  measureDirectories,
  type MeasuredDirectory,
  type MemoryDirectoryList,
} from '../../app/discovery';
import type { MemoryLocation } from '../../app/host';
import { getErrorMessage } from '../../core/errors';
import { formatUsage } from '../../core/format';
import { NEAR_LIMIT } from '../../core/limits';
import { INDEX } from '../../core/model/paths';
import { addDisposable } from '../disposables';
import type { Explorer } from '../explorer';
import { createCommand, registerCommand } from '../ui/commands';
import { buildTooltip } from '../ui/safe-text';
import { createOpenCommand, createThemeIcon, RowView, type TreeRow } from '../ui/views';
import { onDidChangeWorkspace } from '../workspace/host';
import { pollPaths, serializeCalls } from '../workspace/scheduling';
import type { Store } from '../workspace/store';

export interface DirectoryRow extends TreeRow<DirectoryRow> {
  location?: MemoryLocation;
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const SUBAGENT_INDEX_GLOB = `**/.claude/agent-memory*/*/${INDEX}`;

/** The All Memory view. It reads and watches only while it is visible, and reads indexes, not topics. */
export function registerAllMemory({ store, finder, codex }: Explorer): void {
  let rows: DirectoryRow[] = [];
  let watchedPaths: string[] = [];
  let watchers: vscode.Disposable[] = [];
  const rowView = new RowView('all', () => rows);
  const { view } = rowView;

  const render = async (list: MemoryDirectoryList): Promise<void> => {
    const { directories, dependsOn } = await measureDirectories(store.host, list);
    // Also reloads the Codex files that are open.
    codex.refresh();
    const codexRows = (await listCodexFiles(store.host)).map(({ path, relativePath }) => {
      const command = createOpenCommand(codex.getFileUri(path));
      return { id: path, label: relativePath, tooltip: path, iconPath: createThemeIcon('note'), command };
    });
    rows = [...buildDirectoryRows(store, directories, codexRows), ...list.restrictedLinks.map(buildRestrictedRow)];
    watchedPaths = dependsOn;
    if (rows.length > 0) view.message = undefined;
    rowView.redraw();
  };
  const refresh = serializeCalls(async () => {
    if (rows.length === 0) view.message ||= t('Looking for memory…');
    try {
      for await (const list of finder.listProgressively()) await render(list);
      view.message = rows.length > 0 ? undefined : t('Claude has no memory on this machine yet.');
    } catch (error) {
      view.message = getErrorMessage(error);
    }
  });
  /** Refreshes with a progress bar, and searches the projects' subdirectories again. Returns the view, for tests. */
  const rescan = async (): Promise<RowView<DirectoryRow>> => {
    finder.clearSearchCache();
    await vscode.window.withProgress({ location: { viewId: 'memoryExplorer.all' } }, refresh);
    return rowView;
  };
  const stopWatching = (): void => watchers.splice(0).forEach((watcher) => watcher.dispose());

  addDisposable({ dispose: stopWatching });
  registerCommand('refreshAll', rescan);
  view.onDidChangeVisibility(({ visible }) => {
    stopWatching();
    if (!visible) return;
    const subagentWatcher = vscode.workspace.createFileSystemWatcher(SUBAGENT_INDEX_GLOB, false, true, true);
    const poller = pollPaths(() => watchedPaths, refresh);
    watchers = [subagentWatcher, subagentWatcher.onDidCreate(rescan), onDidChangeWorkspace(refresh), poller];
    void refresh();
  });
}

/** Returns the projects, then a group for each other kind. Each is sorted by descending usage of the limit. */
function buildDirectoryRows(store: Store, directories: MeasuredDirectory[], codexRows: DirectoryRow[]): DirectoryRow[] {
  const workspacePaths = new Set(store.directories.flatMap(({ origin, path }) => (origin === 'workspace' ? path : [])));
  const getUsage = ({ memory: { budget } }: MeasuredDirectory): number =>
    budget.cutoff?.limit === 'size' ? Number.MAX_VALUE : budget.usage;
  const sorted = directories.toSorted(
    (a, b) => getUsage(b) - getUsage(a) || a.location.name.localeCompare(b.location.name),
  );
  const byKind = Object.groupBy(sorted, (directory) =>
    directory.location.loading === 'subagent' ? 'subagent' : isAbandoned(directory) ? 'abandoned' : 'project',
  );
  const byLabel = Map.groupBy(directories, formatLabel);
  const buildRows = (group: MeasuredDirectory[] = []): DirectoryRow[] =>
    group.map((directory) => {
      const isAmbiguous = (byLabel.get(formatLabel(directory))?.length ?? 0) > 1;
      return buildDirectoryRow(directory, workspacePaths.has(directory.location.path), isAmbiguous);
    });
  const abandonedTooltip = t('Memory of projects that were moved, renamed or deleted. Claude no longer reads it.');
  const codexTooltip = t('Codex writes these files itself, so they are shown read-only.');
  return [
    ...buildRows(byKind.project),
    ...buildGroup('leftBehind', t('Left Behind'), 'history', buildRows(byKind.abandoned), abandonedTooltip),
    ...buildGroup('subagents', t('Subagents'), 'hubot', buildRows(byKind.subagent)),
    ...buildGroup('codex', 'Codex', 'lock', codexRows, codexTooltip),
  ];
}

function buildRestrictedRow(path: string): DirectoryRow {
  const label = basename(path);
  const tooltip = buildTooltip(
    label,
    t('Restricted Mode: {0} is a link that leads outside the workspace. Trust the workspace to follow it.', path),
  );
  return { label, description: t('Restricted Mode'), tooltip, iconPath: createThemeIcon('shield') };
}

function buildDirectoryRow(directory: MeasuredDirectory, isInWorkspace: boolean, isAmbiguous: boolean): DirectoryRow {
  const { location, memory, usedBy } = directory;
  const { path, project, enabled, loading, reason, notices } = location;
  const usage = memory.hasIndex ? formatUsage(memory.budget) : t('no index');
  const details = [
    usage,
    directory.hasUnseenChanges && `● ${t('new')}`,
    !enabled && t('Memory off'),
    usedBy.length > 1 && t('shared folder'),
    isInWorkspace && t('this project'),
    loading === 'subagent'
      ? formatSubagentScope(location)
      : project && (isAmbiguous || isAbandoned(directory)) && `…/${basename(dirname(project))}`,
  ].filter(Boolean);
  const label = formatLabel(directory);
  return {
    id: path,
    location,
    label,
    description: details.join(' · '),
    iconPath: selectIcon(directory),
    tooltip: buildTooltip(label, usage, ...notices, reason, path),
    contextValue: isUnused(directory) ? 'leftBehind' : 'memory',
    accessibilityInformation: { label: [label, ...details].join(', ') },
    command: createCommand('openMemory', t('Open'), location),
  };
}

function formatLabel({ location, usedBy }: MeasuredDirectory): string {
  const listsProjects = usedBy.length > 1 && usedBy.length <= 3;
  return listsProjects ? usedBy.map((project) => basename(project)).join(', ') : location.name;
}

function formatSubagentScope({ path, project }: MemoryLocation): string {
  if (!project) return t('all projects');
  return basename(dirname(path)) === 'agent-memory' ? basename(project) : t('{0} (local)', basename(project));
}

function selectIcon({ location, usedBy, memory: { budget } }: MeasuredDirectory): vscode.ThemeIcon {
  if (budget.cutoff) return createThemeIcon('error', 'list.errorForeground');
  if (budget.usage >= NEAR_LIMIT || usedBy.length > 1) return createThemeIcon('warning', 'list.warningForeground');
  return createThemeIcon(location.enabled ? 'book' : 'circle-slash');
}

function buildGroup(id: string, label: string, icon: string, rows: DirectoryRow[], tooltip?: string): DirectoryRow[] {
  if (rows.length === 0) return [];
  const collapsibleState = id === 'codex' ? Collapsed : Expanded;
  const description = String(rows.length);
  return [{ id, label, description, tooltip, iconPath: createThemeIcon(icon), collapsibleState, children: rows }];
}
