import { describe, expect, test } from 'vitest';
import { executeFix } from '../../../../src/app/quick-fix';
import { getDetailFixes } from '../../../../src/core/rules/memory/detail-fixes';
import { truncateText } from '../../../../src/core/text/truncate';
import { toLineSpan } from '../../../../src/core/text/lines';
import {
  applyEdit,
  applyOperation,
  createIndexedTopics,
  getBody,
  createMemory,
  createTopicSource,
  type FileContents,
} from '../../../support/memory';

/** Extracts the lines from `first` to `last`, counted from 1. Returns the index and the new topic. */
function extract(index: string, first: number, last = first, others: FileContents = {}) {
  const after = applyOperation({ 'MEMORY.md': index, ...others }, (memory) => ({
    op: 'extract',
    selection: { memory, lines: { start: first - 1, end: last } },
  }));
  const path = Object.keys(after).find((name) => name !== 'MEMORY.md' && after[name] !== others[name])!;
  return { index: after['MEMORY.md'], path, text: after[path], body: getBody(after[path]), after };
}

test('uses the title and the hook of `wording` in the entry and the description', () => {
  const after = applyOperation(
    { 'MEMORY.md': '# Memory\n\n## Hosts\n- alpha is primary\n- beta is idle\n' },
    (memory) => ({
      op: 'extract',
      selection: { memory, lines: toLineSpan(2) },
      wording: { title: 'Servers', hook: 'which host serves traffic' },
    }),
  );
  expect(after['MEMORY.md']).toMatch(/- \[Servers\]\(.+\) — which host serves traffic\n/);
  expect(Object.values(after).join()).toMatch(/description: "?which host serves traffic/);
});

test('replaces a Japanese rule with one entry and a feedback topic', () => {
  const section = '## 曜日計算ルール\n- 曜日は必ず `date` で確認する\n- 暗算しない\n- JST で判定する\n';
  const { index, text } = extract(`# Memory\n\n${section}`, 3);
  const hook = '曜日は必ず `date` で確認する。暗算しない。JST で判定する';
  expect(index).toBe(`# Memory\n\n- [曜日計算ルール](feedback_曜日計算ルール.md) — ${hook}\n`);
  expect(text).toBe(
    `---\nname: 曜日計算ルール\ndescription: ${hook}\nmetadata:\n  node_type: memory\n  type: feedback\n  modified: 2027-01-02T00:00:00.000Z\n---\n\n${section}`,
  );
});

describe('moves, verbatim,', () => {
  test.each([
    [
      'a bullet with its children',
      '- keep\n- **Ports**: two\n  - 80\n  - 443\n- keep too\n',
      2,
      '- **Ports**: two\n  - 80\n  - 443\n',
    ],
    ['a nested bullet', '- keep\n  - Move me\n    - and me\n  - keep too\n', 2, '  - Move me\n    - and me\n'],
    ['a paragraph', 'keep\n\nTwo lines\nof text.\n\nkeep too\n', 4, 'Two lines\nof text.\n'],
    ['a table', 'keep\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nkeep too\n', 5, '| a | b |\n|---|---|\n| 1 | 2 |\n'],
    ['a code block', 'keep\n```sh\n# Build\n\nmake\n```\nkeep too\n', 3, '```sh\n# Build\n\nmake\n```\n'],
    ['a section with its subsections', 'keep\n## A\nx\n### B\ny\n## keep too\n', 2, '## A\nx\n### B\ny\n'],
  ])('%s', (_, before, line, moved) => {
    const { index, body, path } = extract(before, line);
    expect(body).toBe(moved);
    expect(index.split('\n').filter(Boolean)).toEqual([
      expect.stringMatching(/keep$/),
      expect.stringContaining(`](${path})`),
      expect.stringMatching(/keep too$/),
    ]);
  });
});

test('keeps the entries of a mixed section under their heading', () => {
  const { index, body } = extract('## Deploy\n- Tag first\n- [A](a.md) — x\n- Then push\n', 1, 1, {
    'a.md': createTopicSource('a'),
  });
  expect(index).toBe('## Deploy\n- [Deploy](deploy.md) — Tag first; Then push\n- [A](a.md) — x\n');
  expect(body).toBe('## Deploy\n- Tag first\n\n- Then push\n');
});

test('lists a section under Topics, not under the preceding heading', () => {
  const { index } = extract('## Never do these\n- force-push\n\n## Release\n- Tag first\n', 4);
  expect(index).toBe('## Never do these\n- force-push\n\n## Topics\n\n- [Release](project_release.md) — Tag first\n');
});

test('keeps the entry of a loaded section above the cutoff', () => {
  const { 'MEMORY.md': entries, ...topics } = createIndexedTopics(210);
  const { after } = extract(`## Hosts\n- alpha\n\n## Release\n- Tag first\n\n## Others\n${entries}`, 4, 4, topics);
  expect(createMemory(after).budget.loadedText).toMatch(/^- \[Release\]/);
});

test('copies the enclosing headings to the topic', () => {
  const { index, body } = extract('## Deprecated\n- keep\n- Use FTP\n', 3);
  expect(index).toMatch(/^## Deprecated\n- keep\n- \[Use FTP\]/);
  expect(body).toBe('## Deprecated\n\n- Use FTP\n');
});

test('appends a section to the topic that it names', () => {
  const section = '## Cache\nSee `cache.md` for details. In short:\n- Keys expire hourly\n';
  const { index, body } = extract(section, 1, 1, { 'cache.md': createTopicSource('cache') });
  expect(index).toBe('- [Cache](cache.md) — Keys expire hourly\n');
  expect(body).toBe(`About cache.\n\n${section}`);
});

test('preserves the BOM, mixed line ends and a missing final line end', () => {
  const { index, text } = extract('\uFEFF# M\r\n\n## A\r\n- x\r\n\r\n## B\ny  ', 3);
  expect(index).toBe('\uFEFF# M\r\n\n- [A](project_a.md) — x\r\n\r\n## B\ny  ');
  expect(text).not.toMatch(/[^\r]\n/);
});

test.each([
  ['Build: "CI" / CD?', {}, 'project_build_ci_cd.md'],
  ['🚀', {}, 'project_notes.md'],
  ['CON', { 'a-b.md': '' }, 'con-notes.md'],
  ['Memory', { 'a-b.md': '' }, 'memory-notes.md'],
  ['Build Steps (2026-04-01)', { 'Build-Steps.md': '' }, 'build-steps-2.md'],
  ['../../x y', { 'a_b.md': '' }, 'x_y.md'],
])('names the file for %j safely', (heading, others, name) => {
  const { path, after } = extract(`## ${heading}\n- x\n`, 1, 1, others);
  expect(path).toBe(name);
  expect(createMemory(after).notes.get(path)?.frontmatter.isValid).toBe(true);
});

test('moves a secret without copying it into the title, hook or file name', () => {
  const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
  const { index, path, body } = extract(`- ${token} is the token\n  - for CI\n`, 1);
  expect(body).toContain(token);
  expect((index + path).toLowerCase()).not.toContain('a1b2c3d4e');
});

describe('an entry', () => {
  test('moves its nested lines to its topic', () => {
    const files = { 'MEMORY.md': '- [A](a.md) — x\n  - more\n', 'a.md': 'Text' };
    expect(applyEdit(files, (memory) => executeFix(memory, getDetailFixes(memory, toLineSpan(0))[0]))).toEqual({
      'MEMORY.md': '- [A](a.md) — x\n',
      'a.md': 'Text\n\n## From the index\n\n- [A](a.md) — x\n  - more\n',
    });
  });

  test('is shortened only after its whole text is in its topic', () => {
    const line = `- [A](a.md) — ${'Deploy on weekdays only, after the review. '.repeat(6).trim()}`;
    const files = { 'MEMORY.md': line, 'a.md': '' };
    const after = applyEdit(files, (memory) => executeFix(memory, getDetailFixes(memory, toLineSpan(0))[0]));
    expect(after['MEMORY.md']).toBe(line.slice(0, 141));
    expect(after['a.md']).toContain(line);
  });
});

test.each([
  ['First sentence here. Second sentence here.', 30, 'First sentence here'],
  ['one two three, four five six seven', 24, 'one two three'],
  ['use the command `npm run build all` now', 30, 'use the command…'],
  ['曜日は必ず確認する。暗算してはいけない。', 15, '曜日は必ず確認する'],
  ['本番環境のデータベースを直接更新してはいけない', 15, '本番環境のデータベースを直接…'],
  ['😀'.repeat(10), 8, '😀😀😀…'],
])('truncates %j at a sentence, clause or word boundary', (text, maxLength, expected) => {
  expect(truncateText(text, maxLength)).toBe(expected);
});
