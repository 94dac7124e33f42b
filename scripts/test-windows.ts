// Runs Vitest files on Windows' Node under Wine. Usage: test-windows.ts [PATH_FILTER...] [VITEST_OPTION...]
import { selectFiles } from './files';
import { buildExtension } from './package';
import { REPOSITORY_ROOT } from './programs';
import { prepareWine, runWindowsNode } from './windows/wine';

/** Path filters of the platform-dependent tests. Each group runs in its own Wine, so a crash repeats only that group. */
const DEFAULT_GROUPS = [
  ['claude/paths', 'windows-paths', 'integration/locate', 'integration/discovery', 'integration/cli/'],
  ['integration/writer/', 'integration/transfer', 'integration/history/'],
  ['slow/writer/'],
];
const VITEST_ARGS = ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=600000'];

const args = process.argv.slice(2);
const optionIndex = args.findIndex((arg) => arg.startsWith('-'));
const filters = optionIndex < 0 ? args : args.slice(0, optionIndex);
const vitestOptions = args.slice(filters.length);
const fileGroups = (filters.length > 0 ? [filters] : DEFAULT_GROUPS).map((group) =>
  selectFiles(REPOSITORY_ROOT, 'test/{unit,integration,slow}/**/*.test.ts', group),
);

buildExtension();
prepareWine();
const exitCodes = fileGroups.map((files) => runWindowsNode(...VITEST_ARGS, ...files, ...vitestOptions));
process.exitCode = Math.max(...exitCodes);
