import { expect, test } from 'vitest';
import { getRenameOperations } from '../../../src/app/manage-topics';
import { proposeOperations } from '../../../src/core/operations';
import { createIndexedTopics, createMemory } from '../../support/memory';

test('getRenameOperations returns one operation on a case-sensitive file system', () => {
  const memory = createMemory(createIndexedTopics(1));
  expect(getRenameOperations(memory, memory.topics[0], 'T1.md')).toEqual([
    { op: 'rename', topic: 't1.md', name: 'T1.md' },
  ]);
});

test('getRenameOperations uses a temporary name for a case-only rename on a case-insensitive file system', () => {
  const memory = createMemory(createIndexedTopics(1), { outside: ['/home/m/memory/T1.md'] });
  const [first, second] = getRenameOperations(memory, memory.topics[0], 'T1.md');
  const { after } = proposeOperations(memory, [first]);
  expect(after.topics[0].path.toLowerCase()).not.toBe('t1.md');
  expect(second).toEqual({ op: 'rename', topic: after.topics[0].path, name: 'T1.md' });
});
