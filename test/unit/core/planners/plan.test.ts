import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computeStateToken, formatBlockListing } from '../../../../src/core/planners/plan/blocks';
import { executePlan, simulatePlan } from '../../../../src/core/planners/plan/execute-plan';
import { parsePlan, type PlanStep } from '../../../../src/core/planners/plan/schema';
import { memoryArbitrary, getSeededParameters } from '../../../support/generate';
import {
  applyEdit,
  getBody,
  createIndexedTopics,
  createMemory,
  NOW,
  createTopicSource,
  type FileContents,
} from '../../../support/memory';
import { createFakeSecret } from '../../../support/review';

const INDEX = 'MEMORY.md';
const FILES: FileContents = {
  ...createIndexedTopics(3),
  [INDEX]: `# Memory\n\n${createIndexedTopics(3)[INDEX]}\n## Hosts\n- alpha is primary\n- Never restart beta\n- gamma is spare\n\n## Log\n\n1. Tagged\n2. Shipped\n`,
};
const simulateSteps = (files: FileContents, steps: PlanStep[], currentFiles = files) =>
  simulatePlan(createMemory(currentFiles), { version: 1, state: computeStateToken(createMemory(files)), steps });
const applySteps = (files: FileContents, ...steps: PlanStep[]) => {
  expect(simulateSteps(files, steps).failures).toEqual([]);
  return applyEdit(files, () => simulateSteps(files, steps));
};
const createMove = (blocks: string, overrides = {}): PlanStep => ({
  op: 'move',
  blocks,
  title: 'Moved',
  hook: 'when needed',
  ...overrides,
});
const LINE = '- [Moved](moved.md) — when needed\n';

test('numbers blocks by line, keeps a procedure in one block and masks secrets', () => {
  const listing = formatBlockListing(
    createMemory({ ...FILES, [INDEX]: `${FILES[INDEX]}\n${createFakeSecret('ghp_', 36)}\n` }),
  );
  expect(listing).toContain('[8] - alpha is primary\n[9] - Never restart beta');
  expect(listing).toContain('[14] 1. Tagged\n2. Shipped\n[17] ghp_••••••••');
});

