// Text that moves, and the entry that replaces it, must keep its meaning.
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { diffSnapshots } from '../../../../src/core/change/edit-result';
import { verifyChange } from '../../../../src/core/change/verify';
import { executeFix } from '../../../../src/app/quick-fix';
import { computeReachability } from '../../../../src/core/model/reachability';
import { describeEffect } from '../../../../src/core/model/outline/describe-effect';
import { describeDeletion } from '../../../../src/core/operations/archive';
import { getDetailFixes } from '../../../../src/core/rules/memory/detail-fixes';
import {
  anchorEntry,
  anchorLine,
  applyEdit,
  applyOperation,
  getBody,
  listFindings,
  applyFix,
  createIndexedTopics,
  createMemory,
  createTopicSource,
  type FileContents,
} from '../../../support/memory';

const INDEX = 'MEMORY.md';

const extractLine = (files: FileContents, line: number) =>
  applyOperation(files, (memory) => ({ op: 'extract', selection: anchorLine(memory, line - 1) }));
const findNewTopic = (before: FileContents, after: FileContents) =>
  after[Object.keys(after).find((path) => !(path in before))!];

describe('the new entry', () => {
  test('keeps a prohibition that ends a long Japanese sentence', () => {
    const rule = `${['本番', '検証', '開発', '予備', '分析', '監査'].map((name) => `${name}環境のデータベースを承認なしに直接書き換えること`).join('、')}は禁止`;
    expect(extractLine({ [INDEX]: `## 運用\n- ${rule}\n- 手順は別紙\n` }, 1)[INDEX]).toContain(rule);
  });

  test('includes the sentence that introduces a rule', () => {
    const index =
      '## Tooling\n- The ui package is a placeholder. It was added in May. Shipping comes later. Do not flag as unused.\n- x\n';
    expect(extractLine({ [INDEX]: index }, 1)[INDEX]).toContain(
      'The ui package is a placeholder. It was added in May … Do not flag as unused',
    );
  });

  test('never ends in mid-sentence', () => {
    const sentence = `The cache ${'which the importer fills and '.repeat(12)}the exporter reads is shared.`;
    expect(extractLine({ [INDEX]: `## Cache\n${sentence}\nIt is large.\n` }, 1)[INDEX]).toBe(
      '- [Cache](project_cache.md)\n',
    );
  });

  test.each(['| Name | Host |\n|---|---|\n| a | b |', '```sh\ndocker compose down\n```'])(
    'names %j by its heading',
    (block) => {
      expect(extractLine({ [INDEX]: `## Environments\n\n${block}\n` }, 4)[INDEX]).toMatch(/^- \[Environments\]\(/m);
    },
  );

  test('is Japanese for a table with no kana in a Japanese index', () => {
    expect(extractLine({ [INDEX]: 'ここは環境のメモです。\n\n| 環境 |\n|---|\n| 開発 |\n' }, 4)[INDEX]).toContain(
      '- [メモ](',
    );
  });

  test('has all of a wrapped hook’s sentence', () => {
    const hook = `staging first,\n  then production. ${'The old runner was slow on Mondays. '.repeat(6)}`;
    const files = { [INDEX]: `- [Deploy](a.md) — ${hook.trim()}\n`, 'a.md': createTopicSource('a') };
    expect(applyOperation(files, (memory) => ({ op: 'reword', entry: anchorEntry(memory, 0) }))[INDEX]).toMatch(
      /^- \[Deploy\]\(a.md\) — staging first, then production\.( The old runner was slow on Mondays\.?)+\n$/,
    );
  });
});

describe('extract extends the selection to', () => {
  test.each([
    ['a procedure', '1. Tag\n2. Build\n3. Ship\n', 2],
    ['a lead-in and its list', 'Never run these:\n- wipe\n- reset\n', 1],
  ])('%s', (_, text, line) => {
    expect(getBody(findNewTopic({ [INDEX]: '' }, extractLine({ [INDEX]: text }, line)))).toBe(text);
  });

  test('a line of several entries is not shortened to its first', () => {
    const line = [1, 2, 3, 4].map((n) => `[Topic ${n}](t${n}.md) — ${'why it matters. '.repeat(4)}`).join(' · ');
    expect(
      getDetailFixes(createMemory({ ...createIndexedTopics(4), [INDEX]: `- ${line}\n` }), { start: 0, end: 1 }),
    ).toEqual([]);
  });
});

test('an unclosed fence is reported, and the entries after it are still entries', () => {
  const files = { ...createIndexedTopics(2), [INDEX]: `\`\`\`sh\n${createIndexedTopics(2)[INDEX]}` };
  expect(listFindings(files)).toEqual(['MEMORY.md:1 information unclosed-fence']);
});

test('the fix for one bullet has a distinct title and moves only that bullet', () => {
  const files = { [INDEX]: '- Ports\n  - 80\n- Use tabs\n- Write in English\n' };
  const [bulletFix] = getDetailFixes(createMemory(files), { start: 0, end: 1 });
  expect(bulletFix.title).toMatch(/^Move only/);
  expect(getDetailFixes(createMemory(files), { start: 0, end: 4 })[0].title).toMatch(/^Move “/);
  expect(applyEdit(files, (memory) => executeFix(memory, bulletFix))[INDEX]).toMatch(
    /^- \[Ports\].*\n- Use tabs\n- Write in English\n$/,
  );
});

describe('links resolve to the same target', () => {
  test('after a split', () => {
    const body =
      '## Build\nSee [ship](#ship), [the runbook][rb] and this[^1].\n\n## Ship\nscp\n\n[rb]: https://example.com/rb\n[^1]: A note.';
    const files = {
      ...createIndexedTopics(2),
      't1.md': createTopicSource('t1', 'project', body),
      't2.md': createTopicSource('t2', 'project', '[s](t1.md#ship) [[t1#Build]]'),
    };
    const after = applyOperation(files, { op: 'split', topic: 't1.md' });
    expect(after['build.md']).toMatch(
      /\[ship\]\(ship\.md#ship\)[^]*\[rb\]: https:\/\/example\.com\/rb\n\[\^1\]: A note\./,
    );
    expect(after['t2.md']).toContain('[s](ship.md#ship) [[build#Build]]');
  });

  test('after a split in a subdirectory', () => {
    const files = { [INDEX]: '- [A](ops/a.md)\n', 'ops/a.md': '## One\n[b](b.md)\n\n## Two\nx\n', 'ops/b.md': 'b' };
    expect(applyOperation(files, { op: 'split', topic: 'ops/a.md' })['one.md']).toContain('[b](ops/b.md)');
  });

  test('after a merge of two topics that define one label', () => {
    const createDefiningTopic = (name: string) =>
      createTopicSource(name, 'project', `[${name}][1]\n\n[1]: https://example.com/${name}`);
    const files = { ...createIndexedTopics(2), 't1.md': createDefiningTopic('t1'), 't2.md': createDefiningTopic('t2') };
    const merged = applyOperation(files, { op: 'merge', topics: ['t2.md'], into: 't1.md' })['t1.md'];
    expect(new MarkdownIt().render(merged).match(/href="[^"]*">t\d/g)).toEqual(
      ['t1', 't2'].map((name) => `href="https://example.com/${name}">${name}`),
    );
  });

  test('after a section leaves the index', () => {
    const files = {
      [INDEX]: 'See [ports](#ports).\n\n## Ports\nIn [the wiki][w].\n\n## Last\nx\n\n[w]: https://example.com\n',
    };
    const after = extractLine(files, 3);
    expect(after[INDEX]).toContain('[ports](reference_ports.md#ports)');
    expect(after['reference_ports.md']).toContain('[w]: https://example.com');
  });

  test('or verification fails', () => {
    const before = createMemory({ [INDEX]: '- [A](a.md)\n- [B](b.md)\n', 'a.md': '[x](#x)\n\n## X\n', 'b.md': 'b\n' });
    const after = createMemory({ [INDEX]: before.index.text, 'a.md': '[x](#x)\n', 'b.md': 'b\n\n## X\n' });
    const change = { title: '', steps: diffSnapshots(before, after), memory: { sources: [{ memory: before }], after } };
    expect(() => verifyChange(change)).toThrow(/link in a.md would lead somewhere else/);
  });
});

describe('a message', () => {
  const describeOperation = (files: FileContents, operation: Parameters<typeof applyOperation>[1]) =>
    describeEffect(createMemory(files), createMemory(applyOperation(files, operation))).join(' ');

  test('says that an edit past the cutoff is not seen', () => {
    expect(
      describeOperation(createIndexedTopics(210), (memory) => ({
        op: 'edit-hook',
        entry: anchorEntry(memory, -1),
        hook: 'new',
      })),
    ).toMatch(/does not see this.*10 entries/);
  });

  test('names the entry that a reorder pushes past the cutoff', () => {
    expect(
      describeOperation(createIndexedTopics(201), (memory) => ({
        op: 'reorder',
        entries: [anchorEntry(memory, -1)],
        to: 'top',
      })),
    ).toContain('pushes “Topic 200” past');
  });

  test('names a rule that left Claude’s view', () => {
    const files = { [INDEX]: '- [A](a.md) — never deploy on Fridays\n', 'a.md': '' };
    expect(describeOperation(files, { op: 'archive', topics: ['a.md'] })).toMatch(
      /no longer sees “.*never deploy on Fridays”/,
    );
  });

  test('lists the lines removed and the topics orphaned by a deletion', () => {
    const files = { [INDEX]: '- [A](a.md) — x\n  - NEVER push\n', 'a.md': '[b](b.md)', 'b.md': '' };
    const memory = createMemory(files);
    expect(describeDeletion(memory, memory.topics.slice(0, 1)).join()).toMatch(/NEVER push.*no longer lead to b\.md/s);
  });
});

describe('a quick fix clears its finding', () => {
  test('for a section past the cutoff', () => {
    const files = {
      ...createIndexedTopics(200),
      [INDEX]: `${createIndexedTopics(200)[INDEX]}\n## Ports\n- 80\n- 443\n`,
    };
    expect(createMemory(applyFix(files, 'past-limit', /Ports/)).budget.loadedText).toContain('[Ports]');
  });

  test('for orphans of a full index', () => {
    const files = { ...createIndexedTopics(205), 'a.md': createTopicSource('a'), 'b.md': createTopicSource('b') };
    expect(createMemory(applyFix(files, 'orphan', /Add 2/)).budget.loadedText).toMatch(/a\.md[^]*b\.md/);
  });
});

describe('load state', () => {
  test('a topic linked only from an unloaded topic is past the cutoff', () => {
    const reachability = computeReachability(
      createMemory({
        ...createIndexedTopics(201),
        't1.md': '[a](a.md)',
        't201.md': '[a](a.md) [b](b.md)',
        'a.md': 'a',
        'b.md': 'b',
      }),
    );
    expect(reachability.get('a.md')).toBe('indirect');
    expect(reachability.get('b.md')).toBe('past-cutoff');
  });

  test('an entry that also occurs above the cutoff is a warning, not an error', () => {
    const files = {
      ...createIndexedTopics(200),
      [INDEX]: `${createIndexedTopics(200)[INDEX]}- [Topic 1](t1.md) — hook 1\n`,
    };
    expect(listFindings(files)).toEqual([
      'MEMORY.md:201 warning past-limit',
      'MEMORY.md:201 information duplicate-entry',
    ]);
  });
});
