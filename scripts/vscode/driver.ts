import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { REPOSITORY_ROOT } from '../programs';
import { launchChromium } from './chromium';
import { installExtension, startCodeServer, type CodeServer } from './code-server';
import { resolveCodeServer } from './resolve';
import { copySample, createScratch, removeScratch, writeFiles, type Files, type Scratch } from './scratch';
import { createWorkbench, type Workbench } from './workbench';

export interface EditorOptions {
  /** Files of the memory directory. If omitted, the memory and the project are copied from the sample. */
  memory?: Files;
  /** Files to add to the project. */
  project?: Files;
  /** Files to add to Claude Code's configuration directory. */
  config?: Files;
  /** Called after the files are written and before VS Code starts. */
  prepare?: (scratch: Scratch) => void | Promise<void>;
  locale?: 'en' | 'ja';
  theme?: keyof typeof THEMES;
  settings?: Record<string, unknown>;
  /** If false, the project opens in Restricted Mode. */
  trusted?: boolean;
  viewport?: { width: number; height: number };
  /** The device scale factor, for high-resolution screenshots. */
  scale?: number;
  /** The .vsix to install. Defaults to MEMORY_EXPLORER_VSIX; if that is unset, the checkout's last build runs. */
  vsix?: string;
  /** An extension directory to run instead of the checkout. */
  extension?: string;
}

export interface Editor extends Scratch, Workbench {
  stop: () => Promise<void>;
}

const THEMES = { light: 'Default Light Modern', dark: 'Default Dark Modern', 'high-contrast': 'Default High Contrast' };

/** Opens a scratch project in code-server with the extension. Resolves when the window accepts commands. */
export async function startEditor(options: EditorOptions = {}): Promise<Editor> {
  const { locale = 'en', theme = 'dark', trusted = true, vsix = process.env.MEMORY_EXPLORER_VSIX } = options;
  const executable = resolveCodeServer();
  const scratch = createScratch({ 'workbench.colorTheme': THEMES[theme], ...options.settings });
  let server: CodeServer | undefined;
  let browser: Browser | undefined;
  const stop = async () => {
    await browser?.close();
    await server?.stop();
    removeScratch(scratch);
  };
  try {
    await populateScratch(scratch, options);
    if (vsix) installExtension(executable, vsix, scratch.profileArgs, scratch.env);
    if (locale !== 'en') addLanguagePack(scratch.userData, locale);
    const args = [...scratch.profileArgs, `--locale=${locale}`, ...(trusted ? ['--disable-workspace-trust'] : [])];
    server = await startCodeServer(executable, args, scratch.env);
    browser = await launchChromium();
    const page = await browser.newPage({
      viewport: options.viewport ?? { width: 1400, height: 900 },
      deviceScaleFactor: options.scale,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    page.setDefaultTimeout(60_000);
    await page.goto(
      server.getWindowUrl(
        scratch.project,
        vsix ? {} : { extensionDevelopmentPath: options.extension ?? REPOSITORY_ROOT },
      ),
    );
    const workbench = createWorkbench(page);
    await workbench.activityIcon.waitFor();
    return { ...scratch, ...workbench, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function populateScratch(scratch: Scratch, options: EditorOptions): Promise<void> {
  if (options.memory) writeFiles(scratch.memory, options.memory);
  else copySample(scratch);
  writeFiles(scratch.project, options.project ?? {});
  writeFiles(scratch.config, options.config ?? {});
  await options.prepare?.(scratch);
}

/** VS Code passes `locale` to extensions only if a language pack exists. An empty pack keeps its own UI in English. */
function addLanguagePack(userData: string, locale: string): void {
  const pack = {
    hash: 'empty',
    extensions: [{ extensionIdentifier: { id: `test.${locale}` }, version: '0.0.1' }],
    translations: { vscode: join(userData, 'empty.i18n.json') },
  };
  writeFiles(userData, {
    'empty.i18n.json': JSON.stringify({ version: '1.0.0', contents: {} }),
    'languagepacks.json': JSON.stringify({ [locale]: pack }),
  });
}
