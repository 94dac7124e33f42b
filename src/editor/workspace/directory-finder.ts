import * as vscode from 'vscode';
import {
  findNestedStartDirectories,
  listMemoryDirectories,
  type MemoryDirectoryList,
  type SubdirectorySearch,
} from '../../app/discovery';
import type { HostEnvironment } from '../../app/host';

/** Lists the memory directories on this host. Caches the slow part, which is each project's subdirectory search. */
export class DirectoryFinder {
  private readonly cachedSearches = new Map<string, Promise<string[]>>();
  private hasSearched = false;

  constructor(private readonly host: HostEnvironment) {}

  /** Skips the subdirectory search, so the result may lack subagent memory in a subdirectory. */
  listShallow(): Promise<MemoryDirectoryList> {
    return this.listDirectories(() => []);
  }

  /** Yields the complete list. The first call yields the shallow list before it. */
  async *listProgressively(): AsyncGenerator<MemoryDirectoryList> {
    if (!this.hasSearched) yield await this.listShallow();
    const list = await this.listDirectories((setup, isOpen) => {
      const key = `${isOpen} ${setup.start}`;
      const search = this.cachedSearches.get(key) ?? findNestedStartDirectories(setup, isOpen);
      this.cachedSearches.set(key, search);
      return search;
    });
    this.hasSearched = true;
    yield list;
  }

  clearSearchCache(): void {
    this.cachedSearches.clear();
  }

  private listDirectories(search: SubdirectorySearch): Promise<MemoryDirectoryList> {
    const { workspaceFolders = [], isTrusted } = vscode.workspace;
    const workspace = { open: workspaceFolders.map(({ uri }) => uri.fsPath), trusted: isTrusted };
    return listMemoryDirectories(this.host, workspace, search);
  }
}
