import { setImmediate } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { Diffs } from './edit/diffs';
import { Preview } from './edit/preview';
import { createDragAndDropController } from './features/entries';
import type { Meter } from './meter';
import { Problems } from './problems/problems';
import { MemoryTree } from './tree/memory-tree';
import { CodexFiles } from './ui/read-only';
import { DirectoryFinder } from './workspace/directory-finder';
import type { Store } from './workspace/store';

/** The shared services that every feature receives. */
export interface Explorer {
  context: vscode.ExtensionContext;
  store: Store;
  meter: Meter;
  tree: MemoryTree;
  problems: Problems;
  preview: Preview;
  diffs: Diffs;
  finder: DirectoryFinder;
  codex: CodexFiles;
}

/** Each export of a group registers a feature. A group per feature would split the bundle into over 100 files. */
const GROUP_LOADERS: (() => Promise<Record<string, (explorer: Explorer) => void>>)[] = [
  () => import('./feature-groups/editing'),
  () => import('./feature-groups/history'),
  () => import('./feature-groups/instructions'),
  () => import('./features/review'),
  () => import('./feature-groups/discovery'),
];

export async function createExplorer(context: vscode.ExtensionContext, store: Store, meter: Meter): Promise<Explorer> {
  const problems = new Problems(store);
  const tree = new MemoryTree(store, problems, context.globalState, createDragAndDropController());
  const diffs = new Diffs();
  const preview = new Preview(diffs);
  const finder = new DirectoryFinder(store.host);
  const explorer = { context, store, meter, tree, problems, preview, diffs, finder, codex: new CodexFiles() };
  for (const loadGroup of GROUP_LOADERS) {
    // Yields between groups, so that loading them does not block the extension host.
    await setImmediate();
    for (const registerFeature of Object.values(await loadGroup())) registerFeature(explorer);
  }
  // A directory may have been read before a feature subscribed to the store.
  store.fireChangeEvent();
  return explorer;
}
