import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { startEditor, type Editor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';
import { createIndexedTopics, createTopicSource } from '../support/memory';

let editor: Editor;
const readMemoryFile = (file = 'MEMORY.md') => readFileSync(join(editor.memory, file), 'utf8');
const fileExists = (file: string) => existsSync(join(editor.memory, file));

async function submitInput(prompt: string, text: string) {
  const inputBox = editor.page.locator('.quick-input-widget', { hasText: prompt });
  await inputBox.locator('input[type="text"]').fill(text);
  await editor.page.keyboard.press('Enter');
}

async function runContextMenuItem(row: RegExp, item: string) {
  await editor.getTreeRow(row).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: item }).click({ delay: 200 });
}

/** Pauses between mouse moves, because VS Code requests the drag data asynchronously after the drag starts. */
async function dragRow(row: RegExp, target: RegExp) {
  await editor.getTreeRow(row).hover();
  await editor.page.mouse.down();
  for (const x of [60, 70, 80]) {
    await editor.getTreeRow(target).hover({ position: { x, y: 10 } });
    await editor.page.waitForTimeout(200);
  }
  await editor.page.mouse.up();
}

// The tests share one editor, and each depends on the state that the previous one leaves.
beforeAll(async () => {
  const memory = createIndexedTopics(4, (number) => (number === 1 ? 'user' : 'project'));
  editor = await startEditor({ memory: { ...memory, 't1.md': createTopicSource('t1', 'user', 'See [[t2]].') } });
  await editor.openExplorer();
  return editor.stop;
});

it('renames a topic with F2, and updates every reference', async () => {
  await editor.getTreeRow(/^Topic 2/).click();
  await editor.page.keyboard.press('F2');
  await submitInput('new file name', 'second.md');
  await expect.poll(() => fileExists('t2.md')).toBe(false);
  expect(fileExists('second.md')).toBe(true);
  expect(readMemoryFile()).toContain('(second.md)');
  expect(readMemoryFile('t1.md')).toContain('[[second]]');
  await editor.getEditor('second.md').waitFor();
});

it('edits a hook', async () => {
  await runContextMenuItem(/^Topic 3/, 'Edit Hook');
  await submitInput('when to open it', 'read before deploying');
  await editor.getTreeRow(/^Topic 3, read before deploying/).waitFor();
  expect(readMemoryFile()).toContain('(t3.md) — read before deploying\n');
});

it('reorders by dragging onto a row, and changes the type by dragging onto a group', async () => {
  await dragRow(/^Topic 4/, /^Topic 2/);
  await expect.poll(() => readMemoryFile().match(/Topic \d/g)).toEqual(['Topic 1', 'Topic 4', 'Topic 2', 'Topic 3']);
  await expect
    .poll(() =>
      editor.page
        .locator('.part.sidebar')
        .getByRole('treeitem', { name: /^Topic/ })
        .nth(1)
        .innerText(),
    )
    .toContain('Topic 4');
  await dragRow(/^Topic 4/, /^User/);
  await editor.getTreeRow(/^User 2/).waitFor();
  expect(readMemoryFile('t4.md')).toContain('type: user');
});

it('creates a topic, and merges it into another', async () => {
  await editor.runCommand('New Memory…');
  await editor.selectQuickPickItem('Feedback');
  await submitInput('A short title', 'Tabs');
  await submitInput('when to open it', 'indent with tabs');
  await runContextMenuItem(/^Tabs/, 'Merge');
  await editor.selectQuickPickItem('t3.md');
  await expect.poll(() => fileExists('tabs.md')).toBe(false);
  expect(readMemoryFile('t3.md')).toContain('indent with tabs');
  await editor.getTreeRow(/^Tabs/).waitFor({ state: 'detached' });
});

it('lists remaining references before a deletion, and undoes it from the History view', async () => {
  const before = readMemoryFile();
  await runContextMenuItem(/^Topic 2/, 'Delete');
  await editor.page
    .locator('.monaco-dialog-box', { hasText: 'remain in t1.md' })
    .getByRole('button', { name: 'Delete' })
    .click();
  await expect.poll(() => fileExists('second.md')).toBe(false);
  await editor.page.locator('.pane-header', { hasText: 'History' }).click();
  await editor.getTreeRow(/^Deleted second.md/).click();
  await editor.page.locator('.tab', { hasText: 'Deleted second.md (2 files)' }).waitFor();
  await runContextMenuItem(/^Deleted second.md/, 'Undo');
  await expect.poll(() => fileExists('second.md')).toBe(true);
  await expect.poll(() => readMemoryFile()).toBe(before);
});

it('notifies when a write exceeds the limit, and runs Make It Fit from the notification', async () => {
  writeFiles(editor.memory, createIndexedTopics(205));
  await editor
    .getNotification(/has passed the 200-line limit/)
    .getByRole('button', { name: 'Make It Fit' })
    .click();
  await editor.getTreeRow(/^After: 139 lines/).waitFor();
  await editor.getTreeRow(/^Apply/).click();
  await expect.poll(() => editor.getStatusItem('meter').innerText()).toContain('139/200');
  await editor.getTreeRow(/^MEMORY.md 139/).waitFor();
});

it('opens the sample from the walkthrough', async () => {
  await editor.runCommand('Open Walkthrough...');
  await editor.selectQuickPickItem('Get Started with Memory Explorer');
  await editor.page.getByRole('button', { name: 'Try It on a Sample', exact: true }).click();
  await expect.poll(() => editor.getStatusItem('meter').innerText()).toContain('210/200');
  // The meter switches before the sample's index opens.
  await editor.page.locator('.monaco-editor[data-uri$="sample/memory/MEMORY.md"] .view-line').first().waitFor();
});

it('keeps the walkthrough open, and returns to the project’s meter when the sample is closed', async () => {
  await editor.page.locator('.tab', { hasText: /Walkthrough|Welcome/ }).waitFor();
  await editor.runCommand('Close All Editors');
  await expect.poll(() => editor.getStatusItem('meter').innerText()).toContain('139/200');
});

it('pins from the command palette, and saves unsaved edits that survived a window reload', async () => {
  await editor.openFile(join(editor.memory, 'MEMORY.md'), 500);
  await editor.page.keyboard.type('typed');
  // VS Code backs up unsaved text after a second.
  await editor.page.waitForTimeout(4000);
  await editor.page.reload();
  await editor.page.locator('.tab.dirty').waitFor();
  await editor.openExplorer();
  await editor.getStatusItem('meter').waitFor();
  // A quick pick closes when it loses focus, which can happen while the window restores its editors.
  const pinTopic = async () => {
    await editor.runCommand('Claude Memory: Pin');
    await editor.page.getByPlaceholder('Pin which memory?').fill('t205.md', { timeout: 10_000 });
    await editor.page
      .locator('.quick-input-widget .monaco-list-row', { hasText: 't205.md' })
      .first()
      .click({ timeout: 10_000 });
  };
  await vi.waitFor(pinTopic, { timeout: 120_000 });
  await expect.poll(() => readMemoryFile()).toMatch(/📌 \[Topic 205\][^]*typed/);
});
