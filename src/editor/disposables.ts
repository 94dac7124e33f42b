import * as vscode from 'vscode';

const disposables: vscode.Disposable[] = [];

/** Disposes of `resource` when the extension is deactivated. */
export function addDisposable<Resource extends vscode.Disposable>(resource: Resource): Resource {
  disposables.push(resource);
  return resource;
}

/** Listens until deactivation. An event of `createEmitter` needs no such call: its emitter removes the listeners. */
export function addListener<Handler>(event: (handler: Handler) => vscode.Disposable, handler: NoInfer<Handler>): void {
  addDisposable(event(handler));
}

export function createEmitter<Data = void>(): vscode.EventEmitter<Data> {
  return addDisposable(new vscode.EventEmitter<Data>());
}

export function disposeAll(): void {
  for (const disposable of disposables.splice(0)) disposable.dispose();
}
