import { describe, expect, test } from 'vitest';
import { formatUsage } from '../../../../src/core/format';
import { checkMemory } from '../../../../src/core/rules/memory/check';
import {
  applyOperation,
  getBody,
  listFindings,
  applyFix,
  listFixes,
  createIndexedTopics,
  createMemory,
  createTopicSource,
} from '../../../support/memory';

test('a valid directory has no findings', () => {
  expect(listFindings(createIndexedTopics(159))).toEqual([]);
});

describe('past-limit', () => {
  test('lists 20 entries, then counts the rest', () => {
    const findings = listFindings(createIndexedTopics(250));
    expect(findings).toHaveLength(21);
    expect(findings[0]).toBe('MEMORY.md:201 error past-limit');
    expect(findings[20]).toBe('MEMORY.md:221 error past-limit');
  });

  test('moves an entry above the cutoff, and names what that pushes out', () => {
    const after = applyFix(createIndexedTopics(203), 'past-limit', /^Move above the cutoff, pushing out “Topic 200”$/);
    expect(
      after['MEMORY.md']
        .split('\n')
        .slice(199, 202)
        .map((line) => line.slice(3, 12)),
    ).toEqual(['Topic 201', 'Topic 200', 'Topic 202']);
  });

  test('finds entries that are parsed as frontmatter', () => {
    const files = { 'MEMORY.md': '---\n- [A](a.md) — x\n---\n', 'a.md': createTopicSource('a') };
    expect(listFindings(files)).toEqual(['MEMORY.md:2 error past-limit']);
    expect(listFindings(files, { loading: 'subagent' })).toEqual([]);
    expect(listFindings(applyFix(files, 'past-limit', /Remove the opening/))).toEqual([]);
  });

  test('ignores real frontmatter', () => {
    expect(listFindings({ 'MEMORY.md': '---\nname: index\ntags:\n  - a\n  - b\n---\n# Memory\n' })).toEqual([]);
    expect(
      listFindings({ 'MEMORY.md': '---\nname: index\n---\n  - [A](a.md) — x\n', 'a.md': createTopicSource('a') }),
    ).toEqual([]);
  });

  test('reports an index over 4 MiB, and a first line that is cut', () => {
    expect(listFindings({ 'MEMORY.md': 'x'.repeat(4 * 1024 * 1024 + 1) })).toContain('MEMORY.md:1 error past-limit');
    expect(listFindings({ 'MEMORY.md': 'x'.repeat(25_001) })).toContain('MEMORY.md:1 error past-limit');
  });

  test('does not apply to an imported index', () => {
    expect(listFindings(createIndexedTopics(250), { loading: 'imported' })).toEqual([]);
  });
});

test('near-limit starts at 80%, and moves the largest detail', () => {
  expect(listFindings(createIndexedTopics(160))).toEqual(['MEMORY.md:1 warning near-limit']);
  const files = createIndexedTopics(150);
  files['MEMORY.md'] += `\n## Small\n- a\n- b\n\n## Large\n${'- fact\n'.repeat(9)}`;
  expect(listFindings(files)).toContain('MEMORY.md:156 information inline-detail');
  expect(listFindings(applyFix(files, 'near-limit', /largest detail, “Large”/))).toEqual([]);
});

test.each([
  ['x\n'.repeat(142), '142/200 lines'],
  ['あ'.repeat(21_399), '21.3k/25k chars'],
  ['x'.repeat(25_001), '25.1k/25k chars'],
])('formatUsage shows the binding limit (%#)', (text, label) => {
  expect(formatUsage(createMemory({ 'MEMORY.md': text }).budget)).toBe(label);
});

describe('dead-link', () => {
  const files = {
    'MEMORY.md': '- [Auth](./auth_session.md#x) — cookies\n',
    'auth_sessions.md': createTopicSource('auth'),
  };

  test('points at the likely renamed file', () => {
    expect(applyFix(files, 'dead-link', /Point it at auth_sessions/)['MEMORY.md']).toBe(
      '- [Auth](./auth_sessions.md#x) — cookies\n',
    );
  });

  test('creates the file from the hook', () => {
    expect(getBody(applyFix(files, 'dead-link', /Create/)['auth_session.md'])).toBe('cookies\n');
  });

  test('removes the entry after it has moved to another line', () => {
    const currentFiles = { ...files, 'MEMORY.md': `# Memory\n${files['MEMORY.md']}` };
    expect(applyFix(files, 'dead-link', /Remove/, currentFiles)['MEMORY.md']).toBe('# Memory\n');
  });

  test('refuses if the line has changed since the finding', () => {
    const currentFiles = { ...files, 'MEMORY.md': files['MEMORY.md'].replace('cookies', 'cookies, tokens') };
    expect(() => applyFix(files, 'dead-link', /Remove/, currentFiles)).toThrow(/changed in the meantime/);
  });

  test.each(['../outside.md', '/etc/outside.md', 'sub/../../outside.md', '.git/x.md', 'con.md'])(
    'never offers to create %s',
    (target) => {
      expect(
        listFixes({ 'MEMORY.md': `- [A](${target}) — x` }, 'dead-link').filter(({ title }) =>
          title.startsWith('Create'),
        ),
      ).toEqual([]);
    },
  );
});

