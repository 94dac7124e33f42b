import { join } from 'node:path';
import * as vscode from 'vscode';
import { getRelativePath, resolveRealPath, type HostEnvironment, type MemoryLocation } from '../../app/host';
import {
  checkMemory,
  createEmptyMemory,
  readCheckedMemory,
  readDirectoryIdentity,
  readIndexOnly,
} from '../../app/open-directory';
import type { MemoryTarget } from '../../app/target';
import { getErrorMessage } from '../../core/errors';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import { INDEX, isMarkdown } from '../../core/model/paths';
import type { RuleFinding } from '../../core/rules/finding';
import { toRange } from '../ui/documents';
import { coalesceCalls, pollPaths, serializeCalls } from './scheduling';

/** Why a directory is shown: it belongs to a workspace folder, the user picked it, or one of its files is open. */
export type Origin = 'workspace' | 'picked' | 'editor';

const EDIT_DELAY_MS = 80;
const RELOAD_DELAY_MS = 20;

/** One memory directory, synchronised with the disk and with unsaved edits. */
export class WatchedDirectory implements vscode.Disposable {
  /** The content on disk, which is what Claude loads. */
  saved: Memory;
  /** False while only the index has been read. The budget is valid then, but findings are not. */
  isComplete = false;
  /** The error message of the last read, if it failed. */
  readError?: string;
  /** The user opened or picked this directory, or consented to writing to it. */
  isExplicit: boolean;
  /** Reads the directory again. Only modified files are read and parsed. */
  readonly reload = serializeCalls(() => this.readFromDisk());

  private cachedMemory?: Memory;
  private isDisposed = false;
  private watcher?: { identity: string; disposable: vscode.Disposable };
  /** `path`, and its real path if that differs. */
  private rootPaths: string[];
  /** Links and diagnostics need a URI per topic after each edit, and a `Uri` caches its serialisation. */
  private readonly cachedUris = new Map<string, vscode.Uri>();
  private readonly scheduleReload = coalesceCalls(() => this.reload(), RELOAD_DELAY_MS);
  private readonly scheduleChangeEvent = coalesceCalls(() => this.onChange(), EDIT_DELAY_MS);
  private readonly poller: vscode.Disposable;

  constructor(
    private readonly host: HostEnvironment,
    public location: MemoryLocation,
    public origin: Origin,
    private readonly onChange: () => void,
  ) {
    this.isExplicit = origin !== 'workspace';
    this.rootPaths = [location.path];
    this.saved = readIndexOnly(host, location);
    this.poller = pollPaths(() => [this.path, join(this.path, INDEX)], this.scheduleReload);
    this.scheduleReload();
  }

  get path(): string {
    return this.location.path;
  }

  /** The argument for use cases in src/app. */
  get target(): MemoryTarget {
    return { host: this.host, location: this.location, isExplicit: this.isExplicit, cachedNotes: this.saved.notes };
  }

  /** The content including unsaved edits. */
  get memory(): Memory {
    if (this.cachedMemory) return this.cachedMemory;
    const editedNotes = new Map<string, Note>();
    for (const document of vscode.workspace.textDocuments) {
      const note = document.isDirty ? this.saved.notes.get(this.getNotePath(document.uri) ?? '') : undefined;
      if (note && !note.file.problem) editedNotes.set(note.path, note.withText(document.getText()));
    }
    return (this.cachedMemory = this.saved.withNotes(editedNotes));
  }

  /** The findings of the memory rules in `memory`. */
  get findings(): RuleFinding[] {
    return this.isComplete ? checkMemory(this.memory) : [];
  }

  /** Returns the relative path of `uri` if it is a Markdown file in this directory. */
  getNotePath(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== 'file' || !isMarkdown(uri.path)) return undefined;
    return this.rootPaths.map((rootPath) => getRelativePath(rootPath, uri.fsPath)).find(Boolean);
  }

  /** If the directory is a symbolic link, prefers the URI under which the note at `path` is open. */
  getUri(path: string): vscode.Uri {
    const document =
      this.rootPaths.length > 1 && vscode.workspace.textDocuments.find(({ uri }) => this.getNotePath(uri) === path);
    if (document) return document.uri;
    const uri = this.cachedUris.get(path) ?? vscode.Uri.file(join(this.path, path));
    this.cachedUris.set(path, uri);
    return uri;
  }

  findReferencesTo(path: string): vscode.Location[] {
    return this.memory
      .findReferencesTo(path)
      .map(({ note, reference }) => new vscode.Location(this.getUri(note.path), toRange(note, reference)));
  }

  /** Call when a document of this directory is edited, saved, reloaded or closed. */
  handleDocumentChange({ isDirty }: vscode.TextDocument): void {
    this.cachedMemory = undefined;
    this.scheduleChangeEvent();
    if (!isDirty) this.scheduleReload();
  }

  dispose(): void {
    this.isDisposed = true;
    vscode.Disposable.from(this.poller, this.scheduleReload, this.scheduleChangeEvent).dispose();
    this.watcher?.disposable.dispose();
  }

  private async readFromDisk(): Promise<void> {
    if (this.isDisposed) return;
    this.rootPaths = [...new Set([this.path, resolveRealPath(this.path)])];
    try {
      this.saved = await readCheckedMemory(this.target);
      this.readError = undefined;
      this.updateWatcher();
    } catch (error) {
      this.saved = createEmptyMemory(this.target);
      this.readError = getErrorMessage(error);
    }
    this.cachedMemory = undefined;
    this.isComplete = true;
    if (!this.isDisposed) this.onChange();
  }

  /** A watcher is bound to the directory's inode, so a created or replaced directory needs a new one. */
  private updateWatcher(): void {
    const identity = readDirectoryIdentity(this.path);
    if (this.isDisposed || this.watcher?.identity === identity) return;
    this.watcher?.disposable.dispose();
    const pattern = new vscode.RelativePattern(vscode.Uri.file(this.path), '**');
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    for (const onEvent of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) onEvent(this.scheduleReload);
    this.watcher = { identity, disposable: watcher };
  }
}
