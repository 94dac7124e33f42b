import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Mocha from 'mocha';
import { version } from 'vscode';

/** VS Code calls this in the extension host. The bundled test files are in `__dirname`. */
export async function run(): Promise<void> {
  const mocha = new Mocha({ ui: 'bdd', timeout: 60_000, slow: 10_000, failZero: true, forbidOnly: !!process.env.CI });
  const files = readdirSync(__dirname).filter((file) => file.endsWith('.test.js'));
  for (const file of files.sort()) mocha.addFile(join(__dirname, file));

  let passCount = 0;
  const failureCount = await new Promise<number>((resolve) => mocha.run(resolve).on('pass', () => passCount++));
  if (failureCount > 0) throw new Error(`${failureCount} tests failed.`);
  writeFileSync(process.env.MEMORY_EXPLORER_TEST_PROOF!, `${passCount} passed in VS Code ${version}`);
}
