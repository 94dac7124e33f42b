import { mapIncrementally, type Task } from '../task';
import type { Memory } from './memory';
import { getOutline } from './outline/outline';
import { detectIndexStyle } from './outline/style';
import { findDeadReferences } from './reachability';

const preloadedSnapshots = new WeakSet<Memory>();

/** Fills the caches of `memory` in short steps, so that no later synchronous query has to parse every note. */
export function* preloadMemory(memory: Memory): Task<void> {
  if (preloadedSnapshots.has(memory)) return;
  yield* mapIncrementally(memory.topics, (note) => note.frontmatter);
  // A name that no topic has builds every lookup table.
  yield memory.catalog.findByName('');
  yield memory.catalog.findEquivalentPath('');
  yield* mapIncrementally(memory.topics, (note) => memory.getReferences(note));
  yield memory.index.blocks;
  yield memory.index.references;
  yield memory.getReferences(memory.index);
  yield getOutline(memory);
  yield detectIndexStyle(memory);
  yield findDeadReferences(memory);
  preloadedSnapshots.add(memory);
}