describe('orphan', () => {
  test('is listed in the section for its type, in the style of the index', () => {
    const files = {
      'MEMORY.md': '## Feedback\r\n* [A](a.md) -- x\r\n\r\n## Project\r\n* [B](b.md) -- y',
      'a.md': createTopicSource('a', 'feedback'),
      'b.md': createTopicSource('b'),
      'my rule.md': createTopicSource('run-tests', 'feedback'),
    };
    expect(applyFix(files, 'orphan', /Add it/)['MEMORY.md']).toBe(
      '## Feedback\r\n* [A](a.md) -- x\r\n* [Run tests](<my rule.md>) -- what run-tests is about\r\n\r\n## Project\r\n* [B](b.md) -- y',
    );
  });

  test('is listed above the cutoff', () => {
    const after = applyFix({ ...createIndexedTopics(210), 'o.md': createTopicSource('o') }, 'orphan', /Add it/);
    expect(createMemory(after).budget.loadedText).toContain('(o.md)');
  });

  test('is no warning while Claude Code has yet to write the index', () => {
    expect(listFindings({ 'a.md': createTopicSource('a') })).toEqual(['a.md:1 information orphan']);
    expect(listFindings({ 'a.md': createTopicSource('a') }, { loading: 'subagent' })).toEqual([
      'a.md:1 warning orphan',
    ]);
  });
});

describe('bad-frontmatter', () => {
  const createFiles = (text: string) => ({ 'MEMORY.md': '[A](a.md)', 'a.md': text });

  test.each([
    ['x: y', '"x: y"'],
    ['fix PR #12', '"fix PR #12"'],
    ['"quoted" and more', `'"quoted" and more'`],
    ['`code` first', '"`code` first"'],
  ])('quotes %j', (value, quoted) => {
    const files = createFiles(`---\r\ndescription: ${value}\r\ntype: user\r\n---\r\n`);
    expect(listFindings(files)).toEqual(['a.md:2 information bad-frontmatter']);
    const after = applyFix(files, 'bad-frontmatter', /Quote/);
    expect(after['a.md']).toBe(`---\r\ndescription: ${quoted}\r\ntype: user\r\n---\r\n`);
    expect(createMemory(after).topics[0].frontmatter.description).toBe(value);
  });

  test.each(['description: "a #1: b"', 'description: C# and 12:30', 'description: >\n  a: b #1', '# a comment'])(
    'accepts %j',
    (line) => {
      expect(listFindings(createFiles(`---\n${line}\ntype: user # why\n---\n`))).toEqual([]);
    },
  );

  test.each([
    'Text\n',
    '---\nname: a\n---\n',
    '---\ntype: custom\n---\n',
    '---\nmetadata:\n    x: y\n---\n',
    '---\nmetadata: { x: y }\n---\n',
  ])('sets the type of %j', (text) => {
    expect(listFindings(createFiles(text))).toEqual(
      text.includes('custom') ? [expect.stringMatching(/hint bad-frontmatter/)] : [],
    );
    const typed = applyOperation(createFiles(text), { op: 'type', topics: ['a.md'], type: 'user' });
    expect(createMemory(typed).topics[0].type).toBe('user');
  });

  test.each([
    ['---\nname: a\ntype: project\n\nBody.\n', 'no closing'],
    ['---\nname: ""\n---\nBody.\n', 'is blank'],
  ])('reports the defect in %j', (text, cause) => {
    expect(checkMemory(createMemory(createFiles(text))).map(({ message }) => message)).toEqual([
      expect.stringContaining(cause),
    ]);
  });

  test('runs no code, and expands no aliases', () => {
    const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join('\n');
    const [script, aliases] = createMemory({
      'a.md': '---js\n{ type: (() => "user")() }\n---\n',
      'b.md': `---\nk0: &k0 x\n${bomb}\ndescription: *k30\n---\n`,
    }).topics;
    expect(script.type).toBeUndefined();
    expect(aliases.frontmatter.description).toBe('*k30');
  });
});

test('duplicate-entry compares the entry text, not only the topic', () => {
  const files = { 'MEMORY.md': '- [A](a.md) — x\n- [A](a.md) — y\n* [A](a.md)  — x\n', 'a.md': createTopicSource('a') };
  expect(listFindings(files)).toEqual(['MEMORY.md:3 information duplicate-entry']);
  expect(applyFix(files, 'duplicate-entry', /Remove/)['MEMORY.md']).toBe('- [A](a.md) — x\n- [A](a.md) — y\n');
  expect(() => applyFix(files, 'duplicate-entry', /Remove/, { ...files, 'MEMORY.md': '* [A](a.md)  — x\n' })).toThrow(
    /meantime/,
  );
});

test('conflict-marker reports conflicts and sync copies, but not a fenced example', () => {
  const conflict = '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n';
  const files = {
    'MEMORY.md': 'a.md b.md',
    'a.md': createTopicSource('a', 'user', conflict),
    'b.md': createTopicSource('b', 'user', `\`\`\`\n${conflict}\`\`\``),
    'a (conflicted copy).md': '',
  };
  expect(listFindings(files)).toEqual([
    'a (conflicted copy).md:1 error conflict-marker',
    'a.md:8 error conflict-marker',
  ]);
});

test('unreadable reports CR line ends, but not CRLF', () => {
  expect(listFindings({ 'MEMORY.md': '# Memory\rText\r' })).toContain('MEMORY.md:1 warning unreadable');
  expect(listFindings({ 'MEMORY.md': '# Memory\r\n' })).toEqual([]);
});
