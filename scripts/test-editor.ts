// Runs test/editor/*.test.ts in VS Code. Positional arguments filter by file name.
// `--oldest` uses the oldest supported build instead of the default one.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { selectFiles } from './files';
import { buildExtension, stageExtension } from './package';
import { REPOSITORY_ROOT, writeWrapperScript } from './programs';
import { ensureChromium } from './vscode/chromium';
import { installOldestVSCode, OLDEST_ENGINE_RANGE, resolveVSCode } from './vscode/resolve';
import { createScratch, removeScratch } from './vscode/scratch';

const SUITE_DIRECTORY = join(REPOSITORY_ROOT, 'test/editor');

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { oldest: { type: 'boolean' } }, allowPositionals: true });
  const testFiles = selectFiles(SUITE_DIRECTORY, '*.test.ts', positionals);
  buildExtension();
  const { kind, executable } = values.oldest ? installOldestVSCode() : await resolveVSCode();
  const extensionPath = values.oldest
    ? stageExtension('oldest-extension', { engines: { vscode: OLDEST_ENGINE_RANGE } })
    : REPOSITORY_ROOT;
  const extensionTestsPath = await bundleSuite(testFiles, extensionPath);
  console.log(`Running in ${executable}`);
  const scratch = createScratch();
  const completionMarker = join(scratch.root, 'passed');
  try {
    await runTests({
      vscodeExecutablePath: kind === 'desktop' ? executable : writeLauncher(scratch.root, executable),
      extensionDevelopmentPath: extensionPath,
      extensionTestsPath,
      launchArgs: [scratch.project, ...scratch.profileArgs],
      extensionTestsEnv: { ...scratch.env, MEMORY_EXPLORER_TEST_PROOF: completionMarker },
    });
    // VS Code exits with 0 when its extension host crashes.
    if (!existsSync(completionMarker)) throw new Error('VS Code exited before the suite completed.');
    console.log(`Suite completed: ${readFileSync(completionMarker, 'utf8')}.`);
  } finally {
    removeScratch(scratch);
  }
}

/** Returns the path of the bundled entry point. */
async function bundleSuite(testFiles: string[], extensionPath: string): Promise<string> {
  // Only modules under `extensionPath` share the extension's instance of the `vscode` API.
  const outdir = join(extensionPath, '.cache/editor-tests');
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: ['index.ts', ...testFiles].map((file) => join(SUITE_DIRECTORY, file)),
    outdir,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha'],
  });
  return join(outdir, 'index.js');
}

/** Writes an executable that @vscode/test-electron can start in place of desktop VS Code, and returns its path. */
function writeLauncher(directory: string, codeServerPath: string): string {
  ensureChromium();
  const launcherPath = join(directory, 'code');
  const scriptPath = join(__dirname, 'vscode/launcher.ts');
  writeWrapperScript(launcherPath, [process.execPath, require.resolve('tsx/cli'), scriptPath, codeServerPath]);
  return launcherPath;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
