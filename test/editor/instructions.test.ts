import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { activateExtension, waitUntilEqual } from './helpers';

const { commands, languages, window, workspace } = vscode;
const resolvePath = (path: string) => join(workspace.workspaceFolders![0].uri.fsPath, path);
const getUri = (path: string) => vscode.Uri.file(resolvePath(path));
const readText = (path: string) => readFileSync(resolvePath(path), 'utf8');
const getDiagnostics = (path: string) =>
  languages.getDiagnostics(getUri(path)).filter(({ source }) => source === 'Memory Explorer');

const createdPaths = new Set(['.claude']);
function createFiles(files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    createdPaths.add(path.split('/')[0]);
    mkdirSync(dirname(resolvePath(path)), { recursive: true });
    writeFileSync(resolvePath(path), content);
  }
}

const waitForCodes = (path: string, ...codes: string[]) =>
  waitUntilEqual(() => getDiagnostics(path).map(({ code }) => code), codes);

/** Returns a function that executes the first quick fix of the file's first diagnostic. */
async function getQuickFix(path: string) {
  await window.showTextDocument(getUri(path));
  let command: vscode.Command | undefined;
  await waitUntilEqual(async () => {
    const actions = await commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      getUri(path),
      getDiagnostics(path)[0].range,
    );
    command = actions.find((action) => action.command?.command === 'memoryExplorer.applyFix')?.command;
    return command !== undefined;
  }, true);
  return (...extraArgs: unknown[]) => commands.executeCommand(command!.command, ...command!.arguments!, ...extraArgs);
}

async function applyQuickFix(path: string, ...extraArgs: unknown[]) {
  const executeFix = await getQuickFix(path);
  await executeFix(...extraArgs);
}

async function appendUnsavedText(path: string, text: string) {
  const editor = await window.showTextDocument(getUri(path));
  await waitUntilEqual(() => editor.document.getText(), readText(path));
  await editor.edit((edit) => edit.insert(new vscode.Position(editor.document.lineCount, 0), text));
  return editor.document;
}

