import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import type { Explorer } from '../../src/editor/explorer';
import type { Row } from '../../src/editor/tree/rows';
import { createToolCallLine, createPromptLine, createReadLine, createToolResultLine } from '../support/transcript';
import { activateExtension, runCommand, showDocument } from './helpers';

const { commands, window, workspace } = vscode;
const getProjectPath = () => workspace.workspaceFolders![0].uri.fsPath;
const readText = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const createTopic = (body: string) => `---\nname: x\ndescription: x\ntype: feedback\n---\n\n${body}\n`;
const INDEX =
  '- [Tabs](tabs.md) — tabs\n- [pnpm](pnpm.md) — pnpm\n\n## Weekdays\n- Always check with `date`\n- Never guess\n';

describe('promotion and transcript usage', () => {
  let explorer: Explorer;
  let initialNames: string[];
  const getMemoryPath = (name = '') =>
    join(explorer.store.getWorkspaceMemory(workspace.workspaceFolders![0])!.path, name);
  const getTranscriptPath = () => join(dirname(getMemoryPath()), 'session.jsonl');
  const flattenRows = (rows: Row[]): Row[] =>
    rows.flatMap((row) => [row, ...flattenRows(explorer.tree.getChildren(row))]);
  const getRows = (kind: Row['kind']) =>
    flattenRows(explorer.tree.getChildren()).filter(
      (row) => row.kind === kind && row.directory.path === getMemoryPath(),
    );

  beforeEach(async () => {
    explorer = await activateExtension();
    initialNames = readdirSync(getProjectPath());
    rmSync(getMemoryPath(), { recursive: true, force: true });
    mkdirSync(getMemoryPath(), { recursive: true });
    const files = {
      'MEMORY.md': INDEX,
      'tabs.md': createTopic('Indent with tabs.'),
      'pnpm.md': createTopic('Use pnpm.'),
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(getMemoryPath(name), text);
    await Promise.all(explorer.store.directories.map((directory) => directory.reload()));
  });

  afterEach(async () => {
    await commands.executeCommand('workbench.action.closeAllEditors');
    const addedNames = readdirSync(getProjectPath()).filter((name) => !initialNames.includes(name));
    for (const path of [
      getMemoryPath(),
      getTranscriptPath(),
      ...addedNames.map((name) => join(getProjectPath(), name)),
    ]) {
      rmSync(path, { recursive: true, force: true });
    }
  });

  /** Accepts the first destination, the project's CLAUDE.md, runs `duringPreview`, and then `finalCommand`. */
  async function runPromote(
    subject: unknown,
    finalCommand: 'applyPlan' | 'cancelPlan',
    duringPreview = async () => {},
  ) {
    const completion = runCommand('promote', subject);
    for (const deadline = Date.now() + 20_000; explorer.preview.getChildren().length === 0; await sleep(100)) {
      assert.ok(Date.now() < deadline, 'Timed out after 20000 ms waiting for the preview.');
      await commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    }
    await duringPreview();
    await runCommand(finalCommand);
    await completion;
  }

  it('writes nothing until the preview is applied, and Undo reverts every file', async () => {
    const claudePath = join(getProjectPath(), 'CLAUDE.md');
    const uri = vscode.Uri.file(getMemoryPath('pnpm.md'));
    await runPromote(uri, 'cancelPlan');
    assert.equal(readText(claudePath), undefined);
    assert.equal(readText(getMemoryPath('MEMORY.md')), INDEX);
    await runPromote(uri, 'applyPlan');
    assert.equal(readText(claudePath), '## pnpm\n\nUse pnpm.\n');
    assert.equal(readText(getMemoryPath('.archive/pnpm.md')), createTopic('Use pnpm.'));
    await runCommand('undo');
    assert.equal(readText(claudePath), undefined);
    assert.equal(readText(getMemoryPath('MEMORY.md')), INDEX);
    assert.equal(readText(uri.fsPath), createTopic('Use pnpm.'));
  });

  it('promotes an inline section after unsaved edits in CLAUDE.md', async () => {
    const claudePath = join(getProjectPath(), 'CLAUDE.md');
    writeFileSync(claudePath, 'Saved.\n');
    const editor = await showDocument(vscode.Uri.file(claudePath));
    // VS Code may have cached the document of an earlier test.
    await commands.executeCommand('workbench.action.files.revert');
    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), 'Typed.\n'));
    const [{ directory, memory: snapshot, item }] = getRows('inlineSection');
    await runPromote({ directory, memory: snapshot, item }, 'applyPlan');
    const expected = `Saved.\nTyped.\n\n${INDEX.slice(INDEX.indexOf('##'))}`;
    assert.equal(readText(claudePath), expected);
    assert.equal(editor.document.getText(), expected);
    assert.doesNotMatch(readText(getMemoryPath('MEMORY.md'))!, /Weekdays/);
  });

  it('promotes the active topic, and preserves a CLAUDE.md created during the preview', async () => {
    const claudePath = join(getProjectPath(), 'CLAUDE.md');
    await window.showTextDocument(vscode.Uri.file(getMemoryPath('tabs.md')));
    await runPromote(undefined, 'applyPlan', async () => {
      writeFileSync(claudePath, 'Theirs.\n');
      await runCommand('applyPlan');
      assert.equal(readText(claudePath), 'Theirs.\n');
    });
    assert.equal(readText(claudePath), 'Theirs.\n\n## Tabs\n\nIndent with tabs.\n');
  });

  it('sorts by usage, and shows the read count in the tooltip', async () => {
    writeFileSync(
      getTranscriptPath(),
      createPromptLine('hi', getProjectPath()) +
        createReadLine(getMemoryPath('pnpm.md')) +
        createReadLine(getMemoryPath('pnpm.md')),
    );
    const getTopicOrder = () => getRows('topic').map(({ note }) => note?.path);
    await runCommand('sortByUse');
    assert.deepEqual(getTopicOrder(), ['pnpm.md', 'tabs.md']);
    const tooltips = getRows('topic').map(async (row) => {
      const { tooltip } = await explorer.tree.resolveTreeItem(explorer.tree.getTreeItem(row), row);
      return /.*pened by Claude.*? session/.exec((tooltip as vscode.MarkdownString).value)?.[0];
    });
    assert.deepEqual(await Promise.all(tooltips), [
      'Opened by Claude 2 times in 1 session',
      'Not opened by Claude in 1 session',
    ]);
    await runCommand('sortAsListed');
    assert.deepEqual(getTopicOrder(), ['tabs.md', 'pnpm.md']);
  });

  it('shows the origin as masked plain text, and no document when there is none', async () => {
    const write =
      createToolCallLine('Write', { file_path: getMemoryPath('pnpm.md'), content: 'Use pnpm.' }) +
      createToolResultLine('Done');
    writeFileSync(
      getTranscriptPath(),
      createPromptLine(`Publish with npm_${'a1B2'.repeat(9)}`, getProjectPath()) + write,
    );
    await runCommand('showOrigin', getRows('topic')[0]);
    assert.notEqual(window.activeTextEditor?.document.uri.scheme, 'memory-explorer-origin');
    await runCommand('showOrigin', getRows('topic')[1]);
    const { document } = window.activeTextEditor!;
    assert.equal(document.languageId, 'memory-explorer-origin');
    assert.match(document.getText(), /You:\n {4}Publish with npm_•+\n\nClaude wrote pnpm.md:\n {4}Use pnpm\.\n$/);
  });
});
