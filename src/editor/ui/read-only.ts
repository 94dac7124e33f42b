import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { tryReadText } from '../../app/open-directory';
import { toForwardSlashes } from '../../core/model/paths';
import { addDisposable, addListener, createEmitter } from '../disposables';

/** Virtual documents under their own URI scheme. They are not editable and get no diagnostics or fixes. */
export class ReadOnlyDocuments {
  private readonly changeEmitter = createEmitter<vscode.Uri>();
  private readonly contents = new Map<string, () => string>();
  private nextId = 1;

  /** @param getCurrentText Supplies mutable content. Without it, a document keeps the content passed to `add`. */
  constructor(
    private readonly scheme: string,
    getCurrentText?: (uri: vscode.Uri) => string | undefined,
  ) {
    const provideTextDocumentContent = (uri: vscode.Uri): string =>
      getCurrentText?.(uri) ?? this.contents.get(uri.query)?.() ?? '';
    const provider = { onDidChange: this.changeEmitter.event, provideTextDocumentContent };
    addDisposable(vscode.workspace.registerTextDocumentContentProvider(scheme, provider));
    if (getCurrentText) addListener(vscode.window.onDidChangeVisibleTextEditors, () => this.refresh());
  }

  /** `name` is the label of the tab. */
  createUri(name: string, query: string): vscode.Uri {
    return vscode.Uri.from({ scheme: this.scheme, path: `/${toForwardSlashes(name).replace(/^\/+/, '')}`, query });
  }

  /** `getText` is called when VS Code loads the document. */
  add(name: string, getText: () => string): vscode.Uri {
    const query = String(this.nextId++);
    this.contents.set(query, getText);
    return this.createUri(name, query);
  }

  clear(): void {
    this.contents.clear();
  }

  /** Reloads only visible documents: VS Code can hang when a hidden one is updated. */
  refresh(): void {
    for (const { document } of vscode.window.visibleTextEditors)
      if (document.uri.scheme === this.scheme) this.changeEmitter.fire(document.uri);
  }
}

/** Opens Codex's memory files read-only, because Codex generates them. */
export class CodexFiles extends ReadOnlyDocuments {
  constructor() {
    super('memory-explorer-codex', ({ query }) => tryReadText(query) ?? t('{0} does not exist.', query));
  }

  getFileUri(file: string): vscode.Uri {
    return this.createUri(file, file);
  }
}
