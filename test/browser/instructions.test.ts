import { describe, expect, it, onTestFinished } from 'vitest';
import { startEditor, type Editor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';

const PROJECT_FILES = {
  'CLAUDE.md': '@docs/architecture.md\n\n@~/outside.md\n',
  'AGENTS.md': '# Agents\n',
  '.claude/rules/typescript.md': '---\npaths: src/**/*.ts\n---\nStrict.\n',
  'docs/CLAUDE.md': 'Short sentences.\n',
};

async function startWithViewOpen(trusted: boolean) {
  const editor = await startEditor({ project: PROJECT_FILES, config: { 'CLAUDE.md': 'Be brief.\n' }, trusted });
  onTestFinished(editor.stop);
  writeFiles(editor.home, { 'outside.md': 'Outside.\n' });
  await editor.openExplorer();
  // Collapses the memory tree, because the list renders only visible rows.
  await editor.page.locator('.pane-header').first().click();
  await getView(editor).locator('.pane-header').click();
  return editor;
}

const getView = ({ page }: Editor) =>
  page.locator('.pane', { has: page.getByRole('heading', { name: 'Loaded at Startup' }) });

/** Returns each row's label, indented by its depth. */
const getRowLabels = (editor: Editor) =>
  getView(editor)
    .getByRole('treeitem')
    .evaluateAll((rows) =>
      rows
        .toSorted((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((row) => ' '.repeat(Number(row.ariaLevel) - 1) + row.querySelector('.label-name')?.textContent),
    );

describe('Loaded at Startup', () => {
  it('lists the files in load order, and marks those that apply to the active file', async () => {
    const editor = await startWithViewOpen(true);
    await expect
      .poll(() => getRowLabels(editor))
      .toEqual([
        'At startup',
        ' ~/.claude/CLAUDE.md',
        ' CLAUDE.md',
        '  docs/architecture.md',
        ' MEMORY.md',
        'On demand',
        ' rules/typescript.md',
        ' docs/CLAUDE.md',
        'Never loaded',
        ' ~/outside.md',
        ' AGENTS.md',
      ]);
    await editor.openFile(`${editor.project}/src/breaks.ts`, 1);
    const markedRows = getView(editor).getByRole('treeitem').filter({ hasText: 'applies to the active file' });
    await expect.poll(() => markedRows.allInnerTexts()).toEqual([expect.stringContaining('rules/typescript.md')]);
  });

  it('lists the imports that Restricted Mode does not follow', async () => {
    const editor = await startWithViewOpen(false);
    await expect
      .poll(() => getView(editor).innerText())
      .toMatch(/Restricted Mode: imports[^]*outside\.md\s*not followed/);
  });
});
