import { expect, it } from 'vitest';
import { proposeOperations } from '../../../../src/core/operations';
import { createAgedTopic, createReviewedMemory, runReview } from '../../../support/review';

function createRunLogRetirement() {
  const files = {
    'MEMORY.md':
      '- [Run](a.md) — x\n- [B](b.md) — x\n\n## Session 2026-03-04\n- Moved the importer.\n- Ran it twice.\n\n## Session 2026-03-05\n- Never run it twice.\n',
    'a.md': createAgedTopic('project', 'Test run of 2026-03-03: 812 passed.', 50),
    'b.md': createAgedTopic('project', 'Test run of 2026-03-04: 2 failed. TODO: fix them.', 50),
  };
  const { input, suggestions } = runReview(files, { ageDays: 50 });
  const { memories } = suggestions.find(({ kind }) => kind === 'finished')!;
  return { op: 'retire' as const, snapshot: input.memory, memories };
}

it('archives old run logs together, except those with a rule or an open task', () => {
  const operation = createRunLogRetirement();
  const { change, after, steps } = proposeOperations(operation.snapshot, [operation]);
  expect(steps!.map(({ id }) => id)).toEqual(['MEMORY.md#Session 2026-03-04', 'a.md']);
  expect(change.steps.length).toBeGreaterThan(0);
  expect(after.index.text).toBe('- [B](b.md) — x\n\n## Session 2026-03-05\n- Never run it twice.\n');
});

it('omits a skipped step', () => {
  const operation = createRunLogRetirement();
  const { after } = proposeOperations(operation.snapshot, [operation], { skippedStepIds: new Set(['a.md']) });
  expect(after.notes.has('a.md')).toBe(true);
  expect(after.index.text).not.toContain('Session 2026-03-04');
});

it('archives an inline section verbatim after its lines have moved', () => {
  const section = '## Release\nMerge freeze until 2026-03-31.\n';
  const { memory: snapshot, memories } = runReview({ 'MEMORY.md': section }).input;
  const memory = createReviewedMemory({ 'MEMORY.md': `## Other\nText\n\n${section}` });
  const { steps } = proposeOperations(memory, [{ op: 'retire', snapshot, memories }]).change;
  expect(steps.find(({ path }) => path === 'MEMORY.md')?.after?.trim()).toBe('## Other\nText');
  expect(steps.find(({ after }) => after?.includes(section))?.path).toMatch(/^\.archive\//);
});
