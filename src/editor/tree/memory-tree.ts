import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Note } from '../../core/model/note';
import { INDEX } from '../../core/model/paths';
import { addDisposable, createEmitter } from '../disposables';
import type { Problems } from '../problems/problems';
import { createContextKeySetter, registerCommand, runCommand } from '../ui/commands';
import { toRange } from '../ui/documents';
import { coalesceCalls, createChangeDetector } from '../workspace/scheduling';
import type { Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';
import { buildRowTooltip, provideFileDecoration, toTreeItem } from './items';
import { buildRows, patchRows, type Row, type RowOrder } from './rows';

const ORDER_KEY = 'order';
const REVEAL_DELAY_MS = 50;
/** While the user types, rows are rebuilt at most once in this interval. */
const EDIT_DELAY_MS = 250;

/** The Memory view. */
export class MemoryTree implements vscode.TreeDataProvider<Row> {
  readonly view: vscode.TreeView<Row>;
  /** Adds a plain-text paragraph to the tooltip of each topic. */
  describeTopic?: (directory: WatchedDirectory, note: Note) => Promise<string | undefined>;
  /** Sorts each group by ascending key instead of in the order of the index. Call `redraw` after changing it. */
  getSortKey?: (directory: WatchedDirectory, note: Note) => number;
  /** Undefined until VS Code requests the rows after a redraw. */
  private roots?: Row[];
  private readonly hasLayoutChanged = createChangeDetector();
  private readonly hasSnapshotChanged = createChangeDetector();
  private readonly setIndexOrder = createContextKeySetter('indexOrder');
  private readonly setState = createContextKeySetter('state');
  private readonly changeEmitter = createEmitter<Row[] | undefined>();
  private readonly scheduleRowUpdate = addDisposable(coalesceCalls(() => this.updateRows(), EDIT_DELAY_MS));
  readonly onDidChangeTreeData = this.changeEmitter.event;
  readonly getTreeItem = toTreeItem;

  constructor(
    private readonly store: Store,
    private readonly problems: Problems,
    private readonly globalState: vscode.Memento,
    dragAndDropController: vscode.TreeDragAndDropController<Row>,
  ) {
    const options = { treeDataProvider: this, canSelectMany: true, dragAndDropController };
    this.view = addDisposable(vscode.window.createTreeView('memoryExplorer.memory', options));
    const scheduleReveal = addDisposable(coalesceCalls(() => this.revealActiveFile(), REVEAL_DELAY_MS));
    addDisposable(vscode.window.registerFileDecorationProvider({ provideFileDecoration }));
    store.onDidChange(() => this.refresh());
    problems.onDidChangeSeverities(() => this.updateBadge());
    store.onDidChangeActive(scheduleReveal);
    this.view.onDidChangeVisibility(scheduleReveal);
    registerCommand('openRow', openRow);
    registerCommand('showInIndexOrder', () => this.setOrder('index'));
    registerCommand('groupByType', () => this.setOrder('type'));
    this.refresh();
  }

  getChildren(parent?: Row): Row[] {
    if (!parent) return (this.roots ??= this.buildRoots());
    const { kind, children = [] } = parent;
    const getKey = ({ directory, note }: Row): number => (note && this.getSortKey?.(directory, note)) ?? 0;
    return kind === 'group' && this.getSortKey ? children.toSorted((a, b) => getKey(a) - getKey(b)) : children;
  }

  getParent({ parent }: Row): Row | undefined {
    return parent?.kind === 'directory' && !this.getChildren().includes(parent) ? undefined : parent;
  }

  async resolveTreeItem(item: vscode.TreeItem, row: Row): Promise<vscode.TreeItem> {
    const { directory, note, kind } = row;
    const paragraph = note && kind === 'topic' ? await this.describeTopic?.(directory, note) : undefined;
    return Object.assign(item, { tooltip: buildRowTooltip(row, paragraph) });
  }

  private get order(): RowOrder {
    return this.globalState.get<RowOrder>(ORDER_KEY, 'type');
  }

  private async setOrder(order: RowOrder): Promise<void> {
    await this.globalState.update(ORDER_KEY, order);
    this.updateRows();
  }

  /** The row of a directory is omitted if it is the only one and belongs to the workspace. */
  private buildRoots(): Row[] {
    const roots = this.store.directories.map((directory) => buildRows(directory, this.order));
    const [first] = roots;
    return roots.length === 1 && first?.directory.origin === 'workspace' ? (first.children ?? []) : roots;
  }

  private refresh(): void {
    const { directories } = this.store;
    this.updateBadge();
    const description = directories.length === 1 ? directories[0]?.location.name : undefined;
    if (description !== this.view.description) this.view.description = description;
    // VS Code shows the welcome text until the first rows arrive, so `empty` must wait for the complete read.
    const isEmpty = directories.every(({ isComplete, memory }) => isComplete && memory.notes.size === 0);
    this.setState(directories.length === 0 ? 'noFolder' : isEmpty ? 'empty' : 'rows');
    const hasUnsavedEdits = directories.some(({ memory, saved }) => memory !== saved);
    if (hasUnsavedEdits) this.scheduleRowUpdate();
    else this.updateRows();
  }

  private updateBadge(): void {
    const count = this.store.directories
      .flatMap(({ findings }) => findings.map((finding) => this.problems.getLevel(finding)))
      .filter((level) => level !== undefined && level !== vscode.DiagnosticSeverity.Hint).length;
    if (count === (this.view.badge?.value ?? 0)) return;
    const tooltip = count === 1 ? t('1 problem') : t('{0} problems', count);
    this.view.badge = count > 0 ? { value: count, tooltip } : undefined;
  }

  /** Renders only the changed rows where possible: a redraw costs time per row, and cancels a click or a drag. */
  private updateRows(): void {
    this.setIndexOrder(this.order === 'index');
    const { directories } = this.store;
    const metadata = directories.map(({ location, origin, isComplete }) => [location, origin, isComplete]);
    const hasLayoutChanged = this.hasLayoutChanged([this.order, ...directories, JSON.stringify(metadata)]);
    if (!this.hasSnapshotChanged(directories.map(({ memory }) => memory)) && !hasLayoutChanged) return;
    const canPatch = !hasLayoutChanged && this.view.visible;
    const changedRows = canPatch && this.roots && patchRows(this.roots, this.buildRoots());
    // A changed note can change its sort key.
    if (!changedRows || (this.getSortKey && changedRows.length > 0)) this.redraw();
    else if (changedRows.length > 0) this.changeEmitter.fire(changedRows);
  }

  redraw(): void {
    this.roots = undefined;
    this.changeEmitter.fire(undefined);
  }

  private async revealActiveFile(): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const openNote = uri && this.view.visible ? this.store.findNote(uri) : undefined;
    if (!openNote) return;
    const opensActiveFile = (row: Row): boolean =>
      row.directory === openNote.directory && row.kind !== 'notice' && getRowPath(row) === openNote.note.path;
    if (this.view.selection.some(opensActiveFile)) return;
    const row = listLeafRows(this.getChildren()).find(opensActiveFile);
    // `reveal` rejects if the row has been removed in the meantime.
    if (row) await this.view.reveal(row).then(undefined, () => undefined);
  }
}

function listLeafRows(rows: Row[]): Row[] {
  return rows.flatMap((row) => (row.children ? listLeafRows(row.children) : row));
}

/** Returns the path of the note that `row` opens. */
function getRowPath({ note }: Row): string {
  return note?.path ?? INDEX;
}

async function openRow(row: Row): Promise<unknown> {
  const { kind, directory, memory, note, item } = row;
  if (kind === 'notice') return runCommand('explainFolder', row);
  if (kind === 'cutoff') return runCommand('goToCutoff', { directory });
  const selection =
    !note && item ? toRange(memory.index, { start: memory.index.lines.getStartOffset(item.start) }) : undefined;
  // The focus stays in the tree, as in the Explorer view, so that the tree's key bindings keep working.
  const options = { selection, preserveFocus: true };
  return vscode.commands.executeCommand('vscode.open', directory.getUri(getRowPath(row)), options);
}
