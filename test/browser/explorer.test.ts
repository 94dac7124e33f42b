import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startEditor, type Editor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';

const INDEX = 'MEMORY.md';

/** Returns the line numbers at which `elements` are rendered, by comparing screen positions. */
async function getLineNumbers(editor: Editor, elements: Locator): Promise<number[]> {
  const gutterLines = await editor
    .getEditor(INDEX)
    .locator('.margin-view-overlays .line-numbers')
    .evaluateAll((nodes) => nodes.map((line) => ({ text: line.textContent, top: line.getBoundingClientRect().top })));
  const tops = await elements.evaluateAll((nodes) => nodes.map((element) => element.getBoundingClientRect().top));
  const lines = tops.map((top) => Number(gutterLines.find((line) => Math.abs(line.top - top) < 5)?.text));
  return lines.sort((a, b) => a - b);
}

async function getBorderLines(editor: Editor) {
  const rows = editor.getEditor(INDEX).locator('.view-line');
  const borderFlags = await rows.evaluateAll((nodes) =>
    nodes.map((row) =>
      [...row.querySelectorAll('span')].some((span) => getComputedStyle(span, '::before').height === '2px'),
    ),
  );
  return (
    await Promise.all(
      borderFlags.flatMap((hasBorder, index) => (hasBorder ? [getLineNumbers(editor, rows.nth(index))] : [])),
    )
  ).flat();
}

const getMeterText = async (editor: Editor) => (await editor.getStatusItem('meter').innerText()).trim();
const getCutoffLabel = async (editor: Editor) =>
  [
    ...(await editor.getDecorationTexts(INDEX)),
    ...(await editor.getEditor(INDEX).locator('.codelens-decoration').allInnerTexts()),
  ]
    .join('')
    .replaceAll('\u00A0', ' ');

describe('the sample', () => {
  let editor: Editor;
  beforeAll(async () => {
    // A tree renders only the rows in the viewport.
    editor = await startEditor({ viewport: { width: 1400, height: 1400 } });
    await editor.openExplorer();
    return editor.stop;
  });

  it('shows the binding limit in the meter, and both limits in its tooltip', async () => {
    await expect.poll(() => getMeterText(editor)).toBe('210/200 lines');
    await editor.getTreeRow(/^Role/).waitFor();
    await editor.getStatusItem('meter').hover();
    await expect.poll(() => editor.page.locator('.workbench-hover').innerText()).toMatch(/210 of 200[^]*of 25,000/);
    await editor.page.mouse.move(0, 0);
  });

  it('publishes diagnostics on activation', async () => {
    const getProblemCounts = async () =>
      (await editor.page.locator('[id="status.problems"]').innerText()).match(/\d+/g);
    await expect.poll(getProblemCounts).toEqual(['8', '4', '8']);
  });

  it('groups topics by type, with a distinct icon for each state', async () => {
    await editor.getTreeRow(/^User 4/).waitFor();
    const states = [/^Role/, /^Production data.*Past the cutoff/, /^Billing plans.*Missing/, /^Store closures.*Orphan/];
    const icons = states.map((name) => editor.getTreeRow(name).locator('.custom-view-tree-node-item-icon'));
    expect(new Set(await Promise.all(icons.map((icon) => icon.getAttribute('class')))).size).toBe(states.length);
  });

  it('opens a topic from its row', async () => {
    await editor.getTreeRow(/^Review style/).click();
    await expect.poll(() => editor.getEditor('user_review_style.md').innerText()).toMatch(/Show\sthe\schange\sfirst/);
  });

  it('reveals the cutoff’s border, label and dimmed text when the meter is clicked', async () => {
    await editor.getStatusItem('meter').click();
    await expect.poll(() => getBorderLines(editor)).toEqual([201]);
    await expect.poll(() => getCutoffLabel(editor)).toContain('200-line limit · 7 entries unseen');
    const getOpacity = (text: string) =>
      editor
        .getEditor(INDEX)
        .locator('.view-line')
        .getByText(text)
        .evaluate((element) => parseFloat(getComputedStyle(element).opacity));
    await expect.poll(() => getOpacity('reference_dashboards.md')).toBe(1);
    await expect.poll(() => getOpacity('reference_issue_tracker.md')).toBeLessThan(1);
  });
});

describe('a change to the index', () => {
  let editor: Editor;
  const readMemoryFile = (file: string) => readFileSync(join(editor.memory, file), 'utf8');
  beforeAll(async () => {
    editor = await startEditor();
    return editor.stop;
  });

  it('by a quick fix moves a section verbatim, and preserves all other bytes', async () => {
    const before = readMemoryFile(INDEX).split('\n');
    await editor.openFile(join(editor.memory, INDEX), 21);
    await editor.applyQuickFix(/曜日計算ルール.*new topic file/);
    await editor.getNotification(/from its next start/).waitFor();

    const after = readMemoryFile(INDEX).split('\n');
    // The entry goes under the index's title. At line 21 it would inherit the heading of the previous section.
    const entry = after[2]!;
    const [, topic] = /^- \[曜日計算ルール\]\((.+?\.md)\) — 曜日は暗算せず/.exec(entry) ?? [];
    expect(after).toEqual(before.toSpliced(20, 6).toSpliced(2, 0, entry, ''));
    expect(readMemoryFile(topic!)).toContain(before.slice(20, 25).join('\n'));
    expect(readMemoryFile(topic!)).toContain('type: feedback');
    await expect.poll(() => getMeterText(editor)).toBe('206/200 lines');
    expect(await editor.page.locator('.tab.dirty').count()).toBe(0);
  });

  it('keeps diagnostics and the cutoff on the correct lines', async () => {
    await editor.getEditor(INDEX).getByText('feedback_曜日計算ルール.md').waitFor();
    await expect
      .poll(() => getLineNumbers(editor, editor.getEditor(INDEX).locator('.squiggly-warning')))
      .toEqual([29, 30]);
    await editor.runCommand('Go to Cutoff');
    await expect.poll(() => getBorderLines(editor)).toEqual([201]);
  });

  it('that turns entries into frontmatter updates the meter', async () => {
    writeFiles(editor.memory, { [INDEX]: '---\n- [Role](user_role.md) — backend lead\n---\n- a\n' });
    await expect.poll(() => getMeterText(editor)).toBe('1/200 lines · 1 unseen');
  });

  it('by another process updates the meter and removes the cutoff without a manual refresh', async () => {
    writeFiles(editor.memory, { [INDEX]: '- [Role](user_role.md) — backend lead\n' });
    await expect.poll(() => getMeterText(editor)).toBe('1/200 lines');
    await expect.poll(() => getCutoffLabel(editor)).toBe('');
  });
});

it('localises both manifest and runtime strings into Japanese', async () => {
  const editor = await startEditor({ locale: 'ja' });
  onTestFinished(editor.stop);
  await editor.runCommand('読み込み上限の位置へ移動');
  await expect.poll(() => getMeterText(editor)).toMatch(/^210\/200 ?行$/);
  await expect.poll(() => getCutoffLabel(editor)).toMatch(/200 ?行/);
  await editor.openExplorer();
  await editor.getTreeRow(/^フィードバック/).waitFor();
});
