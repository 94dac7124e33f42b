import { setTimeout as sleep } from 'node:timers/promises';
import { config } from '@vscode/l10n';
import * as vscode from 'vscode';
import { disposeAll } from './editor/disposables';
import type { Explorer } from './editor/explorer';

/** The return value is for the extension's tests. It is not a public API. */
export async function activate(context: vscode.ExtensionContext): Promise<Explorer> {
  context.subscriptions.push({ dispose: disposeAll });
  if (vscode.l10n.bundle) config({ contents: vscode.l10n.bundle });
  // Modules load in stages, the meter first, to keep the extension host responsive. The first two imports
  // only preload dependencies of the store.
  await sleep(1);
  await import('./core/model/outline/items');
  await sleep(1);
  await import('./app/open-directory');
  await sleep(1);
  const { Store } = await import('./editor/workspace/store');
  const { createEditorHost } = await import('./editor/workspace/host');
  const { Meter } = await import('./editor/meter');
  const store = new Store(createEditorHost());
  const meter = new Meter(store);

  await sleep(1);
  const { createExplorer } = await import('./editor/explorer');
  return createExplorer(context, store, meter);
}
