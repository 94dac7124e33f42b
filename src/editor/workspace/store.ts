import * as vscode from 'vscode';
import type { HostEnvironment, MemoryLocation } from '../../app/host';
import { findEnclosingLocation, locateOwnMemory } from '../../app/open-directory';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import { isMarkdown } from '../../core/model/paths';
import { addDisposable, addListener, createEmitter } from '../disposables';
import { isSameText, listTextTabs } from '../ui/documents';
import { onDidChangeWorkspace } from './host';
import { pollPaths } from './scheduling';
import { WatchedDirectory, type Origin } from './watched-directory';

export interface OpenNote {
  directory: WatchedDirectory;
  memory: Memory;
  note: Note;
}

/** The memory directories that this window shows. */
export class Store {
  /** Those of the workspace folders come first. */
  directories: WatchedDirectory[] = [];

  private lastActive?: WatchedDirectory;
  /** Indexed by `WorkspaceFolder.index`. */
  private workspaceDirectories: WatchedDirectory[] = [];
  private readonly changeEmitter = createEmitter();
  private readonly activeEmitter = createEmitter();

  /** Fires when a directory is added or removed, or its content changes. */
  readonly onDidChange = this.changeEmitter.event;
  readonly fireChangeEvent = (): void => this.changeEmitter.fire();
  readonly onDidChangeActive = this.activeEmitter.event;

  constructor(readonly host: HostEnvironment) {
    const { workspace, window } = vscode;
    const handleDocumentChange = (document: vscode.TextDocument): void =>
      this.findDirectory(document.uri)?.handleDocumentChange(document);
    const getDependencies = (): string[] => this.directories.flatMap(({ location }) => location.dependencyPaths);
    this.resolveLocations();
    this.syncWithEditors();
    addDisposable({ dispose: () => this.directories.forEach((directory) => directory.dispose()) });
    addDisposable(pollPaths(getDependencies, () => this.resolveLocations()));
    addListener(onDidChangeWorkspace, () => this.resolveLocations());
    addListener(workspace.onDidChangeTextDocument, ({ document }) => handleDocumentChange(document));
    addListener(workspace.onDidCloseTextDocument, handleDocumentChange);
    addListener(window.onDidChangeVisibleTextEditors, () => this.syncWithEditors());
    addListener(window.onDidChangeActiveTextEditor, () => this.syncWithEditors());
    addListener(window.tabGroups.onDidChangeTabs, ({ closed }) => closed.length > 0 && this.handleClosedTabs(closed));
    addListener(window.onDidChangeWindowState, ({ focused }) => {
      if (focused) for (const directory of this.directories) void directory.reload();
    });
  }

  /** The directory that the meter shows and commands act on: that of the active file, or of its project. */
  get active(): WatchedDirectory | undefined {
    return this.lastActive && this.directories.includes(this.lastActive) ? this.lastActive : this.directories[0];
  }

  getWorkspaceMemory({ index }: vscode.WorkspaceFolder): WatchedDirectory | undefined {
    return this.workspaceDirectories[index];
  }

  /** Returns the innermost directory that contains the note at `uri`. */
  findDirectory(uri: vscode.Uri): WatchedDirectory | undefined {
    return this.directories
      .filter((directory) => directory.getNotePath(uri))
      .sort((a, b) => b.path.length - a.path.length)[0];
  }

  findNote(uri: vscode.Uri): OpenNote | undefined {
    const directory = this.findDirectory(uri);
    const note = directory?.memory.notes.get(directory.getNotePath(uri) ?? '');
    return directory && note && { directory, memory: directory.memory, note };
  }

  /** Returns undefined while the note's text differs from that of `document`, because offsets would be wrong. */
  getDocumentNote(document: vscode.TextDocument): OpenNote | undefined {
    const openNote = this.findNote(document.uri);
    return openNote?.directory.isComplete && isSameText(document.getText(), openNote.note.text) ? openNote : undefined;
  }

  /** Adds the directory that the user picked, and makes it the active one. */
  open(location: MemoryLocation): WatchedDirectory {
    const directory = this.addDirectory(location, 'picked');
    directory.isExplicit = true;
    this.lastActive = directory;
    this.changeEmitter.fire();
    this.activeEmitter.fire();
    return directory;
  }

  close(directory: WatchedDirectory): void {
    this.directories = this.directories.filter((other) => other !== directory);
    directory.dispose();
    this.changeEmitter.fire();
  }

  /** Resolves the memory location of each workspace folder again, for example after a settings change. */
  resolveLocations(): void {
    const { workspaceFolders = [], isTrusted } = vscode.workspace;
    this.workspaceDirectories = workspaceFolders.map(({ uri }) => {
      const location = locateOwnMemory(this.host, uri.fsPath, isTrusted);
      const directory = this.addDirectory(location, 'workspace');
      const hasChanged = JSON.stringify(directory.location) !== JSON.stringify(location);
      directory.location = location;
      directory.origin = 'workspace';
      if (hasChanged) void directory.reload();
      return directory;
    });
    for (const directory of this.directories)
      if (directory.origin === 'workspace' && !this.workspaceDirectories.includes(directory)) this.close(directory);
    this.directories = [...new Set([...this.workspaceDirectories, ...this.directories])];
    this.changeEmitter.fire();
  }

  private addDirectory(location: MemoryLocation, origin: Origin): WatchedDirectory {
    const existing = this.directories.find(({ path }) => path === location.path);
    if (existing?.origin === 'editor') existing.origin = origin;
    if (existing) return existing;
    const directory = new WatchedDirectory(this.host, location, origin, this.fireChangeEvent);
    this.directories = [...this.directories, directory];
    return directory;
  }

  /** Adds the directories of visible memory files, and updates the active directory. */
  private syncWithEditors(): void {
    for (const { uri } of vscode.window.visibleTextEditors.map(({ document }) => document)) {
      if (uri.scheme !== 'file' || !isMarkdown(uri.path) || this.findDirectory(uri)) continue;
      const location = findEnclosingLocation(this.host, uri.fsPath);
      if (location) this.addDirectory(location, 'editor');
    }
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (uri) {
      const project = vscode.workspace.getWorkspaceFolder(uri);
      this.lastActive = this.findDirectory(uri) ?? (project && this.getWorkspaceMemory(project)) ?? this.lastActive;
    }
    this.activeEmitter.fire();
  }

  /** When its last tab closes, a picked directory becomes inactive and a directory of origin `editor` is removed. */
  private handleClosedTabs(closedTabs: readonly vscode.Tab[]): void {
    const hasTab = (directory: WatchedDirectory, tabs?: readonly vscode.Tab[]): boolean =>
      listTextTabs(tabs).some(({ uri }) => directory.getNotePath(uri));
    const { lastActive } = this;
    if (lastActive?.origin === 'picked' && hasTab(lastActive, closedTabs) && !hasTab(lastActive)) {
      this.lastActive = undefined;
      this.activeEmitter.fire();
    }
    for (const directory of this.directories)
      if (directory.origin === 'editor' && !hasTab(directory)) this.close(directory);
  }
}
