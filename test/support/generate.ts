import * as fc from 'fast-check';
import { createTopicSource, type FileContents } from './memory';

const WORDS = [
  'deploy',
  'never',
  'cache',
  '必ず確認する',
  '本番',
  '`a: b`',
  '**Note**:',
  '#12',
  '😀',
  '[x]',
  'C:\\dir',
  'done.',
  '終わり。',
  '(aside)',
  '<b>',
  '|',
];
const TYPES = ['user', 'feedback', 'project', 'reference', 'custom'];

/** `§` becomes a number that no other line has, so that a duplicate cannot mask a lost line. `¶` becomes a topic. */
const generateWords = (maxLength: number) =>
  fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength, size: 'max' }).map((parts) => `${parts.join(' ')} §`);
const generateLines = (line: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(line, { minLength: 1, maxLength, size: 'max' }).map((parts) => parts.join('\n'));
const wrapInTemplates = (inner: fc.Arbitrary<string>, ...templates: string[]) =>
  fc.tuple(inner, fc.constantFrom(...templates)).map(([text, template]) => template.replace('@', () => text));

const entry = wrapInTemplates(
  fc.oneof(generateWords(6), generateWords(6), generateWords(50)),
  '- [Title §](¶) — @',
  '- [Title §](¶) — @',
  '* `¶` -- @',
  '- @ (see ¶)',
  '- [T](./¶): @\n  - more §',
  '  - [N](¶) — @',
);
const block = fc.oneof(
  { weight: 4, arbitrary: generateLines(entry, 20) },
  { weight: 4, arbitrary: wrapInTemplates(generateWords(4), '## @', '## @', '### @', '# @', '## @ (see ¶)') },
  {
    weight: 3,
    arbitrary: generateLines(wrapInTemplates(generateWords(12), '- @', '- @', '  - @', '1. @', '- [ ] @'), 25),
  },
  {
    weight: 3,
    arbitrary: wrapInTemplates(
      generateLines(generateWords(20), 6),
      '@',
      '> @',
      '```sh\n@\n\n## not a heading §\n```',
      '<!-- @ -->',
      '<details>\n@\n</details>',
    ),
  },
  wrapInTemplates(
    generateLines(wrapInTemplates(generateWords(3), '| @ | x |', '| [R](¶) | @ |'), 9),
    '| a § | b |\n|---|---|\n@',
  ),
  fc.constantFrom('---', '', '- [Gone](gone-§.md) — trace §', 'See `¶`. In short:'),
);

/** Memory directories of every style and line ending, from small to far over both limits. */
export const memoryArbitrary = fc
  .record({
    blocks: fc.array(fc.tuple(block, fc.constantFrom('\n', '\n\n', '\n\n', '\n\n\n')), {
      minLength: 1,
      maxLength: 70,
      size: 'max',
    }),
    orphanCount: fc.nat(3),
    lineEnd: fc.constantFrom('\n', '\n', '\r\n'),
    opening: fc.constantFrom('', '# Memory\n\n', '\uFEFF# Memory\n', '---\nname: index\n---\n'),
    lacksFinalLineEnd: fc.boolean(),
  })
  .map(({ blocks, orphanCount, lineEnd, opening, lacksFinalLineEnd }): FileContents => {
    const files: FileContents = {};
    let serial = 0;
    let count = 0;
    const addTopic = () => {
      const name = `topic_${++count}`;
      files[`${name}.md`] = createTopicSource(
        name,
        TYPES[count % 5],
        `Body ${name}\n\n## One ${count}\nsee [[topic_1]]\n\n## Two ${count}\nend ${count}`,
      );
      return `${name}.md`;
    };
    addTopic();
    const text = (opening + blocks.flat().join('')).replaceAll('§', () => `w${++serial}`).replaceAll('¶', addTopic);
    for (let n = 0; n < orphanCount; n++) addTopic();
    return { ...files, 'MEMORY.md': (lacksFinalLineEnd ? text.trimEnd() : text).replaceAll('\n', lineEnd) };
  });

const MARKS =
  '[,],(,),[[,]],[a](b),`,```,.md,a,あ,\uD83D,\n,\n\n,\n\n,\r,\t, ,    ,- ,# ,> ,|,---,<!--,-->,: ,\\,<,%,\0,/';

/** Markdown's special characters in any order. */
export const markupArbitrary = fc
  .array(fc.constantFrom(...MARKS.split(',')), { maxLength: 80, size: 'max' })
  .map((parts) => parts.join(''));

/** Returns deterministic parameters. PROPERTY_SEED and PROPERTY_RUNS override them. */
export const getSeededParameters = (runs: number) => ({
  seed: Number(process.env.PROPERTY_SEED ?? 2027),
  numRuns: Number(process.env.PROPERTY_RUNS ?? runs),
  // Shrinking a whole directory takes many minutes.
  endOnFailure: true,
});
