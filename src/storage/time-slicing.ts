import type { Task } from '../core/task';

const SLICE_MS = 8;

export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** Runs `task` to completion, yielding to the event loop every `SLICE_MS`. */
export async function runInSlices<Result>(task: Task<Result>): Promise<Result> {
  for (let deadline = performance.now() + SLICE_MS; ;) {
    const step = task.next();
    if (performance.now() >= deadline) {
      await yieldToEventLoop();
      deadline = performance.now() + SLICE_MS;
    }
    if (step.done) return step.value;
  }
}

export function forEachInSlices<Item>(items: Iterable<Item>, callback: (item: Item) => unknown): Promise<void> {
  function* iterateItems(): Task<void> {
    for (const item of items) yield callback(item);
  }
  return runInSlices(iterateItems());
}
