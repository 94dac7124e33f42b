import { expect, it, onTestFinished } from 'vitest';
import { startEditor } from '../../scripts/vscode/driver';
import { writeFiles } from '../../scripts/vscode/scratch';

it('opens the manual from the installed files, and renders the extension page without links or images', async () => {
  const editor = await startEditor();
  onTestFinished(editor.stop);
  await editor.runCommand('Open Manual');
  await editor.webview.getByRole('link', { name: 'Review', exact: true }).first().click();
  const screenshot = editor.webview.getByRole('img', { name: /Review page/ });
  await expect.poll(() => screenshot.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(0);

  await editor.runCommand('Close All Editors');
  await editor.runCommand('Show Installed Extensions');
  await editor.page.locator('.extension-list-item', { hasText: 'Memory Explorer' }).click();
  await editor.webview.getByText('Open Manual').waitFor();
  expect(await editor.webview.locator('img, a[href]:not([href^="#"])').count()).toBe(0);
});

it('uses CLAUDE_CONFIG_DIR from claudeCode.environmentVariables', async () => {
  const variables = [{ name: 'CLAUDE_CONFIG_DIR', value: '../work' }];
  const editor = await startEditor({
    settings: { 'claudeCode.environmentVariables': variables },
    prepare: ({ home, config, memory }) =>
      writeFiles(memory.replace(config, `${home}/work`), { 'MEMORY.md': 'a\nb\nc\n' }),
  });
  onTestFinished(editor.stop);
  await expect.poll(() => editor.getStatusItem('meter').innerText()).toContain('3/200 lines');
});
