import { describe, expect, test } from 'vitest';
import { getEntriesByPath } from '../../../../src/core/model/outline/outline';
import {
  anchorEntry,
  anchorLine,
  applyOperation,
  createIndexedTopics,
  createMemory,
  createTopicSource,
  type FileContents,
} from '../../../support/memory';

const INDEX = 'MEMORY.md';
const topics = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.md`, createTopicSource(name)]));
const formatEntry = (name: string) => `- [${name}](${name}.md) — on ${name}\n`;
const [a, b, c, d] = ['a', 'b', 'c', 'd'].map(formatEntry);

describe('reorder moves an entry down one position, and back up', () => {
  const moveEntry = (index: string, to: 'up' | 'down') =>
    applyOperation({ ...topics, [INDEX]: index }, (memory) => ({
      op: 'reorder',
      entries: [{ memory, lines: getEntriesByPath(memory).get('b.md')![0] }],
      to,
    }))[INDEX];
  const stripBullet = (line: string) => line.slice(2);

  test.each([
    ['with a nested entry', `${b}  ${a}${c}${d}`, `${c}${b}  ${a}${d}`],
    ['past a nested entry', `${b}${c}  ${a}${d}`, `${c}  ${a}${b}${d}`],
    ['among nested entries', `${a}  ${b}  ${c}${d}`, `${a}  ${c}  ${b}${d}`],
    ['without bullets', [a, b, c].map(stripBullet).join(''), [a, c, b].map(stripBullet).join('')],
    ['across a heading', `${a}${b}\n## Next\n\n${c}`, `${a}\n## Next\n\n${b}${c}`],
    [
      'into a section of detail',
      `${a}${b}\n## Notes\n- one\n\n## Far\n${c}`,
      `${a}\n## Notes\n${b}- one\n\n## Far\n${c}`,
    ],
  ])('%s', (_, before, after) => {
    expect(moveEntry(before, 'down')).toBe(after);
    expect(moveEntry(after, 'up')).toBe(before);
  });

  test('except at the end of the list', () => {
    expect(() => moveEntry(a + b, 'down')).toThrow(/already at that end/);
  });
});

describe('restore reinserts the entry at its original position:', () => {
  const archiveTopics = (files: FileContents, ...paths: string[]) =>
    applyOperation(files, { op: 'archive', topics: paths });
  const restoreTopic = (files: FileContents, path = 'b.md') =>
    applyOperation(files, { op: 'restore', topics: [`.archive/${path}`] });

  test.each([
    ['a wikilink', `${a}- [[b]] — on b\n${c}`],
    ['a memory/ link', `${a}- [B](memory/b.md) — on b\n${c}`],
    ['a table row', '| Topic | Hook |\n|---|---|\n| [A](a.md) | x |\n| [B](b.md) | y |\n| [C](c.md) | z |\n'],
    ['a line with no bullet', '[A](a.md) — x\n[B](b.md) — y\n[C](c.md) — z\n'],
    ['a nested entry with detail', `${a}  ${b}    - more\n  ${c}`],
    ['the first line', b + a],
    ['the only one of its section', `## Live\n\n${b}\n## Deprecated, do not follow\n\n${a}${c}`],
  ])('%s', (_, index) => {
    const files = { ...topics, [INDEX]: index };
    expect(restoreTopic(archiveTopics(files, 'b.md'))).toEqual(files);
  });

  test('whose neighbour was archived too', () => {
    const archived = archiveTopics({ ...topics, [INDEX]: a + b + c + d }, 'b.md', 'c.md');
    expect(restoreTopic(restoreTopic(archived, 'c.md'))[INDEX]).toBe(a + b + c + d);
  });

  test('or, from an archive of 0.1.0, in a section that does not retire it', () => {
    const files = {
      'a.md': createTopicSource('a'),
      [INDEX]: `# Memory\n\n## Deprecated\n${a}`,
      '.archive/b.md': createTopicSource('b'),
      '.archive/MEMORY.md': b,
    };
    expect(restoreTopic(files)[INDEX]).toBe(`# Memory\n\n${b}\n## Deprecated\n${a}`);
  });
});

describe('a pin', () => {
  const pinLine = (files: FileContents, line: number, op: 'pin' | 'unpin' = 'pin') =>
    applyOperation(files, (memory) => ({ op, target: anchorLine(memory, line) }));

  test.each([
    [a, '- 📌 [a](a.md) — on a\n'],
    ['## Ports\n- 80\n', '## 📌 Ports\n- 80\n'],
    ['Use tabs.\n', '📌 Use tabs.\n'],
  ])('is added to %j and removed again', (before, after) => {
    expect(pinLine({ ...topics, [INDEX]: before }, 0)[INDEX]).toBe(after);
    expect(pinLine({ ...topics, [INDEX]: after }, 0, 'unpin')[INDEX]).toBe(before);
  });

  test('moves an entry above the cutoff', () => {
    expect(createMemory(pinLine(createIndexedTopics(205), 204)).budget.loadedText).toContain('📌 [Topic 205]');
  });

  test('rejects a change that pushes its entry past the cutoff', () => {
    const files = pinLine(createIndexedTopics(201), 199);
    expect(() =>
      applyOperation(files, (memory) => ({ op: 'reorder', entries: [anchorEntry(memory, -1)], to: 'top' })),
    ).toThrow(/pinned/);
  });
});
