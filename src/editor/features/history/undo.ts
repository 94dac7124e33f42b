import { t } from '@vscode/l10n';
import type { MemoryLocation } from '../../../app/host';
import { findRecordToRevert, redoChange, undoChange, UndoConflictError, type LocatedRecord } from '../../../app/undo';
import { isAbsolutePath } from '../../../core/model/paths';
import { describeChangeEffect, prepareDirectoryForWrite, refreshAfterChange } from '../../edit/apply';
import type { Explorer } from '../../explorer';
import { withDirectory } from '../../ui/choose';
import { registerCommand, runCommand, showNotification } from '../../ui/commands';

const RECENT_LOCATIONS_KEY = 'shownFolders';
const MAX_RECENT_LOCATIONS = 20;

export function registerUndo(explorer: Explorer): void {
  const { store, context } = explorer;
  // The latest command may have modified a directory that is now closed.
  let recentLocations = context.workspaceState.get<MemoryLocation[]>(RECENT_LOCATIONS_KEY, []);
  const getOpenLocations = (): MemoryLocation[] => store.directories.map(({ location }) => location);
  const getAllLocations = (): MemoryLocation[] => [...getOpenLocations(), ...recentLocations];
  store.onDidChange(() => {
    const added = getOpenLocations().filter(({ path }) => !recentLocations.some((recent) => recent.path === path));
    if (added.length === 0) return;
    recentLocations = [...added, ...recentLocations].slice(0, MAX_RECENT_LOCATIONS);
    void context.workspaceState.update(RECENT_LOCATIONS_KEY, recentLocations);
  });
  registerCommand('undo', async (row?: Partial<LocatedRecord>) => {
    const { location, record } = (row?.record ? row : findRecordToRevert(store.host, getAllLocations(), 'undo')) ?? {};
    if (!location || !record) return showNotification(t('There is nothing to undo.'));
    const actions = { [t('Redo')]: () => runCommand('redo', { location }) };
    await revertAndNotify(explorer, { location, record }, (target) => undoChange(target, record.id), actions);
  });
  registerCommand('redo', async (row?: Partial<LocatedRecord>) => {
    const entry = findRecordToRevert(store.host, row?.location ? [row.location] : getAllLocations(), 'redo');
    if (!entry) return showNotification(t('There is nothing to redo.'));
    await revertAndNotify(explorer, entry, redoChange);
  });
}

/** Saves unsaved edits to the files of `record`, calls `revert`, and shows its result or its conflict. */
function revertAndNotify(
  { store, diffs }: Explorer,
  { location, record }: LocatedRecord,
  revert: typeof redoChange,
  actions?: Record<string, () => unknown>,
): Promise<void> {
  return withDirectory(store, location, async (directory) => {
    await prepareDirectoryForWrite(directory, record.steps.map(({ path }) => path).filter(isAbsolutePath));
    await directory.reload();
    const before = directory.saved;
    const newRecord = await revert(directory.target).catch(async (error: unknown) => {
      if (error instanceof UndoConflictError) await diffs.show(t('Written since'), [error.laterChange]);
      throw error;
    });
    await refreshAfterChange(directory, newRecord ?? record);
    if (!newRecord) return showNotification(t('Nothing to change.'));
    showNotification([t('{0}.', newRecord.title), ...describeChangeEffect(directory, before)].join(' '), actions);
  });
}
