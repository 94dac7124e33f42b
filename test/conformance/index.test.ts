import { describe, expect, test, type TestContext } from 'vitest';
import { measureBudget, type Budget } from '../../src/core/claude/budget';
import { normalizeLineEnds } from '../../src/core/claude/top-level';
import { MAX_LOADED_BYTES } from '../../src/core/limits';
import { Note } from '../../src/core/model/note';
import { createScratchHost } from '../support/scratch-host';
import { edgeCaseMarkdown, indexNearLimits, generateSamples } from './generate';
import { observeClaude } from './observe';

const buildEntries = (count: number, end = '\n') =>
  Array.from({ length: count }, (_, index) => `- entry ${index}${end}`).join('');
const buildIndexOfSize = (bytes: number) => '- first\n'.padEnd(bytes, 'x');

const EDGE_CASES: Record<string, string> = {
  '200 lines': buildEntries(200),
  '201 lines': buildEntries(201),
  '25,000 characters': `${'a'.repeat(24_998)}\nb`,
  '25,001 characters': `${'a'.repeat(24_998)}\nbc`,
  'a line end at 25,000': `a\n${'b'.repeat(24_998)}\nc`,
  'a line end at 25,001': `a\n${'b'.repeat(24_999)}\nc`,
  'a first line over the limit': 'a'.repeat(25_001),
  'Japanese of 60,000 bytes': `${'あ'.repeat(199)}\n`.repeat(100),
  'CRs count toward the character limit': `${'a'.repeat(124)}\r\n`.repeat(199),
  'CRs are removed when a comment is stripped': `<!-- c -->\r\n${`${'a'.repeat(124)}\r\n`.repeat(199)}`,
  'lone CRs are not line ends': buildEntries(250, '\r'),
  'lone CRs are line ends when a comment is stripped': `<!-- c -->\n${buildEntries(250, '\r')}`,
  'a comment after a BOM is kept': `\uFEFF<!-- c -->\n${buildEntries(200)}`,
  'an empty comment': `<!-->\n\n${buildEntries(250, '\r')}`,
  'a leading thematic break': `---\n${buildEntries(100)}---\n${buildEntries(150)}`,
  '4 MiB': buildIndexOfSize(MAX_LOADED_BYTES),
  'over 4 MiB': buildIndexOfSize(MAX_LOADED_BYTES + 1),
};

const NEAR_LIMITS = {
  project: await generateSamples(indexNearLimits, 100),
  subagent: await generateSamples(indexNearLimits, 20),
};
const addIndexes = (texts: string[]) => texts.map((text, index) => ({ text, index }));

describe.concurrent("a project's index", () => {
  test.for(Object.keys(EDGE_CASES))('%s', (name, context) => expectSameProjectIndex(context, EDGE_CASES[name]));
  test.for(addIndexes(NEAR_LIMITS.project))('generated $index', ({ text }, context) =>
    expectSameProjectIndex(context, text),
  );

  test('an empty index loads nothing', (context) => expectSameProjectIndex(context, ''));
});

describe.concurrent("a subagent's index", () => {
  test.for(Object.keys(EDGE_CASES))('%s', (name, context) => expectSameSubagentIndex(context, EDGE_CASES[name]));
  test.for(addIndexes(NEAR_LIMITS.subagent))('generated $index', ({ text }, context) =>
    expectSameSubagentIndex(context, text),
  );
});

// Uses rule files: they are stripped in the same way as the index, and one run loads hundreds of them.
test('strips frontmatter and comments from 3,000 generated documents as Claude Code does', async (context) => {
  const texts = await generateSamples(edgeCaseMarkdown, 3000);
  while (texts.length > 0) {
    const batch = texts.splice(0, 750);
    const files = Object.fromEntries(batch.map((text, index) => [`p/.claude/rules/${index}.md`, text]));
    const { start, home } = createScratchHost(context, { files });
    const loaded = new Map(
      (await observeClaude({ cwd: start, home })).instructions.map(({ path, text }) => [path, text]),
    );
    batch.forEach((text, index) => {
      const expected = loaded.get(`${start}/.claude/rules/${index}.md`) ?? '';
      const actual = measureBudget(Note.fromSource('MEMORY.md', text), 'imported').loadedText;
      expect.soft(normalizeLineEnds(actual), JSON.stringify(text)).toBe(normalizeLineEnds(expected).trim());
    });
  }
});

async function expectSameProjectIndex(context: TestContext, text: string) {
  const files = { 'p/.claude/settings.json': { autoMemoryDirectory: '$ROOT/m' }, 'm/MEMORY.md': text };
  const { start, home } = createScratchHost(context, { files });
  const { index } = await observeClaude({ cwd: start, home });
  expectBudgetMatches(
    measureBudget(Note.fromSource('MEMORY.md', text), 'project'),
    index?.text ?? '',
    index?.notice ?? undefined,
  );
}

async function expectSameSubagentIndex(context: TestContext, text: string) {
  const files = {
    'p/.claude/agents/helper.md': '---\nname: helper\ndescription: Helps.\nmemory: project\n---\nHelp.\n',
    'p/.claude/agent-memory/helper/MEMORY.md': text,
  };
  const { start, home } = createScratchHost(context, { files });
  const { system } = await observeClaude({ cwd: start, home, args: ['--agent', 'helper'] });
  const [, memory] = system.split('\n## MEMORY.md\n\n');
  const [loaded, notice] = memory.split('\n\n> WARNING: ');
  expectBudgetMatches(measureBudget(Note.fromSource('MEMORY.md', text), 'subagent'), loaded, notice);
}

function expectBudgetMatches(budget: Budget, loaded: string, notice: string | undefined) {
  // Claude Code converts every CR to LF in the request.
  expect(normalizeLineEnds(budget.loadedText).trimEnd()).toBe(normalizeLineEnds(loaded).trimEnd());
  expect(budget.cutoff !== undefined && budget.cutoff.limit !== 'size').toBe(notice !== undefined);
  const lineCount = /\d+ of (\d+) lines/.exec(notice ?? '')?.[1];
  if (lineCount) expect(budget.lines).toBe(Number(lineCount));
}
