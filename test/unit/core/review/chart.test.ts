import { expect, it } from 'vitest';
import { buildBudgetChart } from '../../../../src/core/review/chart';
import { runTaskSync } from '../../../../src/core/task';
import type { FileContents } from '../../../support/memory';
import { createAgedTopic, createReviewedMemory } from '../../../support/review';

const buildChart = (files: FileContents) => runTaskSync(buildBudgetChart(createReviewedMemory(files)));

it('excludes dropped text, and marks items past the cutoff as not loaded', () => {
  const index = `<!--\nhidden\n-->\n## A\n${'- detail\n'.repeat(198)}## B\n- [One](a.md) — hook\n`;
  const { sections, items } = buildChart({ 'MEMORY.md': index, 'a.md': createAgedTopic('user', 'x') });
  expect(sections).toMatchObject([
    { title: 'A', line: 3, start: 0, end: 199 },
    { title: 'B', start: 199, end: 201 },
  ]);
  expect(items).toMatchObject([
    { type: 'inline', isLoaded: true },
    { type: 'user', start: 200, isLoaded: false },
  ]);
});

it('uses characters if that limit binds, up to 1.5 times the limit', () => {
  const { unit, extent, items } = buildChart({ 'MEMORY.md': `- [A](a.md) — ${'あ'.repeat(985)}\n`.repeat(100) });
  expect(unit).toBe('characters');
  expect(extent).toBe(37_500);
  expect(items).toHaveLength(38);
});
