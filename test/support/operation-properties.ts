import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Proposal } from '../../src/core/change/proposal';
import { proposeOperations, type Operation } from '../../src/core/operations';
import { getFixOperations } from '../../src/core/rules/finding';
import { invertFileChanges } from '../../src/core/change/invert';
import { formatUnifiedDiff } from '../../src/core/change/unified-diff';
import { findReferences } from '../../src/core/markdown/references';
import { parseBlocks } from '../../src/core/markdown/parse-blocks';
import type { Memory } from '../../src/core/model/memory';
import { Note } from '../../src/core/model/note';
import { findOrphans } from '../../src/core/model/reachability';
import { getOutline } from '../../src/core/model/outline/outline';
import { selectDetail } from '../../src/core/operations/extract';
import { checkMemory } from '../../src/core/rules/memory/check';
import { memoryArbitrary, markupArbitrary, getSeededParameters } from './generate';
import { applyEdit, runMakeItFit, createMemory, type FileContents } from './memory';

const listLines = (files: FileContents) =>
  Object.values(files).flatMap((text) => text.replace('\uFEFF', '').split(/\r?\n/));
const pickItem = <Item>(items: readonly Item[], seed: number) => items[seed % items.length];

/** Asserts that no line is lost, that the unified diff reproduces the change, and that undo restores every byte. */
function expectSafe(files: FileContents, planner: (memory: Memory) => Proposal, normalize = (line: string) => line) {
  const after = applyEdit(files, planner);
  const survivingLines = new Set(listLines(after).map(normalize));
  expect(listLines(files).filter((line) => /\w/.test(line) && !survivingLines.has(normalize(line)))).toEqual([]);

  const memory = createMemory(files);
  const { steps } = planner(memory).change;
  for (const step of steps)
    expect(applyPatch(step.before ?? '', formatUnifiedDiff(step), { autoConvertLineEndings: false })).toBe(
      step.after ?? '',
    );
  const undone: Record<string, string | undefined> = { ...after };
  for (const step of invertFileChanges(steps, ({ path }) => after[path] ?? null))
    undone[step.path] = step.after ?? undefined;
  expect(undone).toEqual(files);
  return after;
}

/** Registers the property tests. `scale` multiplies the number of runs of each. */
export function defineOperationProperties(scale: number) {
  test('Make It Fit loses nothing, fits, creates no orphan and is idempotent', async () => {
    const property = fc.property(memoryArbitrary, (files) => {
      const memory = createMemory(expectSafe(files, runMakeItFit));
      const { lines, characters, cutoff } = memory.budget;
      if (createMemory(files).budget.usage >= 0.8) {
        expect(lines).toBeLessThan(180);
        expect(characters).toBeLessThan(22_500);
        expect(lines >= 70 || characters >= 8750).toBe(true);
      }
      expect(cutoff).toBeUndefined();
      expect(findOrphans(memory).map(({ path }) => path)).toEqual(
        findOrphans(createMemory(files)).map(({ path }) => path),
      );
      expect(runMakeItFit(memory, { startsEarly: lines < 140 && characters < 17_500 }).steps).toEqual([]);
    });
    await fc.assert(property, getSeededParameters(120 * scale));
  });

  test('extracting any selection loses nothing', async () => {
    const property = fc.property(memoryArbitrary, fc.nat(), fc.nat(30), (files, seed, length) => {
      const start = seed % Math.max(1, createMemory(files).index.lines.count);
      const selection = { start, end: start + 1 + length };
      fc.pre(selectDetail(createMemory(files), selection) !== undefined);
      expectSafe(files, (memory) =>
        proposeOperations(memory, [{ op: 'extract', selection: { memory, lines: selection } }]),
      );
    });
    await fc.assert(property, getSeededParameters(120 * scale));
  });

  test('every quick fix that is not a removal loses nothing', async () => {
    const property = fc.property(memoryArbitrary, fc.nat(), (files, seed) => {
      const findings = checkMemory(createMemory(files)).filter(({ rule }) => rule !== 'bad-frontmatter');
      const fixes = pickItem(findings, seed)?.fixes?.() ?? [];
      for (const fix of fixes)
        if (!fix.title.startsWith('Remove'))
          expectSafe(
            files,
            (memory) => proposeOperations(memory, getFixOperations(fix)),
            (line) => line.trim(),
          );
    });
    await fc.assert(property, getSeededParameters(120 * scale));
  });

  test.each<[string, (memory: Memory, topic: string, seed: number) => Operation[]]>([
    ['rename', (_, topic) => [{ op: 'rename', topic, name: 'topic_0' }]],
    ['type', (_, topic) => [{ op: 'type', topics: [topic], type: 'user' }]],
    ['split', (_, topic) => [{ op: 'split', topic }]],
    ['merge', (memory, into, seed) => [{ op: 'merge', topics: [pickItem(memory.topics, seed + 1).path], into }]],
    ['archive', (_, topic) => [{ op: 'archive', topics: [topic] }]],
    [
      'archive and restore',
      (_, topic) => [
        { op: 'archive', topics: [topic] },
        { op: 'restore', topics: [`.archive/${topic}`] },
      ],
    ],
    [
      'reorder',
      (memory, _, seed) => {
        const entries = getOutline(memory).entries.filter(
          ({ shape }, index) => shape !== 'row' && index % 7 === seed % 7,
        );
        return [{ op: 'reorder', entries: entries.map((lines) => ({ memory, lines })), to: 'top' }];
      },
    ],
  ])('%s loses nothing', async (_, createOperations) => {
    // These rewrite names and types on purpose, and may outdent an entry.
    const normalizeLine = (line: string) => line.replace(/topic[_-]\d+|type: \w+/g, '').trim();
    const property = fc.property(memoryArbitrary, fc.nat(), (files, seed) => {
      fc.pre(createMemory(files).topics.length > 1);
      expectSafe(
        files,
        (memory) => proposeOperations(memory, createOperations(memory, pickItem(memory.topics, seed).path, seed)),
        normalizeLine,
      );
    });
    await fc.assert(property, getSeededParameters(40 * scale));
  });

  test('any text parses, and every finding lies within its note', async () => {
    const property = fc.property(markupArbitrary, markupArbitrary, (index, other) => {
      const memory = createMemory({ 'MEMORY.md': index, 'a.md': `---\n${other}\n---\n${index}` });
      for (const { note, span, fixes } of checkMemory(memory)) {
        expect(0 <= span.start && span.start <= span.end && span.end <= note.text.length).toBe(true);
        expect(fixes?.() ?? []).toBeInstanceOf(Array);
      }
    });
    await fc.assert(property, getSeededParameters(3000 * scale));
  });

  test('a partially parsed topic has the same references as a fully parsed one', async () => {
    const property = fc.property(markupArbitrary, (text) => {
      const note = Note.fromSource('a.md', `x\n${text}`);
      expect(note.references).toEqual(findReferences(note.lines, parseBlocks(note.lines)));
    });
    await fc.assert(property, getSeededParameters(20_000 * scale));
  });
}
