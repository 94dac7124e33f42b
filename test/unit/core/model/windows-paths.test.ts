import { expect, test } from 'vitest';
import { planTransfer } from '../../../../src/core/planners/transfer/plan';
import { Memory } from '../../../../src/core/model/memory';
import { checkMemory } from '../../../../src/core/rules/memory/check';
import { createMemory, createTopicSource, type FileContents } from '../../../support/memory';

function createWindowsMemory(directory: string, files: FileContents) {
  const { notes, context } = createMemory(files);
  return new Memory({ ...context, directory, home: 'C:/Users/me', exists: () => false }, notes);
}

const createDirectoryContents = (directory: string, files: FileContents) => ({
  memory: createWindowsMemory(directory, files),
  files: new Map(Object.entries(files).map(([path, content]) => [path, { content }])),
  immovable: [],
});

test('resolves relative and UNC links in a directory on a network share', () => {
  const index = String.raw`- [A](./a.md)
- [B](sub/b.md)
- [D](\\server\share\memory\d.md)
- [E](//server/share/memory/e.md)`;
  const files = {
    'a.md': createTopicSource('a'),
    'sub/b.md': createTopicSource('b', 'user', '[C](c.md)'),
    'sub/c.md': createTopicSource('c'),
  };
  const additionalFiles = { 'd.md': createTopicSource('d'), 'e.md': createTopicSource('e'), 'MEMORY.md': index };
  expect(checkMemory(createWindowsMemory('//server/share/memory', { ...files, ...additionalFiles }))).toEqual([]);
});

test.for([
  [String.raw`[A](C:\Users\me\.claude\m\a.md)`, '[A](D:/notes/a.md)'],
  [String.raw`[A](c:\\users\\me\\.claude\\m\\a.md)`, '[A](D:/notes/a.md)'],
  [String.raw`[A](~\.claude\m\a.md)`, '[A](D:/notes/a.md)'],
  ['[A](file:///C:/Users/me/.claude/m/a.md)', '[A](D:/notes/a.md)'],
  ['See `C:\\Users\\me\\.claude\\m\\a.md`', 'See `D:/notes/a.md`'],
])('rewrites %s when the memory directory moves', ([link, expected]) => {
  const source = createDirectoryContents('C:/Users/me/.claude/m', {
    'MEMORY.md': link,
    'a.md': createTopicSource('a'),
  });
  const { steps } = planTransfer(source, createDirectoryContents('D:/notes', {}), { title: 'Move' }).change;
  expect(steps.find(({ path }) => path === 'MEMORY.md')?.after).toBe(expected);
});
