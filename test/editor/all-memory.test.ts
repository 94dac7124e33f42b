import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { writeFiles, type Files } from '../../scripts/vscode/scratch';
import { computeProjectKey } from '../../src/core/claude/keys';
import type { DirectoryRow } from '../../src/editor/features/all-memory';
import type { RowView } from '../../src/editor/ui/views';
import { activateExtension, waitUntilEqual, runWithPreview, runCommand } from './helpers';

const { commands, languages, window, workspace } = vscode;
const resolveHomePath = (...names: string[]) => join(homedir(), ...names);
const getKeyDirectory = (name: string) => resolveHomePath('.claude/projects', computeProjectKey(resolveHomePath(name)));
const getMemoryPath = (name: string, file = '') => join(getKeyDirectory(name), 'memory', file);
const createLines = (count: number) => '- a fact\n'.repeat(count);

function recordSession(name: string, files: Files) {
  writeFiles(getKeyDirectory(name), { 's.jsonl': JSON.stringify({ cwd: resolveHomePath(name) }) });
  writeFiles(getMemoryPath(name), files);
}

describe('All Memory', () => {
  const projects = ['small', 'large', 'later', 'gone'];
  const project = workspace.workspaceFolders![0].uri.fsPath;
  let view: RowView<DirectoryRow>;
  const listRows = () => view.getChildren().flatMap((row) => row.children ?? row);
  const findRow = (label: string) => listRows().find((row) => row.label === label)!;
  const listFixtureLabels = () => listRows().flatMap(({ label }) => projects.filter((name) => name === label));

  before(async () => {
    await activateExtension();
    writeFiles(homedir(), {
      'small/a': '',
      'large/a': '',
      'later/a': '',
      '.codex/memories/MEMORY.md': '[dead](nowhere.md) quokka\n',
    });
    writeFiles(project, { 'packages/api/.claude/agent-memory/reviewer/MEMORY.md': createLines(3) });
    recordSession('small', { 'MEMORY.md': createLines(5), '.archive/old.md': 'First.\n\nデプロイの手順 quokka\n' });
    recordSession('large', { 'MEMORY.md': `- [Dead](dead.md) — gone\n${createLines(210)}` });
    recordSession('gone', { 'MEMORY.md': '- [Kept](left_behind.md) — hook\n', 'left_behind.md': 'kept\n' });
    await runCommand('all.focus');
    view = await runCommand('refreshAll');
  });

  after(async () => {
    const { store } = await activateExtension();
    await commands.executeCommand('workbench.action.closeAllEditors');
    for (const directory of store.directories) if (directory.origin !== 'workspace') store.close(directory);
    const createdPaths = [
      ...projects.flatMap((name) => [resolveHomePath(name), getKeyDirectory(name)]),
      resolveHomePath('.codex'),
      join(project, 'packages'),
    ];
    for (const directory of createdPaths) rmSync(directory, { recursive: true, force: true });
    await commands.executeCommand('workbench.view.explorer');
  });

  it('lists projects by descending usage, then abandoned directories, and nested subagents', () => {
    assert.deepEqual(listFixtureLabels(), ['large', 'small', 'gone']);
    assert.equal(findRow('large').description, '211/200 lines');
    assert.equal(findRow('gone').contextValue, 'leftBehind');
    assert.equal(findRow('reviewer').description, '3/200 lines · api');
  });

  it('refreshes when an index grows or a project is added', async () => {
    recordSession('small', { 'MEMORY.md': createLines(300) });
    await waitUntilEqual(listFixtureLabels, ['small', 'large', 'gone']);
    recordSession('later', { 'MEMORY.md': createLines(1) });
    await waitUntilEqual(listFixtureLabels, ['small', 'large', 'later', 'gone']);
  });

  it('publishes a directory’s diagnostics only once it is opened, and shows its index', async () => {
    const hasDeadLink = () =>
      languages
        .getDiagnostics(vscode.Uri.file(getMemoryPath('large', 'MEMORY.md')))
        .some(({ message }) => message.includes('dead.md'));
    assert.equal(hasDeadLink(), false);
    const { command, arguments: commandArguments = [] } = findRow('large').command!;
    await commands.executeCommand(command, ...commandArguments);
    await waitUntilEqual(hasDeadLink, true);
    assert.equal(vscode.window.visibleTextEditors[0]?.document.uri.fsPath, getMemoryPath('large', 'MEMORY.md'));
  });

  it('searches archives and Codex, and opens the line', async () => {
    const quickPick = await runCommand<vscode.QuickPick<vscode.QuickPickItem>>('search', 'quokka');
    const listDescriptions = () => quickPick.items.map(({ description }) => description!).toSorted();
    assert.deepEqual(listDescriptions(), ['Codex', 'small · Archive']);
    quickPick.value = 'デプロイ手順';
    await waitUntilEqual(listDescriptions, ['small · Archive']);
    await waitUntilEqual(() => quickPick.activeItems[0]?.description, 'small · Archive');
    await commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    await waitUntilEqual(() => window.activeTextEditor?.document.fileName, getMemoryPath('small', '.archive/old.md'));
    await waitUntilEqual(() => window.activeTextEditor?.selection.start.line, 2);
  });

  it('shows Codex’s files read-only', async () => {
    const { command, arguments: [uri] = [] } = findRow('MEMORY.md').command!;
    await commands.executeCommand(command, uri);
    await waitUntilEqual(() => window.activeTextEditor?.document.uri.toString(), uri.toString());
    await commands.executeCommand('type', { text: 'x' });
    assert.equal(window.activeTextEditor!.document.getText(), '[dead](nowhere.md) quokka\n');
    assert.equal((await activateExtension()).store.findDirectory(uri), undefined);
  });

  it('merges an abandoned directory only when the plan is applied, and reverts it', async () => {
    const { store } = await activateExtension();
    const directory = store.getWorkspaceMemory(workspace.workspaceFolders![0])!;
    const findTopicDirectories = () =>
      [getMemoryPath('gone'), directory.path].filter((path) => existsSync(join(path, 'left_behind.md')));
    await runWithPreview(runCommand('bringIn', findRow('gone')), 'cancelPlan');
    assert.deepEqual(findTopicDirectories(), [getMemoryPath('gone')]);

    await runWithPreview(runCommand('bringIn', findRow('gone')), 'applyPlan');
    assert.deepEqual(findTopicDirectories(), [directory.path]);
    assert.match(readFileSync(join(directory.path, 'MEMORY.md'), 'utf8'), /left_behind\.md/);
    await runCommand('undo', { directory });
    assert.deepEqual(findTopicDirectories(), [getMemoryPath('gone')]);
  });
});