describe('move', () => {
  test('moves blocks with a copy of their heading, and leaves the rest under it', () => {
    const files = applySteps(FILES, createMove('8,10'));
    expect(files[INDEX]).toContain(`## Hosts\n${LINE}- Never restart beta\n\n## Log`);
    expect(getBody(files['moved.md'])).toBe('## Hosts\n- alpha is primary\n\n- gamma is spare\n');
  });

  test('lists a whole section under Topics, not under the preceding heading', () => {
    expect(applySteps(FILES, createMove('12-15'))[INDEX]).toBe(
      FILES[INDEX].replace(/## Log[^]*/, `## Topics\n\n${LINE}`),
    );
  });

  test('moves rows of a large table with a copy of its header', () => {
    const rows = [1, 2, 3].map((n) => `| ${n} | ${'word '.repeat(200)}|\n`);
    const header = '| n | text |\n|---|---|\n';
    const files = applySteps({ [INDEX]: header + rows.join('') }, createMove('3,5'));
    expect(files[INDEX]).toBe(`${header}${rows[1]}\n${LINE.replace('moved.md', 'reference_moved.md')}`);
    expect(getBody(files['reference_moved.md'])).toBe(header + rows[0] + rows[2]);
  });

  test('keeps every other byte', () => {
    const index = '\uFEFF# M\r\n\n- a fact\r\n- b  \n\n\n- c';
    expect(applySteps({ [INDEX]: index }, createMove('3'))[INDEX]).toBe(
      index.replace('- a fact', '- [Moved](project_moved.md) — when needed'),
    );
  });
});

test('entries are reworded, pinned, reordered and grouped in one plan', () => {
  const files = applySteps(
    FILES,
    { op: 'reword', block: 5, hook: 'new words' },
    { op: 'pin', block: 5 },
    { op: 'reorder', blocks: '5', before: 3 },
    { op: 'group', blocks: '3-4', title: 'Old', hook: 'one and two' },
  );
  expect(files[INDEX]).toMatch(
    /^# Memory\n\n- 📌 \[Topic 3\]\(t3.md\) — new words\n- \[Old\]\(index-old.md\) — one and two\n\n## Hosts/,
  );
  expect(files['t3.md']).toContain('— hook 3');
  expect(files['index-old.md']).toContain('role: sub-index');
});

test('topics are listed, merged, split, typed and archived in one plan', () => {
  const files = applySteps(
    { ...FILES, 'o.md': createTopicSource('o', 'project', '## A\nx\n\n## B\ny') },
    { op: 'list', topic: 'o.md', title: 'O', hook: 'o' },
    { op: 'split', topic: 'o.md' },
    { op: 'merge', topics: ['t2.md'], into: 't1.md' },
    { op: 'type', topic: 't1.md', type: 'user' },
    { op: 'archive', topic: 't3.md' },
  );
  expect(Object.keys(files).sort()).toEqual([
    '.archive/MEMORY.md',
    '.archive/t3.md',
    INDEX,
    'a.md',
    'b.md',
    'o.md',
    't1.md',
  ]);
  expect(files['t1.md']).toMatch(/type: user[^]*About t2/);
});

test.each<[PlanStep[], string]>([
  [[createMove('99')], 'Step 1 (move): No block has the number 99.'],
  [[createMove('7')], 'only headings'],
  [[createMove('8'), createMove('8-9')], 'Step 2 (move): Block 8 is already in an earlier step.'],
  [[{ op: 'pin', block: 9 }, createMove('8-10')], 'Block 9 is pinned'],
  [[{ op: 'reword', block: 8, hook: 'x' }], 'Block 8 is not an entry'],
  [[createMove('8', { hook: 'see [it](gone.md)' })], 'gone.md does not exist'],
  [[createMove('8', { into: '../CLAUDE.md' })], '../CLAUDE.md is not a topic'],
  [[{ op: 'archive', topic: '/etc/passwd' }], 'is not a topic'],
  [[{ op: 'archive', topic: INDEX }], 'is not a topic'],
])('%j fails with %j', (steps, failure) => {
  expect(simulateSteps(FILES, steps).failures).toEqual([expect.stringContaining(failure)]);
});

test.each([
  ['{', 'not valid JSON'],
  ['{"version":2,"state":"","steps":[]}', 'version'],
  ['{"version":1,"state":"","steps":[{"op":"delete","blocks":"1"}]}', 'steps.0.op'],
  [JSON.stringify({ version: 1, state: '', steps: [createMove('1', { text: 'x' })] }), 'steps.0.text'],
  [
    JSON.stringify({ version: 1, state: '', steps: [createMove('1', { hook: 'a\nb' })] }),
    'steps.0.hook: Expected one line',
  ],
  [JSON.stringify({ version: 1, state: '', steps: [createMove('1', { title: '<!--' })] }), 'steps.0.title'],
])('%s is refused', (text, cause) => {
  expect(() => parsePlan(text)).toThrow(cause);
});

test('a plan of one step takes the title of its operation', () => {
  expect(simulateSteps(FILES, [{ op: 'archive', topic: 't1.md' }]).title).toBe('Archived t1.md');
  expect(simulateSteps(FILES, [createMove('8')]).title).toBe('Moved “Moved” to moved.md');
});

test('skips the excluded steps', () => {
  const memory = createMemory(FILES);
  const plan = { version: 1 as const, state: computeStateToken(memory), steps: [createMove('8'), createMove('10')] };
  expect(executePlan(memory, plan, { skippedStepIds: new Set(['1']) }).steps).toMatchObject([{ id: '2' }]);
});

test('a title cannot put a file outside the memory directory', () => {
  expect(
    Object.keys(applySteps({ [INDEX]: '- a fact\n' }, createMove('1', { title: '../../../.claude/CLAUDE' }))),
  ).toEqual([INDEX, 'project_claude_claude.md']);
});

test('accepts a state token after an append, and rejects it after any other change', () => {
  expect(
    simulateSteps(FILES, [createMove('8')], { ...FILES, [INDEX]: `${FILES[INDEX]}\nLater.\n` }).after.index.text,
  ).toMatch(/Moved[^]*Later/);
  expect(() => simulateSteps(FILES, [createMove('8')], { ...FILES, [INDEX]: `x\n${FILES[INDEX]}` })).toThrow(
    /make a new plan/,
  );
  const steps: PlanStep[] = [{ op: 'archive', topic: 't1.md' }];
  const later = createMemory(FILES, { time: NOW + 1 });
  expect(
    executePlan(later, { version: 1, state: computeStateToken(createMemory(FILES)), steps }).failures.join(),
  ).toContain('has changed since');
});

test('no plan loses a line or a topic', async () => {
  const shapes = fc.array(fc.tuple(fc.nat(4), fc.nat(), fc.nat(40)), { maxLength: 12 });
  const property = fc.property(memoryArbitrary, shapes, (files, picks) => {
    const count = Math.max(1, createMemory(files).index.lines.count);
    const steps = picks.map(([kind, n, length]): PlanStep => {
      const [block, blocks] = [1 + (n % count), `${1 + (n % count)}-${1 + (n % count) + length}`];
      const stepsByKind: PlanStep[] = [
        createMove(blocks),
        { op: 'group', blocks, title: 'G', hook: '' },
        { op: 'reword', block, hook: 'h' },
        { op: 'pin', block },
        { op: 'reorder', blocks: String(block), before: 1 + length },
      ];
      return stepsByKind[kind];
    });
    // A step may rightly be refused for pushing a pinned entry out.
    fc.pre(!simulateSteps(files, steps).after.budget.cutoff || !steps.some(({ op }) => op === 'pin'));
    const listPlainLines = (texts: FileContents) =>
      Object.values(texts).flatMap((text) =>
        text
          .replace(/\uFEFF|📌 /gu, '')
          .split('\n')
          .map((line) => line.trim()),
      );
    const survivingLines = new Set(listPlainLines(applyEdit(files, () => simulateSteps(files, steps))));
    expect(listPlainLines(files).filter((line) => /\w/.test(line) && !survivingLines.has(line))).toEqual([]);
  });
  await fc.assert(property, getSeededParameters(150));
});
