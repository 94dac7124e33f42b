import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { describe, it } from 'mocha';
import * as vscode from 'vscode';
import { readFileTree } from '../../scripts/files';
import { createIndexedTopics } from '../support/memory';
import { waitUntilEqual, runWithPreview, runCommand } from './helpers';
import { INDEX, useDirectoryFixture } from './memory-fixture';

const createSection = (title: string, lineCount: number) => `\n## ${title}\n${`- about ${title}\n`.repeat(lineCount)}`;
const NEAR_LIMIT_FILES = {
  ...createIndexedTopics(90),
  [INDEX]: createIndexedTopics(90)[INDEX] + createSection('Hosts', 40) + createSection('Ports', 35),
};

describe('Make It Fit', () => {
  const { populateDirectory, readMemoryFile, writeMemoryFiles, getUri } = useDirectoryFixture();

  it('writes only on Apply, and preserves a concurrent append through apply and undo', async () => {
    const { directory } = await populateDirectory(NEAR_LIMIT_FILES);
    await runWithPreview(runCommand('makeItFit'), 'cancelPlan');
    assert.deepEqual(readFileTree(directory.path), NEAR_LIMIT_FILES);
    await runWithPreview(runCommand('makeItFit'), 'applyPlan', () => appendFileSync(getUri(INDEX).fsPath, '- late\n'));
    assert.ok(directory.memory.budget.lines < 140);
    assert.match(readMemoryFile(), /- late\n$/);
    await runCommand('undo');
    assert.deepEqual(readFileTree(directory.path), {
      ...NEAR_LIMIT_FILES,
      [INDEX]: `${NEAR_LIMIT_FILES[INDEX]}- late\n`,
    });
  });

  it('recomputes the proposal without an unchecked step', async () => {
    const { preview } = await populateDirectory(NEAR_LIMIT_FILES);
    const getStepRows = () => preview.getChildren().filter(({ exclusion }) => exclusion);
    const command = runCommand('makeItFit');
    await waitUntilEqual(() => getStepRows().map(({ label }) => label), ['Move “Ports” to ports.md']);
    await preview.setCheckboxStates([[getStepRows()[0], vscode.TreeItemCheckboxState.Unchecked]]);
    await runWithPreview(command, 'applyPlan');
    assert.ok(readMemoryFile().includes(createSection('Ports', 35)));
    assert.doesNotMatch(readMemoryFile(), /## Hosts/);
  });

  it('writes nothing and recomputes the proposal if the index was rewritten during the preview', async () => {
    const { directory } = await populateDirectory(NEAR_LIMIT_FILES);
    const rewritten = { ...NEAR_LIMIT_FILES, [INDEX]: `# Memory\n${NEAR_LIMIT_FILES[INDEX]}` };
    const command = runCommand('makeItFit');
    await runWithPreview(Promise.resolve(), 'applyPlan', () => writeMemoryFiles(rewritten));
    assert.deepEqual(readFileTree(directory.path), rewritten);
    await runWithPreview(command, 'applyPlan');
    assert.match(readMemoryFile(), /^# Memory\n[^]*\(ports\.md\)/);
  });
});

describe('the tree’s commands', () => {
  const { populateDirectory, readMemoryFile, openMemoryFile, getUri } = useDirectoryFixture();
  const readEntryOrder = () =>
    readMemoryFile()
      .match(/t\d(?=\.md)/g)
      ?.join(' ');

  it('reorder a selection of several rows', async () => {
    const { tree } = await populateDirectory(createIndexedTopics(4));
    const getRows = (...topicNumbers: number[]) =>
      tree
        .getChildren()[1]
        .children!.filter(({ note }) => topicNumbers.some((number) => note?.path === `t${number}.md`));
    await runCommand('moveToTop', getRows(3)[0], getRows(3, 4));
    assert.equal(readEntryOrder(), 't3 t4 t1 t2');
    await runCommand('moveDown', getRows(4)[0]);
    await runCommand('moveUp', getRows(2)[0]);
    assert.equal(readEntryOrder(), 't3 t1 t2 t4');
  });

  it('archive and restore the active file, and reopen its tab at the new path', async () => {
    const { directory, tree } = await populateDirectory(createIndexedTopics(2));
    await openMemoryFile('t2.md');
    await runCommand('archive');
    assert.equal(readEntryOrder(), 't1');
    assert.equal(tree.getChildren().at(-1)?.label, 'Archive');
    await waitUntilEqual(
      () => vscode.window.tabGroups.activeTabGroup.tabs.map(({ input }) => (input as vscode.TabInputText).uri.path),
      [getUri('.archive/t2.md').path],
    );
    await runCommand('restore', getUri('.archive/t2.md'));
    assert.deepEqual(readFileTree(directory.path), createIndexedTopics(2));
  });
});
