import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

/**
 * wineserver crashes when tests spawn and kill processes concurrently. This cannot be a command-line option, because
 * Vitest does not pass `--maxConcurrency` to projects.
 */
const PLATFORM_OPTIONS = process.platform === 'win32' ? { maxWorkers: 1, maxConcurrency: 1 } : {};

/**
 * Defines the suite `name`. Its glob is anchored at the repository root, so it cannot match another suite or the copy
 * of the checkout under .cache/.
 */
function defineSuite(name: string, directories: string[], options: TestProjectInlineConfiguration['test']) {
  const include = directories.map((directory) => `test/${directory}/**/*.test.ts`);
  return { test: { name, include, testTimeout: 120_000, ...options, ...PLATFORM_OPTIONS } };
}

export default defineConfig({
  test: {
    // The default leaves one core idle, which halves throughput on two cores.
    maxWorkers: '100%',
    projects: [
      // Without isolation, each worker imports the source once instead of once per test file.
      defineSuite('unit', ['unit', 'integration'], { isolate: false }),
      defineSuite('slow', ['slow'], { testTimeout: 600_000 }),
      defineSuite('conformance', ['conformance'], { maxConcurrency: 2 }),
      // Packaging rebuilds dist/, which the other files read.
      defineSuite('package', ['package'], { fileParallelism: false, testTimeout: 600_000, hookTimeout: 600_000 }),
      defineSuite('browser', ['browser'], {
        globalSetup: 'test/browser/setup.ts',
        // Each file starts its own VS Code.
        fileParallelism: false,
        testTimeout: 180_000,
        hookTimeout: 180_000,
        expect: { poll: { timeout: 30_000, interval: 100 } },
      }),
    ],
  },
});
