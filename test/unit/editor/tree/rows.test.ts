import { describe, expect, test } from 'vitest';
import { buildRows, getRowId, patchRows, type Row, type RowOrder } from '../../../../src/editor/tree/rows';
import type { WatchedDirectory } from '../../../../src/editor/workspace/watched-directory';
import { Note } from '../../../../src/core/model/note';
import type { Memory } from '../../../../src/core/model/memory';
import { createIndexedTopics, createMemory } from '../../../support/memory';

const FILES = createIndexedTopics(3);
const INDEX_TEXT = FILES['MEMORY.md'];
const MEMORY = createMemory(FILES);

function buildRootRows(memory: Memory, order: RowOrder = 'type'): Row[] {
  const directory = { memory, path: '/m', isComplete: true, location: { enabled: true, notices: [] } };
  return buildRows(directory as unknown as WatchedDirectory, order).children!;
}

const replaceNote = (path: string, text: string) => MEMORY.withNotes(new Map([[path, Note.fromSource(path, text)]]));

describe.for(['type', 'index'] as const)('patchRows in %s order', (order) => {
  const listChangedPaths = (updated: Memory) =>
    patchRows(buildRootRows(MEMORY, order), buildRootRows(updated, order))?.map(({ note }) => note?.path);

  test('returns no rows for an unchanged snapshot', () => {
    expect(listChangedPaths(MEMORY)).toEqual([]);
  });

  test('returns the index row and the row of an edited entry', () => {
    expect(listChangedPaths(replaceNote('MEMORY.md', INDEX_TEXT.replace('hook 2', 'edited')))).toEqual([
      'MEMORY.md',
      't2.md',
    ]);
  });

  test('returns the row of an edited topic', () => {
    expect(listChangedPaths(replaceNote('t3.md', `${FILES['t3.md']}More.\n`))).toEqual(['t3.md']);
  });

  test('returns the rows that a heading pins', () => {
    const updated = replaceNote('MEMORY.md', INDEX_TEXT.replace('- [Topic 3]', '## Pinned\n- [Topic 3]'));
    expect(listChangedPaths(updated)).toEqual(['MEMORY.md', 't3.md']);
  });

  test('returns undefined if entries are reordered or change state', () => {
    const lines = INDEX_TEXT.trimEnd().split('\n');
    expect(listChangedPaths(replaceNote('MEMORY.md', lines.toReversed().join('\n')))).toBeUndefined();
    expect(listChangedPaths(replaceNote('MEMORY.md', lines.slice(0, 2).join('\n')))).toBeUndefined();
  });
});

test('patchRows updates the snapshot and line numbers of rows that it does not return', () => {
  const rows = buildRootRows(MEMORY, 'index');
  const updated = replaceNote('MEMORY.md', `# Memory\n${INDEX_TEXT}`);
  expect(patchRows(rows, buildRootRows(updated, 'index'))).toEqual([rows[0]]);
  expect(rows[1].memory).toBe(updated);
  expect(rows[1].item?.start).toBe(1);
});

test('getRowId is unique for duplicate entries', () => {
  const ids = buildRootRows(replaceNote('MEMORY.md', INDEX_TEXT.repeat(2)), 'index').map(getRowId);
  expect(new Set(ids).size).toBe(7);
});
