import { hash, randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { runInSlices } from '../../../app/host';
import { getReviewDependencies, ReviewSession, type Review } from '../../../app/review';
import { readUsage } from '../../../app/transcripts';
import { getErrorMessage, UserError } from '../../../core/errors';
import { maskSecrets } from '../../../core/secrets/detect';
import type { Task } from '../../../core/task';
import type { Page, PageRequest } from '../../../webview/protocol';
import type { Explorer } from '../../explorer';
import { withErrorReporting } from '../../ui/commands';
import { toRange } from '../../ui/documents';
import { withReadingProgress } from '../../ui/reading-progress';
import { coalesceCalls, pollPaths, serializeCalls } from '../../workspace/scheduling';
import type { WatchedDirectory } from '../../workspace/watched-directory';
import { buildPage, type PageContext } from './page';

export const REVIEW_VIEW = 'memoryExplorer.review';
const RENDER_DELAY_MS = 150;

/** The Review page of one directory. While visible, it is rendered again whenever the directory changes. */
export class ReviewPanel implements vscode.Disposable {
  isDisposed = false;
  private page?: Page;
  private actions = new Map<string, () => unknown>();
  private isWebviewReady = false;
  private readonly refresh = serializeCalls(() => this.render());
  private readonly session = new ReviewSession();
  private readonly panel: vscode.WebviewPanel;

  constructor(
    private readonly explorer: Explorer,
    readonly directory: WatchedDirectory,
    private readonly stateChanged: vscode.EventEmitter<void>,
    restoredPanel?: vscode.WebviewPanel,
  ) {
    const { context, store } = explorer;
    const getAssetUri = (path: string): vscode.Uri => vscode.Uri.joinPath(context.extensionUri, path);
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    this.panel =
      restoredPanel ??
      vscode.window.createWebviewPanel(REVIEW_VIEW, t('Memory Review'), vscode.ViewColumn.Active, options);
    this.panel.iconPath = getAssetUri('media/icons/icon.png');
    const { webview } = this.panel;
    const localResourceRoots = ['dist', 'media/styles'].map(getAssetUri);
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    webview.html = buildHtml(webview, getAssetUri('dist/webview.js'), getAssetUri('media/styles/review.css'));

    const dependencies = getReviewDependencies(directory.target);
    const scheduleRefresh = coalesceCalls(() => this.panel.visible && this.refresh(), RENDER_DELAY_MS);
    const subscriptions = vscode.Disposable.from(
      scheduleRefresh,
      store.onDidChange(() => (store.directories.includes(directory) ? scheduleRefresh() : this.dispose())),
      pollPaths(() => dependencies, scheduleRefresh),
      this.panel.onDidChangeViewState(() => {
        this.session.invalidateProject();
        scheduleRefresh();
      }),
      webview.onDidReceiveMessage((request: PageRequest) => this.handleRequest(request)),
    );
    this.panel.onDidDispose(() => {
      this.isDisposed = true;
      subscriptions.dispose();
    });
  }

  /** Git and the transcripts can be slow, so the page is rendered both before and after reading them. */
  async show(): Promise<void> {
    this.panel.reveal();
    this.session.invalidateProject();
    await this.refresh();
    await readEvidence(this.session, this.directory);
    await this.refresh();
  }

  dispose(): void {
    this.panel.dispose();
  }

  private async render(): Promise<void> {
    const actions = new Map<string, () => unknown>();
    const page = await reviewSnapshot(this.session, this.directory)
      .then((review) => runInSlices(buildPage(review, this.createPageContext(actions))))
      .catch((error: unknown): Page => ({ title: t('Memory Review'), subtitle: getErrorMessage(error), actions: [] }));
    await runInSlices(sanitizeStrings(page));
    // An unchanged page is not posted: replacing the DOM between mousedown and mouseup would lose the click.
    const hasChanged = JSON.stringify(page) !== JSON.stringify(this.page);
    this.page = page;
    this.actions = actions;
    if (hasChanged) this.postPage();
  }

  private createPageContext(actions: Map<string, () => unknown>): PageContext {
    return {
      explorer: this.explorer,
      directory: this.directory,
      openLocation: ({ note, line }, file) => {
        const uri = file ? vscode.Uri.file(file) : this.directory.getUri(note.path);
        const start = note.lines.getStartOffset(line);
        const viewColumn =
          this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
        return vscode.window.showTextDocument(uri, { viewColumn, selection: toRange(note, { start, end: start }) });
      },
      registerAction: (name, label, run, hint) => {
        // `name` can contain text from a file, which `sanitizeStrings` would modify.
        const id = hash('sha256', name).slice(0, 16);
        actions.set(id, run);
        return { id, label, hint };
      },
      updateState: async (update) => {
        await update(this.directory.target);
        this.stateChanged.fire();
        await this.refresh();
      },
    };
  }

  private async handleRequest(request: PageRequest): Promise<void> {
    this.isWebviewReady = true;
    await withErrorReporting(() => (request.kind === 'ready' ? this.postPage() : this.actions.get(request.id)?.()));
  }

  private postPage(): void {
    if (this.page && this.isWebviewReady && !this.isDisposed) void this.panel.webview.postMessage(this.page);
  }
}

/** Reads the session's evidence, with a cancellable progress notification. Restricted Mode skips git. */
export function readEvidence(session: ReviewSession, { target, memory }: WatchedDirectory): Promise<void> {
  return session.readEvidence(target, memory, {
    allowsGit: vscode.workspace.isTrusted,
    loadUsage: () => withReadingProgress((options) => readUsage(target.host, target.location, options)),
  });
}

/** Reviews the directory's content, including unsaved edits. */
export async function reviewSnapshot(session: ReviewSession, directory: WatchedDirectory): Promise<Review> {
  if (directory.readError) throw new UserError('unreadable', directory.readError);
  return session.review(directory.target, directory.memory);
}

/** Control characters, and bidi controls that would reorder the displayed text. */
const UNSAFE_CHARACTERS = /(?![\t\n])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** Returns the empty page. It never contains text from a memory, and its policy blocks all network access. */
function buildHtml(webview: vscode.Webview, script: vscode.Uri, style: vscode.Uri): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  return `<!doctype html>
<html lang="${vscode.env.language}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${webview.asWebviewUri(style).toString()}">
  </head>
  <body>
    <main><p class="subtitle" role="status">${t('Reviewing…')}</p></main>
    <script nonce="${nonce}" src="${webview.asWebviewUri(script).toString()}"></script>
  </body>
</html>`;
}

/** Masks secrets and replaces control characters in every string nested in `view`, in place. */
function* sanitizeStrings(view: object): Task<void> {
  for (const [key, value] of Object.entries(view)) {
    if (typeof value === 'object') yield* sanitizeStrings(value);
    if (typeof value === 'string')
      yield Reflect.set(view, key, maskSecrets(value).replaceAll('\r', '').replace(UNSAFE_CHARACTERS, '\uFFFD'));
  }
}
