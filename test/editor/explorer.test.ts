import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'mocha';
import * as vscode from 'vscode';
import type { Row } from '../../src/editor/tree/rows';
import { createIndexedTopics, createTopicSource } from '../support/memory';
import { activateExtension, waitUntilEqual, runCommand } from './helpers';
import { INDEX, getProblems, useDirectoryFixture } from './memory-fixture';

const { commands, window, workspace } = vscode;
const summarizeRow = ({ kind, label, note, state, children }: Row): unknown =>
  children ? { [label!]: children.map(summarizeRow) } : [note?.path ?? kind, state].filter(Boolean).join(' ');

describe('the manifest', () => {
  it('declares only registered commands', async () => {
    await activateExtension();
    const { packageJSON } = vscode.extensions.getExtension('memory-explorer.memory-explorer')!;
    const registeredCommands = await commands.getCommands();
    const missingCommands = packageJSON.contributes.commands.filter(
      ({ command }: vscode.Command) => !registeredCommands.includes(command),
    );
    assert.deepEqual(missingCommands, []);
  });
});

describe('the explorer', () => {
  const { populateDirectory, writeMemoryFiles, openMemoryFile, getUri } = useDirectoryFixture();

  it('updates when the first file is created and when the directory is deleted', async () => {
    const { tree, meter, directory } = await populateDirectory({});
    assert.deepEqual(tree.getChildren(), []);
    writeMemoryFiles(createIndexedTopics(1));
    await waitUntilEqual(() => tree.getChildren().map(summarizeRow), [INDEX, { Project: ['t1.md loaded'] }]);
    assert.equal(meter.item.text, '$(book) 1/200 lines');
    rmSync(directory.path, { recursive: true });
    await waitUntilEqual(() => tree.getChildren().length, 0);
  });

  it('shows every row state, grouped by type and in index order', async () => {
    const { tree } = await populateDirectory({
      [INDEX]: `- [A](a.md) — x\n- [Gone](gone.md) — x\n## Notes\n${'- fact\n'.repeat(197)}## More\n- [B](b.md) — x\n`,
      'a.md': createTopicSource('a', 'user', 'See [[c]].'),
      'b.md': createTopicSource('b', 'feedback'),
      'c.md': createTopicSource('c', 'reference'),
      'd.md': createTopicSource('d', 'reference'),
    });
    const unlistedRows = ['c.md indirect', 'd.md orphan'];
    assert.deepEqual(tree.getChildren().map(summarizeRow), [
      INDEX,
      { User: ['a.md loaded'] },
      { Feedback: ['b.md past-cutoff'] },
      { Reference: unlistedRows },
      { Other: ['topic missing'] },
      { 'Inline Detail': ['inlineSection loaded'] },
    ]);
    assert.equal(tree.view.badge?.value, 4);
    await runCommand('showInIndexOrder');
    const rows = tree.getChildren().map(summarizeRow);
    await runCommand('groupByType');
    assert.deepEqual(rows.slice(3), [
      'inlineSection loaded',
      'cutoff',
      'b.md past-cutoff',
      { 'Not in the Index': unlistedRows },
    ]);
  });

  it('reflects unsaved edits in diagnostics, the meter and the loaded text', async () => {
    const { meter } = await populateDirectory(createIndexedTopics(200));
    const editor = await openMemoryFile();
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), '<!-- dropped -->\n# Memory\n'));
    await waitUntilEqual(() => getProblems(getUri(INDEX)), ['202 Error past-limit']);
    await waitUntilEqual(() => meter.item.text, '$(error) 201/200 lines');
    await runCommand('showLoaded');
    assert.equal(window.activeTextEditor?.document.getText(), `# Memory\n${createIndexedTopics(199)[INDEX].trim()}`);
  });

  it('refreshes only the rows whose content an edit changed', async () => {
    const { tree } = await populateDirectory(createIndexedTopics(3));
    await runCommand('memory.focus');
    const editor = await openMemoryFile();
    await waitUntilEqual(() => tree.view.visible, true);
    const topicRows = tree.getChildren()[1].children!;
    const refreshedPaths = new Set<string | undefined>();
    const subscription = tree.onDidChangeTreeData((rows) => {
      for (const row of rows ?? [undefined]) refreshedPaths.add(row?.note?.path);
    });
    await editor.edit((edit) => edit.insert(editor.document.lineAt(1).range.end, ' edited'));
    await waitUntilEqual(() => tree.getTreeItem(topicRows[1]).description, 'hook 2 edited');
    subscription.dispose();
    assert.deepEqual([...refreshedPaths], [INDEX, 't2.md']);
  });

  it('runs Bring In from the row of an unloaded directory', async () => {
    const { store, tree, directory } = await populateDirectory({});
    const unloaded = { location: directory.location, notice: 'Not read.' };
    directory.location = { ...directory.location, notices: [unloaded.notice], unloadedDirectories: [unloaded] };
    store.fireChangeEvent();
    const { command } = tree.getTreeItem(tree.getChildren()[0]);
    store.resolveLocations();
    assert.equal(command?.command, 'memoryExplorer.bringIn');
    assert.deepEqual(command?.arguments, [unloaded]);
  });

  it('publishes diagnostics for unopened files at the configured severity', async () => {
    const orphans = Array.from({ length: 1300 }, (_, index) => `o${index}.md`);
    await populateDirectory({
      [INDEX]: '',
      ...Object.fromEntries(orphans.map((name) => [name, createTopicSource('o')])),
    });
    const countByLevel = () =>
      ['Warning', 'Error'].map(
        (level) => orphans.filter((name) => getProblems(getUri(name)).includes(`1 ${level} orphan`)).length,
      );
    const setLevel = (level?: string) =>
      workspace.getConfiguration('memoryExplorer').update('severity.orphan', level, true);
    await waitUntilEqual(countByLevel, [1300, 0]);
    await setLevel('error');
    await waitUntilEqual(countByLevel, [0, 1300]);
    await setLevel('off');
    await waitUntilEqual(countByLevel, [0, 0]);
    await setLevel();
  });

  it('applies the subagent loading mode to a subagent’s MEMORY.md, and ignores an unrelated one', async () => {
    const { meter } = await populateDirectory({});
    const project = workspace.workspaceFolders![0].uri.fsPath;
    const [unrelated, subagent] = ['docs', '.claude/agent-memory/helper'].map((directory) =>
      vscode.Uri.file(join(project, directory, INDEX)),
    );
    for (const file of [unrelated, subagent]) {
      mkdirSync(dirname(file.fsPath), { recursive: true });
      writeFileSync(file.fsPath, '<!-- counts -->\n[x](gone.md)');
      await window.showTextDocument(file, { preview: false });
    }
    await waitUntilEqual(() => getProblems(subagent), ['2 Warning dead-link']);
    assert.equal(meter.item.text, '$(book) 2/200 lines');
    assert.deepEqual(getProblems(unrelated), []);
    for (const directory of ['docs', '.claude/agent-memory']) rmSync(join(project, directory), { recursive: true });
  });

  it('provides links, hovers, completions and references for every reference form', async () => {
    await populateDirectory({
      [INDEX]: '`a.md` [[its-name]] [A](my a.md)\n[[',
      'a.md': createTopicSource('its-name'),
      'my a.md': '[A](a.md)',
    });
    await openMemoryFile();
    const executeProvider = <Result>(provider: string, ...args: unknown[]) =>
      commands.executeCommand<Result>(`vscode.execute${provider}Provider`, getUri(INDEX), ...args);
    const links = await executeProvider<vscode.DocumentLink[]>('Link');
    assert.deepEqual(
      links.filter(({ tooltip }) => tooltip === 'Open').map(({ target }) => target?.path),
      ['a.md', 'a.md', 'my a.md'].map((name) => getUri(name).path),
    );
    const [hover] = await executeProvider<vscode.Hover[]>('Hover', new vscode.Position(0, 12));
    assert.match((hover.contents[0] as vscode.MarkdownString).value, /what its\\-name is about/);
    const { items } = await executeProvider<vscode.CompletionList>('CompletionItem', new vscode.Position(1, 2));
    assert.ok(items.some(({ insertText }) => insertText === 'its-name]]'));
    assert.equal((await executeProvider<vscode.Location[]>('Reference', new vscode.Position(0, 2))).length, 3);
  });
});
