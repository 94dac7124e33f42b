import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import * as vscode from 'vscode';
import type { HistoryRow } from '../../src/editor/features/history/rows';
import type { RowView } from '../../src/editor/ui/views';
import { createIndexedTopics, createTopicSource } from '../support/memory';
import { runCommand, waitUntilEqual } from './helpers';
import { findFixAtLine, INDEX, getProblems, useDirectoryFixture } from './memory-fixture';

const FILES = {
  ...createIndexedTopics(3),
  't1.md': createTopicSource('t1', 'project', 'Invoices are numbered without gaps.'),
};

describe('the history', () => {
  const { populateDirectory, writeMemoryFiles, readMemoryFile, openMemoryFile, getUri } = useDirectoryFixture();
  /** Also flushes the recorder. */
  const getRows = async (command = 'showFolderHistory', ...args: unknown[]) =>
    (await runCommand<RowView<HistoryRow>>(command, ...args)).getChildren();
  const fillAndRecord = async () => {
    const explorer = await populateDirectory(FILES);
    await getRows();
    return explorer;
  };

  it('records an external deletion, and offers quick fixes that restore or accept it', async () => {
    await fillAndRecord();
    for (const [fixTitle, expectedProblems] of [
      [/^Restore t1.md/, []],
      [/^Accept/, ['1 Warning dead-link']],
    ] as const) {
      rmSync(getUri('t1.md').fsPath);
      await openMemoryFile();
      await waitUntilEqual(
        () => getProblems(getUri(INDEX)).sort(),
        ['1 Information lost-memory', '1 Warning dead-link'],
      );
      const findFix = () => findFixAtLine(getUri(INDEX), 1, fixTitle);
      // VS Code cancels a code action request if a provider registers meanwhile, as its Markdown extension does on startup.
      await waitUntilEqual(() => findFix().then(() => 'found', String), 'found');
      const applyFix = await findFix();
      await applyFix();
      await waitUntilEqual(() => getProblems(getUri(INDEX)), [...expectedProblems]);
    }
  });

  it('groups records by day, and filters them by topic', async () => {
    const { directory } = await fillAndRecord();
    writeMemoryFiles({ 'new.md': createTopicSource('new') });
    await directory.reload();
    const [today] = await getRows();
    assert.equal(today.label, 'Today');
    assert.equal(today.children?.[0].label, 'Added 1 memory');
    assert.match(String(today.children?.[0].description), /^new · /);
    assert.equal((await getRows('showTimeline', getUri('new.md')))[0].children?.length, 1);
  });

  it('reports no loss for the user’s saved edits, and skips them in Undo Change', async () => {
    const { directory } = await fillAndRecord();
    await runCommand('moveDown', getUri('t2.md'));
    await runCommand('archive', getUri('t3.md'));
    const editor = await openMemoryFile('t1.md');
    await editor.edit((edit) => edit.replace(new vscode.Range(7, 0, 8, 0), 'Typed.\n'));
    await editor.document.save();
    await directory.reload();
    assert.equal((await getRows())[0].children?.[0].label, 'You edited t1.md');
    await editor.edit((edit) => edit.insert(new vscode.Position(8, 0), 'Unsaved.\n'));
    await runCommand('undo');
    await runCommand('undo');
    assert.equal(readMemoryFile(), FILES[INDEX]);
    assert.match(readMemoryFile('t1.md'), /Typed\.\nUnsaved\.\n$/);
    await runCommand('redo');
    assert.deepEqual(readMemoryFile().match(/t\d/g), ['t1', 't3', 't2']);
  });

  it('undoes the latest command in a directory that was closed after it', async () => {
    const { store, directory } = await fillAndRecord();
    await runCommand('archive', getUri('t3.md'));
    writeMemoryFiles({
      '../other/MEMORY.md': createIndexedTopics(1)[INDEX],
      '../other/t1.md': createTopicSource('t1'),
    });
    const other = store.open({ ...directory.location, path: getUri('../other').fsPath });
    await runCommand('archive', other.getUri('t1.md'));
    store.close(other);
    await runCommand('undo');
    assert.equal(readMemoryFile('../other/MEMORY.md'), createIndexedTopics(1)[INDEX]);
    assert.equal(readMemoryFile(), createIndexedTopics(2)[INDEX]);
    rmSync(other.path, { recursive: true });
  });

  it('keeps watching a directory that is deleted and immediately recreated', async () => {
    const { directory } = await fillAndRecord();
    rmSync(directory.path, { recursive: true });
    writeMemoryFiles(FILES);
    await directory.reload();
    writeMemoryFiles({ 't2.md': createTopicSource('t2', 'user') });
    await waitUntilEqual(() => directory.saved.notes.get('t2.md')?.type, 'user');
  });
});
