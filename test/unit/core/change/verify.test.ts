import { expect, test } from 'vitest';
import { createProposal } from '../../../../src/core/change/proposal';
import { verifyChange } from '../../../../src/core/change/verify';
import { EMPTY_MEMORY } from '../../../../src/core/model/memory';
import { createIndexedTopics, createMemory } from '../../../support/memory';

test('a line of an instruction file may move or be rewritten, but not be lost', () => {
  const cut = { path: '/p/CLAUDE.md', before: 'one\ntwo\n', after: 'one\n' };
  const rule = { path: '/p/.claude/rules/two.md', before: null, after: 'two\n' };
  const plan = { title: '', after: EMPTY_MEMORY, externalChanges: [cut] };
  expect(() => createProposal(EMPTY_MEMORY, plan)).toThrow('this line would be lost: two');
  expect(createProposal(EMPTY_MEMORY, { ...plan, externalChanges: [cut, rule] }).change.steps).toEqual([rule, cut]);
  expect(createProposal(EMPTY_MEMORY, { ...plan, rewrittenLines: new Set(['two']) }).change.steps).toEqual([cut]);
});

test('rejects a transfer that orphans a topic of the source directory', () => {
  const old = createIndexedTopics(1);
  const sources = [{ memory: createMemory({ 'MEMORY.md': '' }) }, { memory: createMemory(old) }];
  const steps = [{ path: 't1.md', before: null, after: old['t1.md'] }];
  const transfer = (after: Record<string, string>) => () =>
    verifyChange({ title: '', steps, memory: { sources, after: createMemory(after) } });
  expect(transfer({ ...old, 'MEMORY.md': '' })).toThrow('would no longer lead to t1.md');
  expect(transfer(old)).not.toThrow();
});
