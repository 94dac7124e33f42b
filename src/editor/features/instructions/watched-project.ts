import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { getRelativePath, resolveRealPath } from '../../../app/host';
import {
  IGNORE_FILES,
  inspectInstructions,
  needsRescan,
  scanSource,
  type InstructionSource,
} from '../../../app/instructions';
import type { RuleFinding } from '../../../core/rules/finding';
import type { StartupSnapshot } from '../../../storage/instructions/read-startup';
import type { ProjectScan } from '../../../storage/project-scan';
import { coalesceCalls, pollPaths, serializeCalls } from '../../workspace/scheduling';
import type { Store } from '../../workspace/store';
import type { WatchedDirectory } from '../../workspace/watched-directory';

const RELOAD_DELAY_MS = 120;
/** Builds and checkouts create files in bursts. */
const SCAN_DELAY_MS = 1000;

/** The instruction files and settings of one workspace folder, synchronized with the disk and with unsaved edits. */
export class WatchedProject implements vscode.Disposable {
  snapshot?: StartupSnapshot;
  findings: RuleFinding[] = [];
  scan?: ProjectScan;

  private scanState: 'disabled' | 'stale' | 'current' = 'disabled';
  private isScanning = false;
  private watchedPaths: ReadonlySet<string> = new Set();
  private readonly abortController = new AbortController();
  private readonly reload = serializeCalls(() => this.updateSnapshot());
  private readonly scheduleReload = coalesceCalls(() => this.reload(), RELOAD_DELAY_MS);
  private readonly scheduleScan = coalesceCalls(() => this.invalidateScan(), SCAN_DELAY_MS);
  private readonly poller = pollPaths(() => this.snapshot?.dependsOn ?? [], this.scheduleReload);

  constructor(
    private readonly store: Store,
    readonly workspaceFolder: vscode.WorkspaceFolder,
    private readonly onDidChange: () => void,
  ) {
    this.scheduleReload();
  }

  get memoryDirectory(): WatchedDirectory | undefined {
    return this.store.getWorkspaceMemory(this.workspaceFolder);
  }

  get source(): InstructionSource {
    const { store, workspaceFolder, scan } = this;
    return { host: store.host, cwd: workspaceFolder.uri.fsPath, trusted: vscode.workspace.isTrusted, scan };
  }

  /** Maps `realPath` to a URI under the workspace folder's own path, which may be a symlink. */
  getUri(realPath: string): vscode.Uri {
    const relativePath = this.snapshot && getRelativePath(this.snapshot.start, realPath);
    return vscode.Uri.file(relativePath ? join(this.workspaceFolder.uri.fsPath, relativePath) : realPath);
  }

  enableScan(): void {
    if (this.scanState === 'disabled') this.invalidateScan();
  }

  handleChange({ fsPath }: vscode.Uri): void {
    if (this.scan && IGNORE_FILES.includes(basename(fsPath))) this.scheduleScan();
    else if (this.watchedPaths.has(resolveRealPath(fsPath))) this.scheduleReload();
  }

  handleCreateOrDelete({ fsPath }: vscode.Uri): void {
    const relativePath = getRelativePath(this.workspaceFolder.uri.fsPath, fsPath);
    if (!relativePath || !this.snapshot) return;
    const path = join(this.snapshot.start, relativePath);
    if (this.watchedPaths.has(path)) this.scheduleReload();
    if (this.scanState !== 'disabled' && (!this.scan || needsRescan(this.scan, path))) this.scheduleScan();
  }

  dispose(): void {
    this.abortController.abort();
    vscode.Disposable.from(this.poller, this.scheduleReload, this.scheduleScan).dispose();
  }

  private invalidateScan(): void {
    this.scanState = 'stale';
    this.scheduleReload();
  }

  private async updateSnapshot(): Promise<void> {
    const documents = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
    const unsavedTexts = new Map(documents.map((document) => [resolveRealPath(document.fileName), document.getText()]));
    const { snapshot, findings, watchedPaths } = await inspectInstructions({ ...this.source, unsavedTexts });
    if (this.abortController.signal.aborted) return;
    this.snapshot = snapshot;
    this.findings = findings;
    this.watchedPaths = watchedPaths;
    // `unmatched-paths` needs the scan even while the view is closed.
    const hasScopedRule = snapshot.files.some(({ scope, location }) => scope && location.owner === 'project');
    if (hasScopedRule && this.scanState === 'disabled') this.scheduleScan();
    this.onDidChange();
    if (this.scanState === 'stale' && !this.isScanning) void this.runScan();
  }

  /** Runs outside `updateSnapshot`, so that diagnostics for unsaved edits never wait for a scan. */
  private async runScan(): Promise<void> {
    this.isScanning = true;
    this.scanState = 'current';
    this.scan = await scanSource(this.source, this.abortController.signal).finally(() => (this.isScanning = false));
    await this.reload();
  }
}
