/** A computation that yields every few milliseconds, so that a scheduler can keep the event loop responsive. */
export type Task<Result> = Generator<unknown, Result>;

export function runTaskSync<Result>(task: Task<Result>): Result {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
  }
}

const CHUNK_SIZE = 32;

/** Like `items.map`, but yields after every `CHUNK_SIZE` items. */
export function* mapIncrementally<Item, Result>(
  items: readonly Item[],
  transform: (item: Item) => Result,
): Task<Result[]> {
  const results: Result[] = [];
  for (const item of items) if (results.push(transform(item)) % CHUNK_SIZE === 0) yield;
  return results;
}
