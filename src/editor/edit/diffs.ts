import * as vscode from 'vscode';
import { joinMoves, type FileChange } from '../../core/change/change';
import { INDEX } from '../../core/model/paths';
import { maskSecrets } from '../../core/secrets/detect';
import { stripBom } from '../../core/text/lines';
import { keepWalkthroughOpen, listTabs } from '../ui/documents';
import { ReadOnlyDocuments } from '../ui/read-only';

/** VS Code loads every file of a multi-file diff at once. */
const MAX_FILE_COUNT = 60;

/** Shows one change at a time as a read-only multi-file diff, with the index first and secrets masked. */
export class Diffs {
  private readonly documents = new ReadOnlyDocuments('memory-explorer-diff');
  private title?: string;
  private pendingOpen?: Promise<unknown>;

  async show(title: string, steps: readonly FileChange[]): Promise<void> {
    await this.close();
    const resources = joinMoves(steps)
      .toSorted((a, b) => Number(b.path === INDEX) - Number(a.path === INDEX))
      .slice(0, MAX_FILE_COUNT)
      .map(({ path, before, after, movedFrom }) => {
        const left = this.addDocument(movedFrom ?? path, before);
        const right = this.addDocument(path, after);
        return [right ?? left, left, right];
      });
    if (resources.length === 0) return;
    this.title = title;
    const openDiff = (): unknown => vscode.commands.executeCommand('vscode.changes', title, resources);
    this.pendingOpen = keepWalkthroughOpen().then(openDiff);
    await this.pendingOpen;
  }

  async close(): Promise<void> {
    // A proposal can be applied before its diff has opened.
    await this.pendingOpen?.catch(() => undefined);
    const { title } = this;
    this.title = undefined;
    this.documents.clear();
    const diffTabs = listTabs().filter(
      (tab) => title && tab.label.startsWith(title) && !(tab.input instanceof vscode.TabInputText),
    );
    if (diffTabs.length > 0) await vscode.window.tabGroups.close(diffTabs, true);
  }

  /** Masks lazily, one document per request, so that a large change does not block the extension host. */
  private addDocument(path: string, text: string | null): vscode.Uri | undefined {
    return text === null ? undefined : this.documents.add(path, () => maskSecrets(stripBom(text)));
  }
}
