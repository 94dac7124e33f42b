import { describe, expect, test } from 'vitest';
import { Memory } from '../../../../src/core/model/memory';
import { listFindings, createMemory, createTopicSource } from '../../../support/memory';

const listLinkFindings = (...args: Parameters<typeof listFindings>) =>
  listFindings(...args).filter((finding) => /orphan|dead-link/.test(finding));

describe('reachability', () => {
  test.each([
    ['a_b.md', '- [A](a_b.md) — x'],
    ['a_b.md', '- [A](./a_b.md#part "title")'],
    ['a_b.md', '- [A](memory/a_b.md)'],
    ['a_b.md', '- [A](/a_b.md)'],
    ['a_b.md', '- [A](../memory/a_b.md)'],
    ['a_b.md', '- [A](~/m/memory/a_b.md)'],
    ['a_b.md', '- [A](file:///home/m/memory/a_b.md)'],
    ['a_b.md', '- [A](a\\_b.md)'],
    ['a_b.md', '- [A](a_b)'],
    ['a_b.md', '- [A [x] b](a_b.md)'],
    ['a_b.md', '- [A][id]\n\n[id]: a_b.md'],
    ['a_b.md', 'See `a_b.md`.'],
    ['a_b.md', 'Run `cat a_b.md`.'],
    ['a_b.md', '## Title (see a_b.md)'],
    ['a_b.md', '詳しくはa_b.mdを参照'],
    ['a_b.md', '| x | y |\n|---|---|\n| 1 | [A](a_b.md) |'],
    ['a_b.md', '<details>\n<a href="a_b.md">A</a>\n</details>'],
    ['a_b.md', '```\nmemory/a_b.md\n```'],
    ['a_b.md', '[[a_b]]'],
    ['a_b.md', '[[its-name|label]]'],
    ['feedback_a_b.md', '[[A-B]]'],
    ['my file.md', '- [A](my file.md)'],
    ['my file.md', '- [A](<my file.md>)'],
    ['my file.md', '- [A](my%20file.md)'],
    ['my file.md', '- `my file.md`'],
    ['規約.md', '- [規約](%E8%A6%8F%E7%B4%84.md)'],
    ['規約.md', '詳しくは規約.mdを参照'],
    ['sub/a.md', '- [A](sub\\a.md)'],
    ['sub/a.md', 'More in [the folder](sub/).'],
    ['a.md', `${Array.from({ length: 40 }, (_, depth) => `${'  '.repeat(depth)}- x`).join('\n')} [A](a.md)`],
  ])('%s is reachable from the index %j', (path, index) => {
    for (const text of [index, `\uFEFF${index.replaceAll('\n', '\r\n')}\r\n`]) {
      expect(listLinkFindings({ 'MEMORY.md': text, [path]: createTopicSource('its-name') })).toEqual([]);
    }
  });

  test('follows references from reachable topics but not from orphans', () => {
    const files = { 'MEMORY.md': '[A](a.md)', 'a.md': '[[b]]', 'b.md': '', 'c.md': '[[d]]', 'd.md': '[[c]]' };
    expect(listLinkFindings(files)).toEqual(['c.md:1 warning orphan', 'd.md:1 warning orphan']);
  });

  test("ignores references in comments, except in a subagent's index", () => {
    const files = { 'MEMORY.md': '<!--\n- [A](a.md)\n- [Gone](gone.md)\n-->\n', 'a.md': '' };
    expect(listLinkFindings(files)).toEqual(['a.md:1 warning orphan']);
    expect(listLinkFindings(files, { loading: 'subagent' })).toEqual([]);
  });

  test('ignores a mention of a project file with the same basename', () => {
    expect(listLinkFindings({ 'MEMORY.md': 'See `docs/a.md`.', 'a.md': '' })).toEqual(['a.md:1 warning orphan']);
  });
});

test.each(['README.md', 'CLAUDE.md', 'archive/a.md', '_archive/a.md', '.archive/a.md', 'logs/2027/a.md'])(
  'reports no findings for the non-topic file %s',
  (path) => {
    expect(listFindings({ 'MEMORY.md': '', [path]: '[x](gone.md)' })).toEqual([]);
  },
);

describe('unresolved references', () => {
  test.each([
    ['[A](gone.md)', 'warning'],
    ['[A](memory/gone.md)', 'warning'],
    ['[A][id]\n[id]: x\n\n[other]: gone.md', 'warning'],
    ['[[gone]]', 'hint'],
    ['`feedback_gone.md`', 'hint'],
    ['[A](../../docs/a.md)', 'hint'],
    ['[A](https://example.com/a.md) [B](#part) [C](mailto:a@example.com) [D](example.com/a.md)', undefined],
    ['`CHANGELOG.md`, `docs/set-up.md`, notes.md, list[0](x), [注](補足)', undefined],
    ['`[A](gone.md)` and [[ -f x ]]\n```\n[A](gone.md) [[gone]]\n```', undefined],
  ])('reports %j with severity %s', (index, severity) => {
    expect(listLinkFindings({ 'MEMORY.md': index }).map((finding) => finding.split(' ')[1])).toEqual(
      severity ? [severity] : [],
    );
  });

  test('resolves a link against the project directory if it is known', () => {
    const files = { 'MEMORY.md': '[A](docs/a.md)\n[B](../../docs/a.md)\n[C](docs/gone.md)' };
    expect(listLinkFindings(files, { project: '/p', outside: ['/p/docs/a.md'] })).toEqual([
      'MEMORY.md:3 warning dead-link',
    ]);
  });

  test('accepts a different case or Unicode normalization only if the file system does', () => {
    const files = { 'MEMORY.md': '[A](Caf\u00E9.md)', 'cafe\u0301.md': '' };
    expect(listLinkFindings(files)).toHaveLength(2);
    expect(listLinkFindings(files, { outside: ['/home/m/memory/Caf\u00E9.md'] })).toEqual([]);
  });
});

test('targetSpan and line locate the target in the source', () => {
  const { index } = createMemory({ 'MEMORY.md': '> - x\r[A](<a b.md#c>)\r\n>   `b.md` [[c|d]]' });
  const locations = index.references.map(({ targetSpan: { start, end }, line }) => [
    index.text.slice(start, end),
    line,
  ]);
  expect(locations).toEqual([
    ['a b.md', 0],
    ['b.md', 1],
    ['c', 1],
  ]);
});

test.each([
  'c:\\Users\\m\\memory\\a.md',
  'C:/Users/m/memory/a.md',
  'file:///c%3A/Users/m/memory/a.md',
  '~\\memory\\a.md',
])('resolves the Windows path %s to a note', (target) => {
  const { context, notes } = createMemory({ 'MEMORY.md': `[A](${target})`, 'a.md': '' });
  const memory = new Memory({ ...context, directory: 'C:/Users/m/memory', home: 'C:/Users/m' }, notes);
  expect(memory.getReferences(memory.index)[0].target).toEqual({ kind: 'note', path: 'a.md' });
});
