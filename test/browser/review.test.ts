import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { startEditor, type Editor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';
import { saveClaudeFindings } from '../../src/storage/review/state';
import { readStoredText } from '../support/history';
import { createFakeSecret } from '../support/review';

const TOKEN = createFakeSecret('ghp_', 36);
const UNSAFE_MARKUP =
  '<img src=x onerror="document.title=1"><script>document.title=1</script> <a href="command:workbench.action.quit">x</a> \u001B[31m\u202E';

describe('the Review page', () => {
  let editor: Editor;
  const getCard = (text: string | RegExp) => editor.webview.locator('.card', { hasText: text });
  const clickCardButton = (text: string | RegExp, name: string) =>
    getCard(text).getByRole('button', { name, exact: true }).click();
  const getHeaderButton = (name: string) => editor.webview.locator('header').getByRole('button', { name });
  const countBellIcons = () => editor.page.locator('.part.sidebar .codicon-bell-dot').count();
  const readNote = (path: string) => readFileSync(join(editor.memory, path), 'utf8');
  const readState = () => readStoredText(editor.env.XDG_STATE_HOME!);

  beforeAll(async () => {
    editor = await startEditor({
      prepare: (scratch) =>
        writeFiles(scratch.memory, {
          'reference_ci.md': `---\ntype: reference\n---\nThe bot publishes with ${TOKEN} on Fridays.\n`,
          'project_reviews.md': '---\ntype: project\n---\nTeam rule: every pull request needs two approvals.\n',
          'hostile.md': `# ${UNSAFE_MARKUP}\n\nFrozen until 2020-01-01 ${UNSAFE_MARKUP} [x](command:workbench.action.quit)\n`,
        }),
    });
    const host = { env: editor.env, home: editor.env.HOME!, platform: process.platform };
    saveClaudeFindings(host, editor.memory, [
      { kind: 'misplaced', message: 'Share it.', quotes: [{ file: 'project_reviews.md', text: 'Team rule' }] },
      { kind: 'vague', message: 'Be specific.', quotes: [{ file: 'feedback_dates.md', text: '十分気をつける' }] },
    ]);
    await editor.openExplorer();
    await editor.runCommand('Review Memory');
    await getCard('Release freeze').waitFor();
    return editor.stop;
  });

  it('sorts cards by priority, and shows duplicates side by side with their differences marked', async () => {
    const tags = await editor.webview.locator('.card .tag').allInnerTexts();
    expect(tags).toEqual([
      'Secret',
      'Suspicious',
      'Suspicious',
      'Expired',
      'Expired',
      'Duplicate',
      'Misplaced',
      'Vague',
    ]);
    const [left, right] = await Promise.all(
      [0, 1].map((index) => getCard('Duplicate').locator('figure').nth(index).boundingBox()),
    );
    expect(left!.y).toBe(right!.y);
    expect(await getCard('Duplicate').locator('mark').allInnerTexts()).toEqual(
      expect.arrayContaining(['never', 'not']),
    );
  });

  it('renders markup as text, and masks secrets', async () => {
    expect(await getCard('hostile.md').last().innerText()).toContain('<img src=x onerror=');
    expect(await editor.webview.locator('main :is(img, script, a)').count()).toBe(0);
    const html = await editor.webview.locator('main').innerHTML();
    for (const forbidden of [TOKEN.slice(4, 12), '\u001B', '\u202E']) expect(html).not.toContain(forbidden);
  });

  it('rejects an assignment to innerHTML', async () => {
    const injection = editor.webview.locator('main').evaluate((main) => (main.innerHTML = '<img src=x>'));
    await expect(injection).rejects.toThrow(/TrustedHTML/);
  });

  it('copies a prompt with the findings', async () => {
    await editor.runCommand('Copy Prompt for Claude');
    await editor.getNotification('Copied').waitFor();
    const prompt = await editor.page.evaluate(() => navigator.clipboard.readText());
    expect(prompt).toMatch(/project_release_freeze\.md:11\s+> Merge freeze until 2026-03-31/);
    expect(prompt).not.toContain(TOKEN.slice(4, 12));
    await editor.runCommand('Clear All Notifications');
  });

  it('hides a suggestion by keyboard, until its memory changes', async () => {
    await getCard('Release freeze').getByRole('button', { name: 'Open', exact: true }).focus();
    await editor.page.keyboard.press('ArrowRight');
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => getCard('Release freeze').count()).toBe(0);
    expect(await editor.webview.locator('.card:focus-within').count()).toBe(1);
    expect(await editor.webview.locator('#kept .line').count()).toBe(1);

    await editor.webview.locator('#kept summary').click();
    await editor.webview.locator('.line', { hasText: 'Release freeze' }).getByText('Suggest Again').click();
    await clickCardButton('Release freeze', 'Keep');
    await expect.poll(() => getCard('Release freeze').count()).toBe(0);

    writeFiles(editor.memory, { 'project_release_freeze.md': `${readNote('project_release_freeze.md')}\nAsk Ops.\n` });
    await getCard('Release freeze').waitFor();
  });

  it('ignores the second click of a double click', async () => {
    const cardCount = await getCard(/./).count();
    await getCard('Suspicious').first().getByRole('button', { name: 'Keep' }).click();
    await expect.poll(() => getCard(/./).count()).toBe(cardCount - 1);
    await getCard('Suspicious')
      .getByRole('button', { name: 'Keep' })
      .evaluate((keep) => keep.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 2 })));
    await editor.webview
      .locator('#kept .line', { hasText: 'Suspicious' })
      .first()
      .getByText('Suggest Again')
      .dispatchEvent('click');
    await expect.poll(() => getCard(/./).count()).toBe(cardCount);
  });

  it('shows the reminder only if its setting is enabled', async () => {
    for (const isEnabled of [false, true]) {
      writeFiles(editor.project, { '.vscode/settings.json': `{ "memoryExplorer.review.reminder": ${isEnabled} }` });
      await expect.poll(countBellIcons).toBe(Number(isEnabled));
    }
  });

  it('clears the reminder on Mark as Reviewed, and lists later changes', async () => {
    await expect.poll(countBellIcons).toBe(1);
    await getHeaderButton('Mark as Reviewed').click();
    await expect.poll(countBellIcons).toBe(0);
    writeFiles(editor.memory, { 'user_editor.md': '# Editor\n\nWrites in Vim.\n' });
    await expect
      .poll(() => editor.webview.locator('#changes .line').allInnerTexts())
      .toEqual([expect.stringMatching(/^Added\sEditor/)]);
  });

  it('lists a memory that was deleted', async () => {
    rmSync(join(editor.memory, 'user_workstation.md'));
    await editor.webview.locator('#changes .line', { hasText: /Deleted\s*user_workstation.md/ }).waitFor();
  });

  it('is restored after a window reload', async () => {
    await Promise.all([editor.page.waitForEvent('load'), editor.runCommand('Reload Window')]);
    await getCard('Secret').waitFor();
  });

  it('removes a secret, and then purges it from the history', async () => {
    await clickCardButton('Secret', 'Remove Secret…');
    await editor.getTreeRow(/^reference_ci.md:4/).waitFor();
    await editor.getTreeRow(/^Apply/).click();
    await expect.poll(() => readNote('reference_ci.md')).toContain('publishes with REDACTED on Fridays');
    const purgeButton = editor
      .getNotification('still holds the secret')
      .getByRole('button', { name: 'Purge from History' });
    await purgeButton.waitFor();
    expect(readState()).toContain(TOKEN);
    await purgeButton.click();
    await editor.getNotification('is gone').waitFor();
    expect(readState()).not.toContain(TOKEN);
    await editor.runCommand('Clear All Notifications');
  });

  it('archives, merges and promotes', async () => {
    await clickCardButton('Vague', 'Archive');
    await expect.poll(() => existsSync(join(editor.memory, '.archive/feedback_dates.md'))).toBe(true);
    await clickCardButton('Duplicate', 'Merge…');
    await editor.selectQuickPickItem('feedback_real_database.md');
    await expect.poll(() => readNote('feedback_real_database.md')).toContain('not a mock');
    await editor.runCommand('Clear All Notifications');
    await clickCardButton('Misplaced', 'Promote…');
    await editor.page.locator('.quick-input-widget', { hasText: 'AGENTS.md' }).waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('accounts for every line of the index in its legend', async () => {
    const [summary, ...legend] = await editor.webview.locator('.chart :is(.summary, li)').allInnerTexts();
    const unaccountedLines = legend.reduce(
      (remaining, label) => remaining - Number(/\d+/.exec(label)?.[0] ?? 0),
      Number.parseInt(summary),
    );
    expect(unaccountedLines).toBe(0);
  });

  it('navigates from a chart bar to its line', async () => {
    await editor.webview.locator('.bar.section').first().focus();
    for (const key of ['ArrowRight', 'ArrowRight']) await editor.page.keyboard.press(key);
    expect(await editor.webview.locator('.readout').innerText()).toMatch(/^曜日計算ルール 5 lines/);
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => editor.getEditor('MEMORY.md').locator('.active-line-number').innerText()).toBe('20');
  });
});
