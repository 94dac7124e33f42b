import { basename } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';

type TextMatcher = string | RegExp;

const MAX_ATTEMPTS = 11;

/** The page object of the VS Code window. All workbench selectors are in this file. */
export interface Workbench {
  page: Page;
  activityIcon: Locator;
  /** The rows of the Problems panel. */
  problems: Locator;
  webview: FrameLocator;
  getEditor: (file: string) => Locator;
  getTreeRow: (name: TextMatcher) => Locator;
  getStatusItem: (id?: string) => Locator;
  getNotification: (text: TextMatcher) => Locator;
  /** Opens the quick fix menu at the cursor, and returns its rows once one of them matches `title`. */
  openQuickFixMenu: (title?: TextMatcher) => Promise<Locator>;
  applyQuickFix: (title: TextMatcher) => Promise<void>;
  /** Runs a command by its title in the Command Palette. */
  runCommand: (title: string) => Promise<void>;
  /** Selects an item of the open quick pick. */
  selectQuickPickItem: (text: TextMatcher) => Promise<void>;
  openFile: (path: string, line?: number) => Promise<void>;
  /** Shows the extension's side bar. */
  openExplorer: () => Promise<void>;
  /** Returns the text of an editor's decorations, which is in CSS pseudo-elements rather than in the DOM. */
  getDecorationTexts: (file: string) => Promise<string[]>;
  /** Saves a screenshot of `element`, or of the whole window. */
  saveScreenshot: (path: string, element?: Locator) => Promise<void>;
}

export function createWorkbench(page: Page): Workbench {
  const activityIcon = page.locator('.activitybar .action-item:has([class*="view-extension-memoryExplorer"])');
  const quickInput = page.locator('.quick-input-widget');
  const getQuickPickRow = (text: TextMatcher) => quickInput.locator('.monaco-list-row', { hasText: text }).first();
  const quickFixRows = page.locator('.action-widget .monaco-list-row.action');
  const getEditor = (file: string) => page.locator(`.monaco-editor[data-uri$="${encodeURI(basename(file))}"]`).first();

  /** Enters `text` in Quick Open. The prefix `>` selects commands and `:` a line; no prefix selects files. */
  async function fillQuickOpen(text: string): Promise<void> {
    // Click instead of using the shortcut: a focused webview does not always forward key events.
    // An open quick input hides the command center.
    if (await quickInput.isVisible()) await page.keyboard.press('Escape');
    await page.locator('.command-center-center').click({ timeout: 15_000 });
    await quickInput.locator('input[type="text"]').fill(text, { timeout: 15_000 });
  }

  async function openQuickFixMenu(title: TextMatcher = /./): Promise<Locator> {
    await retryAction(async () => {
      if (await quickFixRows.first().isVisible()) await page.keyboard.press('Escape');
      await page.keyboard.press('ControlOrMeta+.');
      await quickFixRows.filter({ hasText: title }).first().waitFor({ timeout: 5000 });
    });
    return quickFixRows;
  }

  return {
    page,
    activityIcon,
    getEditor,
    openQuickFixMenu,
    getTreeRow: (name: TextMatcher) => page.locator('.part.sidebar').getByRole('treeitem', { name }).first(),
    getStatusItem: (id = '') => page.locator(`.statusbar-item[id^="memory-explorer.memory-explorer${id && '.' + id}"]`),
    getNotification: (text: TextMatcher) => page.locator('.notification-list-item', { hasText: text }).first(),
    problems: page.locator('.markers-panel .monaco-list-row'),
    webview: page.frameLocator('iframe.webview:visible').frameLocator('#active-frame'),

    async runCommand(title: string): Promise<void> {
      await retryAction(async () => {
        await fillQuickOpen(`>${title}`);
        const exactMatch = quickInput.locator('.label-name').getByText(new RegExp(`(^|: )${RegExp.escape(title)}$`));
        await getQuickPickRow(title).waitFor({ timeout: 5000 });
        await ((await exactMatch.count()) > 0 ? exactMatch.first() : getQuickPickRow(title)).click({ timeout: 5000 });
      });
    },

    selectQuickPickItem: (text: TextMatcher) => getQuickPickRow(text).click(),

    async openFile(path: string, line = 1): Promise<void> {
      await retryAction(async () => {
        await fillQuickOpen(`${path}:${line}`);
        await getQuickPickRow(basename(path)).click({ timeout: 5000 });
      });
      await getEditor(path).locator('.view-line').first().waitFor();
    },

    async openExplorer(): Promise<void> {
      if ((await activityIcon.getAttribute('aria-selected')) !== 'true') await activityIcon.click();
    },

    async applyQuickFix(title: TextMatcher): Promise<void> {
      const row = (await openQuickFixMenu(title)).filter({ hasText: title }).first();
      // The menu ignores clicks until it receives a pointer move.
      await row.hover({ force: true });
      await row.click();
    },

    getDecorationTexts: (file: string) =>
      getEditor(file)
        .locator('[class*="ced-"]')
        .evaluateAll((elements) =>
          elements
            .flatMap((element) =>
              ['::before', '::after'].map((pseudoElement) => getComputedStyle(element, pseudoElement).content),
            )
            .filter((content) => content.startsWith('"'))
            .map((content) => content.slice(1, -1)),
        ),

    async saveScreenshot(path: string, element?: Locator): Promise<void> {
      await (element ?? page).screenshot({ path, animations: 'disabled' });
    },
  };
}

/** A menu lists only the items registered when it opened, so during startup it may have to be reopened. */
async function retryAction(action: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
