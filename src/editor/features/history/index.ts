import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import {
  countNewRecords,
  getLastSeenId,
  isRecording,
  markRecordsSeen,
  purgeHistory,
  readRecordChanges,
  readTimeline,
  updateTimeline,
  type Timeline,
} from '../../../app/history';
import type { MemoryLocation } from '../../../app/host';
import type { LocatedRecord } from '../../../app/undo';
import {
  describePurge,
  describeRecord,
  describeUnreadableRecords,
  filterTimeline,
  isUnseenRecord,
} from '../../../core/history/record';
import { maskSecrets } from '../../../core/secrets/detect';
import { addDisposable, addListener } from '../../disposables';
import type { Explorer } from '../../explorer';
import { chooseMemories, registerDirectoryCommand, type Selection } from '../../ui/choose';
import {
  createContextKeySetter,
  registerCommand,
  runCommand,
  showNotification,
  withErrorReporting,
} from '../../ui/commands';
import { RowView } from '../../ui/views';
import { coalesceCalls, createChangeDetector, serializeCalls } from '../../workspace/scheduling';
import type { WatchedDirectory } from '../../workspace/watched-directory';
import { Recorder, registerLosses } from './recorder';
import { buildDayGroups, buildLossGroup, type HistoryEntry, type HistoryRow } from './rows';
import { registerUndo } from './undo';

const RENDER_DELAY_MS = 100;

/** The active directory, every directory on this host, or one note. */
type HistoryScope = 'folder' | 'all' | { directory: WatchedDirectory; path: string };

/** The commands that show the view return it, for the editor tests. */
export function registerHistory(explorer: Explorer): void {
  const { store, diffs, finder } = explorer;
  const { host } = store;
  let selectedScope: HistoryScope = 'folder';
  let renderedRows: HistoryRow[] = [];
  const recorder = new Recorder(store);
  const rowView = new RowView('history', () => renderedRows);
  const { view } = rowView;
  const setScopeKey = createContextKeySetter('historyScope');
  const hasChanged = createChangeDetector();
  const timelinesByPath = new Map<string, Timeline>();
  /** Captured when the view becomes visible, so that the "new" marks remain until it is hidden. */
  const lastSeenIdsByPath = new Map<string, string>();
  const renderSerially = serializeCalls(() => render(selectedScope));
  const scheduleRender = addDisposable(coalesceCalls(() => withErrorReporting(renderSerially), RENDER_DELAY_MS));

  view.onDidChangeVisibility(({ visible }) => (visible ? scheduleRender() : lastSeenIdsByPath.clear()));
  addListener(vscode.window.onDidChangeWindowState, ({ focused }) => focused && scheduleRender());
  recorder.onDidChange(scheduleRender);
  store.onDidChangeActive(scheduleRender);
  registerLosses(explorer, recorder);
  registerUndo(explorer);
  registerCommand('showFolderHistory', () => showScope('folder'));
  registerCommand('showAllHistory', () => showScope('all'));
  registerCommand('showTimeline', async (...selection: Selection) => {
    const [{ directory, note }] = await chooseMemories(explorer, selection, t('Show the history of which memory?'));
    return showScope({ directory, path: note.path });
  });
  registerCommand('showHistoryDiffs', ({ location, record }: LocatedRecord) =>
    diffs.show(maskSecrets(describeRecord(record)), readRecordChanges({ host, location }, record)),
  );
  registerDirectoryCommand(store, 'purgeHistory', async ({ path }) =>
    showNotification(describePurge(await purgeHistory(host, path))),
  );

  async function showScope(scope: HistoryScope): Promise<RowView<HistoryRow>> {
    selectedScope = scope;
    setScopeKey(typeof scope === 'string' ? scope : 'memory');
    await runCommand('history.focus');
    await vscode.window.withProgress({ location: { viewId: 'memoryExplorer.history' } }, async () => {
      // If recording fails, the directory's existing records are still listed.
      for (const location of scope === 'all' ? await listAllLocations() : [])
        await updateTimeline({ host, location }).catch(() => undefined);
      await recorder.flush();
      await renderSerially();
    });
    return rowView;
  }

  async function listAllLocations(): Promise<MemoryLocation[]> {
    const directories = [...store.directories, ...(await finder.listShallow()).directories];
    return [...new Map(directories.map(({ location }) => [location.path, location])).values()];
  }

  async function render(scope: HistoryScope): Promise<void> {
    const directory = typeof scope === 'string' ? store.active : scope.directory;
    const notePath = typeof scope === 'string' ? undefined : scope.path;
    const newCount = directory && !view.visible ? countNewRecords(directory.target) : 0;
    view.title = newCount > 0 ? t('History · {0} new', newCount) : t('History');
    if (!view.visible) return;

    const locations = scope === 'all' ? await listAllLocations() : directory ? [directory.location] : [];
    const entryLists: HistoryEntry[][] = [];
    for (const location of locations) entryLists.push(await readEntries(location, notePath));
    const rows = buildDayGroups(entryLists.flat(), scope === 'all');
    const state = directory && recorder.getState(directory);
    const losses = state?.losses.filter(({ before }) => !notePath || before.path === notePath) ?? [];
    if (directory && losses.length > 0)
      rows.unshift(buildLossGroup({ directory, losses }, timelinesByPath.get(directory.path)?.records ?? []));

    const directoryName = store.directories.length > 1 ? directory?.location.name : undefined;
    view.description = scope === 'all' ? t('all projects') : (notePath ?? directoryName);
    const unreadableFiles = locations.flatMap(({ path }) => timelinesByPath.get(path)?.unreadableFiles ?? []);
    const notices = [
      !isRecording(host) && t('Recording is turned off, so only Memory Explorer’s own changes are listed.'),
      state?.errorMessage,
      unreadableFiles.length > 0 && describeUnreadableRecords(unreadableFiles),
    ];
    view.message = notices.filter(Boolean).join(' ') || undefined;
    const renderedValues = rows
      .flatMap((row) => [row, ...(row.children ?? [])])
      .flatMap(({ id, label, description }) => [id, label, description]);
    if (!hasChanged([scope, ...renderedValues])) return;
    renderedRows = rows;
    rowView.redraw();
  }

  /** Returns the entries that modify `notePath`. Without it, returns all, and marks them as seen if focused. */
  async function readEntries(location: MemoryLocation, notePath?: string): Promise<HistoryEntry[]> {
    const target = { host, location };
    const lastSeenId = lastSeenIdsByPath.get(location.path) ?? getLastSeenId(target);
    lastSeenIdsByPath.set(location.path, lastSeenId);
    const timeline = await readTimeline(target, timelinesByPath.get(location.path));
    timelinesByPath.set(location.path, timeline);
    if (!notePath && vscode.window.state.focused) markRecordsSeen(target, timeline.records);
    const records = notePath ? filterTimeline(timeline.records, notePath) : timeline.records;
    return records.map((record) => ({ location, record, isNew: isUnseenRecord(record, lastSeenId) }));
  }
}
