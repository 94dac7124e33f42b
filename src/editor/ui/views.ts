import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { addDisposable, createEmitter } from '../disposables';

export interface TreeRow<Row> extends vscode.TreeItem {
  children?: Row[];
  /** Replaces `children` where building them is slow. */
  getChildren?: () => Row[];
}

/** The tree view `memoryExplorer.<name>`, whose rows are their own tree items. */
export class RowView<Row extends TreeRow<Row>> implements vscode.TreeDataProvider<Row> {
  readonly view: vscode.TreeView<Row>;
  private readonly changeEmitter = createEmitter();
  readonly onDidChangeTreeData = this.changeEmitter.event;
  readonly redraw = (): void => this.changeEmitter.fire();
  readonly getTreeItem = (row: Row): Row => row;

  constructor(
    name: string,
    private readonly getRoots: () => Row[],
    manageCheckboxStateManually = false,
  ) {
    const options = { treeDataProvider: this, manageCheckboxStateManually };
    this.view = addDisposable(vscode.window.createTreeView(`memoryExplorer.${name}`, options));
  }

  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children ?? parent.getChildren?.() ?? []) : this.getRoots();
  }
}

export function createThemeIcon(id: string, colorId?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, colorId ? new vscode.ThemeColor(colorId) : undefined);
}

export function createOpenCommand(uri: vscode.Uri): vscode.Command {
  return { command: 'vscode.open', title: t('Open'), arguments: [uri] };
}
