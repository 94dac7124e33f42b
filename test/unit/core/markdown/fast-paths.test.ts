// Each fast path that avoids a library must return exactly the library's result.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRecord } from '../../../../src/core/json';
import { BlockScanner } from '../../../../src/core/markdown/block-scanner';
import { parseLines, type ParsedDocument } from '../../../../src/core/markdown/blocks';
import { parseLinks } from '../../../../src/core/markdown/links';
import { findReferences, mayContainReference } from '../../../../src/core/markdown/references';
import { findSimpleLinks } from '../../../../src/core/markdown/simple-links';
import { parseSimpleYaml } from '../../../../src/core/markdown/simple-yaml';
import { parseYaml } from '../../../../src/core/markdown/yaml';
import { Note } from '../../../../src/core/model/note';
import { Lines } from '../../../../src/core/text/lines';

const RUNS = { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: Number(process.env.PROPERTY_RUNS ?? 20_000) };

const pickFrom = (alternatives: string) => fc.constantFrom(...alternatives.split('¦'));
const concatenate = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((strings) => strings.join(''));
const generateText = (line: fc.Arbitrary<string>, maxLength: number) =>
  fc
    .tuple(fc.array(line, { maxLength, size: 'max' }), pickFrom('\n¦\r\n'))
    .map(([lines, lineEnd]) => lines.map((text) => text + lineEnd).join(''));

const marker = pickFrom('¦¦¦¦¦- ¦- ¦- ¦* ¦+ ¦1. ¦2) ¦> ¦  ¦  - ¦    ¦\t¦-     ¦# ¦-¦\u3000¦\r');
const inline = pickFrom(
  '¦¦¦¦text¦日本語¦**b**¦`¦``¦`a.md`¦[A](a.md)¦[[b]]¦c.md¦[¦](d.md)¦[id]¦[id]: e.md¦[[b]]: f¦\\]]: g¦````¦```¦~~~¦<!--¦-->¦<div>¦<b¦>¦---¦===¦a | b¦-|-¦* *¦"t',
);
const irregularLine = fc.oneof(fc.constant(''), concatenate(marker, inline), concatenate(marker, inline, inline));

const commonMarker = pickFrom('¦¦¦¦¦¦¦¦- ¦- ¦* ¦1. ¦2) ¦10. ¦> ¦>¦ ¦  ¦  ¦   ¦    ¦-   ');
const commonContent = pickFrom(
  '¦¦a¦a¦a.md¦語¦**b**¦# h¦```¦```\nx\n```¦---¦|a|b|¦|a|¦|-|-|¦|a|b|\n|-|-|¦[A](a.md)¦12 a¦a |',
);
const commonLine = fc.oneof(
  concatenate(commonMarker, commonContent),
  concatenate(commonMarker, commonMarker, commonContent),
);

function expectSameAsMarkdownIt(body: string): void {
  const note = Note.fromSource('a.md', `---\n---\n${body}`);
  const expected: ParsedDocument = { blocks: [], env: {} };
  parseLines(new Lines(note.text), 2, note.lines.count, expected);
  expect(note.references).toEqual(
    mayContainReference(body) ? findReferences(note.lines, expected, { blocks: [] }) : [],
  );
  expect(note.blocks).toEqual(expected.blocks);
}

test("blocks and references of irregular Markdown equal markdown-it's", async () => {
  await fc.assert(fc.property(generateText(irregularLine, 9), expectSameAsMarkdownIt), RUNS);
});

test("blocks and references of nested lists, quotes, fences and tables equal markdown-it's", async () => {
  let scannedCount = 0;
  await fc.assert(
    fc.property(generateText(commonLine, 7), (body) => {
      expectSameAsMarkdownIt(body);
      if (new BlockScanner(new Lines(body), []).scan(0)) scannedCount++;
    }),
    RUNS,
  );
  expect(scannedCount).toBeGreaterThan(RUNS.numRuns / 5);
});

test("findSimpleLinks returns markdown-it's links or undefined", async () => {
  const fragment = pickFrom(
    '[¦]¦(¦)¦](¦[a](b)¦[a](b)¦[[¦]]¦[[w]]¦|¦`¦`¦``¦`c`¦\\¦<¦>¦<b¦<b>¦</b>¦<!--¦-->¦ ¦\n¦a¦a.md¦"¦!¦\u3000¦語¦\x7F',
  );
  let linkCount = 0;
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 12, size: 'max' }), (fragments) => {
      const links = findSimpleLinks(fragments.join(''));
      if (links) expect(links).toEqual(parseLinks(fragments.join(''), {}));
      linkCount += links?.length ?? 0;
    }),
    RUNS,
  );
  expect(linkCount).toBeGreaterThan(RUNS.numRuns / 20);
});

test('references of an edited index equal those of an uncached parse', async () => {
  const line = fc.oneof(irregularLine, commonLine);
  await fc.assert(
    fc.property(generateText(line, 4), generateText(line, 2), generateText(line, 4), (head, inserted, tail) => {
      const original = Note.fromSource('MEMORY.md', head + tail);
      expect(original.references).toBeInstanceOf(Array);
      const text = head + inserted + tail;
      expect(original.withText(text).references).toEqual(Note.fromSource('MEMORY.md', text).references);
    }),
    { ...RUNS, numRuns: RUNS.numRuns / 10 },
  );
});

/** `readFrontmatter` returns numbers and lists as raw text, and trims every value. */
function normalizeValue(value: unknown): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, normalizeValue(child)]));
  return Array.isArray(value) ? `[${value.map(String).join(', ')}]` : String(value).trim();
}

test("parseSimpleYaml returns gray-matter's values or undefined", async () => {
  const key = pickFrom('name: ¦description: ¦type: ¦metadata:\n  type: ¦metadata: \n  a: ¦  role: ¦   b: ¦c:¦d:  ¦');
  const fragment = pickFrom(
    '¦¦¦a¦a¦a b¦語¦🙂¦ ¦\u3000¦\u0085¦\u2028¦\t¦:¦: ¦#¦ #¦"¦"q"¦"\\"q\\\\"¦\'¦\\¦[¦]¦] ¦[a] ¦[a, b]¦,¦{¦-¦? ¦&x¦*x¦!¦|¦>¦%¦@¦`¦~¦null¦true¦12¦<<¦=',
  );
  let parsedCount = 0;
  await fc.assert(
    fc.property(generateText(concatenate(key, fragment, fragment, fragment), 3), (yaml) => {
      const actual = parseSimpleYaml(yaml);
      if (actual === null) expect(parseYaml(yaml)).toBeUndefined();
      if (!actual) return;
      parsedCount++;
      expect(normalizeValue(actual)).toEqual(normalizeValue(parseYaml(yaml)));
    }),
    RUNS,
  );
  expect(parsedCount).toBeGreaterThan(RUNS.numRuns / 200);
});
