export function findMostCommon<Item>(items: Iterable<Item>): Item | undefined {
  return [...Map.groupBy(items, (item) => item)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

export function sum<Item>(items: readonly Item[], getValue: (item: Item) => number): number {
  return items.reduce((total, item) => total + getValue(item), 0);
}

/** Caches the result for each key object, until that object is garbage-collected. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as Value;
  };
}

/** Returns a getter that calls `compute` on first use and caches the result. */
export function lazy<Value>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= compute());
}

/** Groups the consecutive items that satisfy `predicate`, and omits the others. */
export function groupConsecutive<Item>(items: readonly Item[], predicate: (item: Item) => boolean): Item[][] {
  const groups: Item[][] = [];
  let group: Item[] | undefined;
  for (const item of items) {
    if (!predicate(item)) group = undefined;
    else if (group) group.push(item);
    else groups.push((group = [item]));
  }
  return groups;
}
