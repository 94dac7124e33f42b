// Replaces the VS Code executable: accepts @vscode/test-electron's arguments and runs the suite in code-server.
import { format, parseArgs } from 'node:util';
import { launchChromium } from './chromium';
import { exitOnSignals, startCodeServer } from './code-server';

const INACTIVITY_TIMEOUT_MS = 300_000;
const IGNORED_LOG_LINE =
  /^(Resolv\w+ connection token|Creating a socket|Ignoring fetching|\[reconnection-|\[Service Worker\])/;

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ strict: false });
  const [executable, directory] = positionals as [string, string];
  const profileArgs = ['user-data-dir', 'extensions-dir'].map((name) => `--${name}=${String(values[name])}`);
  const server = await startCodeServer(executable, [...profileArgs, '--disable-workspace-trust'], process.env);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const exitCode = Promise.withResolvers<number>();
    // Mocha's timeouts do not fire if the extension host never starts or its event loop is blocked.
    const inactivityTimer = setTimeout(() => {
      console.error(`Timed out after ${INACTIVITY_TIMEOUT_MS} ms without output from VS Code.`);
      exitCode.resolve(1);
    }, INACTIVITY_TIMEOUT_MS);
    page.on('crash', () => exitCode.resolve(1)).on('close', () => exitCode.resolve(1));
    await page.exposeFunction('codeAutomationExit', (code: number) => exitCode.resolve(code));
    await page.exposeFunction('codeAutomationLog', (_type: string, args: unknown[]) => {
      inactivityTimer.refresh();
      const line = format(...args);
      if (!IGNORED_LOG_LINE.test(line)) console.log(line);
    });
    await page.goto(
      server.getWindowUrl(directory, {
        extensionDevelopmentPath: String(values.extensionDevelopmentPath),
        extensionTestsPath: String(values.extensionTestsPath),
      }),
    );
    return await exitCode.promise;
  } finally {
    await browser.close();
    await server.stop();
  }
}

exitOnSignals();
void main().then((code) => process.exit(code));