describe('instruction files', () => {
  afterEach(async () => {
    while (window.activeTextEditor) await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    for (const path of createdPaths) rmSync(resolvePath(path), { recursive: true, force: true });
    // A test may have set autoMemoryDirectory. Polling would detect its removal only during the next test.
    (await activateExtension()).store.resolveLocations();
    await waitForCodes('CLAUDE.md');
  });

  it('reports diagnostics for a closed file, and updates them when the disk changes', async () => {
    createFiles({ 'CLAUDE.md': '# Project\n\nSee @docs/setup.md, and ask @alice.\n' });
    await waitForCodes('CLAUDE.md', 'missing-import');
    assert.deepEqual(getDiagnostics('CLAUDE.md')[0].range, new vscode.Range(2, 4, 2, 18));
    createFiles({ 'docs/setup.md': 'Run it.\n' });
    await waitForCodes('CLAUDE.md');
  });

  it('checks unsaved edits, and preserves them in a fix', async () => {
    createFiles({ 'CLAUDE.md': '# 規約\r\n', '規約.md': '丁寧に。\n' });
    const document = await appendUnsavedText('CLAUDE.md', '詳しくは@規約.mdを参照');
    await waitForCodes('CLAUDE.md', 'ineffective-import');
    await applyQuickFix('CLAUDE.md');
    assert.equal(readText('CLAUDE.md'), '# 規約\r\n詳しくは @./規約.md を参照');
    await waitUntilEqual(() => document.getText(), readText('CLAUDE.md'));
    await waitUntilEqual(() => document.isDirty, false);
    await waitForCodes('CLAUDE.md');
  });

  it('recomputes a fix from the current file when it is executed', async () => {
    createFiles({ 'CLAUDE.md': '# Claude\n', 'AGENTS.md': '# Agents\n' });
    await waitForCodes('AGENTS.md', 'hidden-agents');
    const applyFix = await getQuickFix('AGENTS.md');
    createFiles({ 'CLAUDE.md': '# Rewritten meanwhile\n' });
    await applyFix();
    assert.equal(readText('CLAUDE.md'), '@AGENTS.md\n\n# Rewritten meanwhile\n');
    await waitForCodes('AGENTS.md');
  });

  it('never rewrites a file that is not UTF-8', async () => {
    const shiftJis = Buffer.from([0x8b, 0x4b, 0x96, 0xf1, 0x0a]);
    createFiles({ 'CLAUDE.md': shiftJis, 'AGENTS.md': '# Agents\n' });
    await waitForCodes('AGENTS.md', 'hidden-agents');
    await applyQuickFix('AGENTS.md');
    assert.deepEqual(readFileSync(resolvePath('CLAUDE.md')), shiftJis);
  });

  it('moves a section of a long file to a scoped rule', async () => {
    const section = `## Database\n${'- Use migrations.\n'.repeat(205)}`;
    createFiles({ 'CLAUDE.md': `# Project\n${section}`, 'db/a.sql': '' });
    await waitForCodes('CLAUDE.md', 'long-instructions');
    await applyQuickFix('CLAUDE.md', 'db/**');
    assert.equal(readText('CLAUDE.md'), '# Project\n');
    assert.equal(readText('.claude/rules/database.md'), `---\npaths:\n  - "db/**"\n---\n\n${section}`);
  });

  it('detects the first file that matches a rule, and instruction files in subdirectories', async () => {
    createFiles({ '.claude/rules/go.md': '---\npaths: "*.go"\n---\nUse gofmt.\n' });
    await waitForCodes('.claude/rules/go.md', 'unmatched-paths');
    createFiles({ 'server/main.go': '', 'server/CLAUDE.md': '@gone.md\n' });
    await waitForCodes('.claude/rules/go.md');
    await waitForCodes('server/CLAUDE.md', 'missing-import');
  });

  it('repairs an ignored setting, which relocates the memory directory', async () => {
    const settings = '.claude/settings.local.json';
    createFiles({ [settings]: '{ "autoMemoryDirectory": "notes" }\n' });
    await waitForCodes(settings, 'ignored-setting');
    await applyQuickFix(settings);
    const { store } = await activateExtension();
    await waitUntilEqual(() => store.directories[0].path, resolvePath('notes'));
    assert.equal(existsSync(resolvePath('notes')), false);
  });

  it('reads the severity from the settings', async () => {
    const setSeverity = (value?: string) =>
      workspace.getConfiguration('memoryExplorer.severity').update('missing-import', value, true);
    createFiles({ 'CLAUDE.md': '@gone.md\n' });
    try {
      await setSeverity('error');
      await waitUntilEqual(() => getDiagnostics('CLAUDE.md')[0]?.severity, vscode.DiagnosticSeverity.Error);
      await setSeverity('off');
      await waitForCodes('CLAUDE.md');
    } finally {
      await setSeverity(undefined);
    }
  });

  it('shows the total in the meter, and no cutoff once CLAUDE.md imports the index', async () => {
    const { meter } = await activateExtension();
    const getTooltip = () => (meter.item.tooltip as vscode.MarkdownString).value.replaceAll('\\', '');
    createFiles({
      '.claude/settings.local.json': JSON.stringify({ autoMemoryDirectory: resolvePath('notes') }),
      'notes/MEMORY.md': '- A fact.\n'.repeat(250),
      'CLAUDE.md': 'one\ntwo\n',
    });
    await waitUntilEqual(() => /instruction files: (\d+) lines/.exec(getTooltip())?.[1], '202');
    createFiles({ 'CLAUDE.md': 'one\n@notes/MEMORY.md\n' });
    await waitUntilEqual(() => /instruction files: (\d+) lines/.exec(getTooltip())?.[1], '252');
    await waitUntilEqual(() => meter.item.text.includes('no cutoff'), true);
    await waitUntilEqual(() => getDiagnostics('notes/MEMORY.md').some(({ code }) => code === 'past-limit'), false);
  });
});
