import type * as vscode from 'vscode';
import { readFingerprint } from '../../app/open-directory';

const POLL_INTERVAL_MS = 1000;

/** Returns a function that schedules `callback` after `delayMs`. Further calls share that timer and do not reset it. */
export function coalesceCalls(callback: () => unknown, delayMs: number): (() => void) & vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const schedule = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      callback();
    }, delayMs);
  };
  return Object.assign(schedule, { dispose: () => clearTimeout(timer) });
}

/** Prevents concurrent runs of `task`. Calls made during a run share the next run. A failed run rejects only its callers. */
export function serializeCalls(task: () => Promise<void>): () => Promise<void> {
  let previousRun: Promise<unknown> = Promise.resolve();
  let queuedRun: Promise<void> | undefined;
  return () => {
    if (queuedRun) return queuedRun;
    queuedRun = previousRun.then(() => {
      queuedRun = undefined;
      return task();
    });
    previousRun = queuedRun.catch(() => undefined);
    return queuedRun;
  };
}

/** Returns a predicate that is true if `values` differ by identity from those of the previous call. */
export function createChangeDetector(): (values: readonly unknown[]) => boolean {
  let previous: readonly unknown[] | undefined;
  return (values) => {
    const hasChanged = values.length !== previous?.length || values.some((value, index) => value !== previous?.[index]);
    previous = values;
    return hasChanged;
  };
}

/** Calls `onChange` when a path is created, deleted or modified. VS Code's watchers miss these for directories. */
export function pollPaths(getPaths: () => readonly string[], onChange: () => unknown): vscode.Disposable {
  const readFingerprints = (): string => getPaths().map(readFingerprint).join();
  let previous = readFingerprints();
  const timer = setInterval(() => {
    const current = readFingerprints();
    if (current === previous) return;
    previous = current;
    onChange();
  }, POLL_INTERVAL_MS);
  return { dispose: () => clearInterval(timer) };
}
