import * as fc from 'fast-check';

/** CONFORMANCE_SEED sets the seed, and CONFORMANCE_SCALE multiplies `count`. */
export function generateSamples<T>(arbitrary: fc.Arbitrary<T>, count: number): Promise<T[]> {
  const scale = Number(process.env.CONFORMANCE_SCALE ?? 1);
  return fc.sample(fc.noBias(arbitrary), {
    seed: Number(process.env.CONFORMANCE_SEED ?? 1),
    numRuns: count * scale,
  });
}

// prettier-ignore
const comment = fc.constantFrom(
  '<!-- c -->', '<!-- c --> text', '<!-- c --> ', '<!-- a --><!-- b -->', 'text <!-- c -->', '<!--\nc\n\nd\n-->',
  ' <!-- c -->', '   <!-- c -->', '    <!-- c -->', '\t<!-- c -->', '\u3000<!-- c -->', '- <!-- c -->',
  '<!--', '-->', '--> text', '<!-->', '<!-- a --> text <!-- b',
);
// prettier-ignore
const block = fc.constantFrom(
  '', '', '', ' ', '\u3000', 'text', '  more', '    code', '# Heading', '---', '===', '***', '```', '~~~',
  '- item', '1. item', '-', '<div>', '</div>', '<span>', '<pre>', '</pre>', '| a | b |\n|-|-|', '[r]: target',
);
const quote = fc.constantFrom('> quote', '>', '> - item', '> # Heading', '> <!-- c -->');
const lineEnds = fc.constantFrom(['\n'], ['\n'], ['\r\n'], ['\n', '\r\n'], ['\n', '\n', '\n', '\r']);
// prettier-ignore
const preamble = fc.constantFrom(
  '', '', '', '\uFEFF', '\n\n', '---\nname: index\n---\n', '\uFEFF---\r\na: b: c\r\n---\r\n\r\n',
  '---\n- [A rule](a.md)\ncut --- here\n', '\n---\nname: late\n---\n', '--- \n---\n',
);

function joinLines(lines: string[], ends: readonly string[]): string {
  return lines.map((line, index) => line + ends[index % ends.length]).join('');
}

/** Short documents that put HTML comments next to every other block type. */
export const edgeCaseMarkdown = fc
  .tuple(preamble, fc.array(fc.oneof(comment, block, block, quote), { minLength: 2, maxLength: 9 }), lineEnds)
  .map(([prefix, lines, ends]) => prefix + joinLines(lines, ends));

/** An index near the line limit, the character limit or both. No line starts with `>`: the request's quoting would hide it. */
export const indexNearLimits = fc
  .record({
    prefix: preamble,
    lineCount: fc.oneof(fc.integer({ min: 190, max: 215 }), fc.integer({ min: 20, max: 190 })),
    characterCount: fc.oneof(fc.integer({ min: 24_500, max: 26_500 }), fc.constant(8000)),
    word: fc.constantFrom('word ', '日本語の説明、', '🙂', 'é𠮷 '),
    insertions: fc.array(fc.tuple(fc.nat(), fc.oneof(comment, comment, block)), { maxLength: 10 }),
    ends: lineEnds,
  })
  .map(({ prefix, lineCount, characterCount, word, insertions, ends }) => {
    const hook = word.repeat(Math.round((characterCount / lineCount - 22) / word.length));
    const entries = Array.from({ length: lineCount }, (_, index) => `- [T${index}](t${index}.md) — ${hook}.`);
    for (const [position, text] of insertions) entries.splice(position % (lineCount + 1), 0, text);
    return prefix + joinLines(entries, ends);
  });

/** One `@N`, surrounded by syntax that determines whether it is an import. */
export const edgeCaseImports = fc
  .tuple(
    fc.oneof(block, quote, comment),
    fc.constantFrom('', '', '- ', '1. ', '> ', '# ', '  ', '| ', '- > ', '  - '),
    fc.constantFrom(
      '',
      '',
      'see ',
      '詳細は',
      '(',
      '**',
      '_',
      '`',
      '` ',
      '[',
      '<b>',
      '<!-- ',
      '<!-- c -->',
      '\u3000',
      '\\',
    ),
    fc.constantFrom('', '', ' now', '.', '。', ')', '**', '_', '`', ' `', '](x)', '</b>', ' -->', '#part', ' |'),
    block,
  )
  .map(([above, marker, before, after, below]) => `${above}\n${marker}${before}@N${after}\n${below}`);
