import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startEditor, type Editor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';
import { createTopicSource } from '../support/memory';

const INDEX = `- [Tabs](tabs.md) — tabs
- [Spaces](spaces.md) — spaces

## Release log
- 1.0 shipped in May.
- 1.1 shipped in June.

## Hosts
- alpha is primary.
- beta is spare.
`;
/** Saves its standard input to `request`, and prints the `response` file once that exists. */
const MOCK_CLAUDE = `#!${process.execPath}
const fs = require('node:fs');
fs.writeFileSync(__dirname + '/request', fs.readFileSync(0));
setInterval(() => {
  if (!fs.existsSync(__dirname + '/response')) return;
  console.log(fs.readFileSync(__dirname + '/response', 'utf8'));
  process.exit();
}, 100);`;

const BIN_DIRECTORY = mkdtempSync(join(tmpdir(), 'claude-'));

let editor: Editor;
const getBinPath = (name: string) => join(BIN_DIRECTORY, name);
const readIndex = () => readFileSync(join(editor.memory, 'MEMORY.md'), 'utf8');
const getDialog = () => editor.page.locator('.monaco-dialog-box');
const clickDialogButton = (name: string) => getDialog().getByRole('button', { name, exact: true }).click();
const writeResponse = (output: object) =>
  writeFiles(BIN_DIRECTORY, { response: JSON.stringify({ structured_output: output }) });

beforeAll(async () => {
  writeFileSync(getBinPath('claude'), MOCK_CLAUDE, { mode: 0o755 });
  editor = await startEditor({
    memory: {
      'MEMORY.md': INDEX,
      'tabs.md': createTopicSource('Tabs', 'feedback', 'Indent with tabs.'),
      'spaces.md': createTopicSource('Spaces', 'feedback', 'Use two spaces.'),
    },
    settings: { 'claudeCode.environmentVariables': [{ name: 'PATH', value: BIN_DIRECTORY }] },
  });
  await editor.openExplorer();
  return editor.stop;
});

afterAll(() => rmSync(BIN_DIRECTORY, { recursive: true }));

it('sends nothing before the user confirms, and can be cancelled', async () => {
  await editor.runCommand('Tidy with Claude…');
  await getDialog().getByText('MEMORY.md, and 2 of 2 topics').waitFor();
  expect(existsSync(getBinPath('request'))).toBe(false);
  await clickDialogButton('Send');
  await expect.poll(() => existsSync(getBinPath('request'))).toBe(true);
  await editor.getNotification('Asking Claude').getByRole('button', { name: 'Cancel' }).click();
  await editor.getNotification('Asking Claude').waitFor({ state: 'detached' });
  expect(readIndex()).toBe(INDEX);
});

it('previews the plan with its reasons, applies the checked steps, and shows the findings in the review', async () => {
  const quotes = [
    { file: 'tabs.md', text: 'Indent with tabs.' },
    { file: 'spaces.md', text: 'Use two spaces.' },
  ];
  writeResponse({
    steps: [
      { op: 'move', blocks: '4-6', title: 'Releases', hook: 'when each version shipped', reason: 'finished log' },
      { op: 'reword', block: 1, hook: 'indent with tabs', reason: 'says too little' },
    ],
    findings: [{ kind: 'contradiction', message: 'Tabs and spaces exclude each other.', quotes }],
  });
  await editor.runCommand('Tidy with Claude…');
  await clickDialogButton('Send');
  await editor.getTreeRow(/finished log/).waitFor();
  await editor
    .getTreeRow(/Tabs.*tabs\.md|^Reword/)
    .getByRole('checkbox')
    .click();
  await editor.getTreeRow(/^Apply/).click();
  await expect.poll(readIndex).toContain('— when each version shipped');
  expect(readIndex()).toContain('- [Tabs](tabs.md) — tabs\n');
  await editor.runCommand('Review Memory');
  await editor.webview.locator('.card', { hasText: 'Claude: Tabs and spaces exclude each other.' }).waitFor();
});

it('requests the entry for one section, and sends only that section', async () => {
  rmSync(getBinPath('request'));
  writeResponse({ title: 'Hosts', hook: 'which host is primary' });
  // A webview that is still loading can steal focus from the editor.
  await editor.runCommand('Close All Editors');
  await editor.openFile(join(editor.memory, 'MEMORY.md'), readIndex().split('\n').indexOf('## Hosts') + 1);
  await editor.applyQuickFix(/with a line by Claude/);
  await clickDialogButton('Send');
  await expect.poll(readIndex).toContain('— which host is primary');
  expect(readFileSync(getBinPath('request'), 'utf8')).toMatch(/^(## Hosts\n)?- alpha is primary.\n- beta is spare.\n$/);
});

it('installs the guard, and removes it', async () => {
  const isInstalled = () => existsSync(join(editor.config, 'skills/memory-guard/dist/cli.js'));
  await editor.runCommand('Install or Remove the Guard…');
  await clickDialogButton('Install');
  await editor.getNotification(/The guard is in/).waitFor();
  expect(isInstalled()).toBe(true);
  await editor.runCommand('Install or Remove the Guard…');
  await clickDialogButton('Remove');
  await expect.poll(isInstalled).toBe(false);
});
