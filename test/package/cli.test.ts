import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { installFromConda, REPOSITORY_ROOT } from '../../scripts/programs';
import { copySample, createScratch, removeScratch } from '../../scripts/vscode/scratch';

const runNpm = (cwd: string, ...args: string[]) => execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: 'pipe' });

const PACKAGE_SOURCES = {
  'npm pack': (directory: string) => {
    const output = runNpm(REPOSITORY_ROOT, 'pack', '--silent', '--pack-destination', directory);
    return join(directory, output.trim().split('\n').at(-1)!);
  },
  // npm clones the repository, so this installs HEAD rather than the working tree.
  'a git URL': () => `git+${pathToFileURL(REPOSITORY_ROOT).href}`,
};

/** The oldest and newest conda-forge builds that satisfy `engines.node`. */
const SUPPORTED_NODE_VERSIONS = ['26.1.0', '26.10.0'];
const UNSUPPORTED_NODE_VERSIONS = ['20.20.2', '22.19.0'];

function installPackage(getPackageSpec: (directory: string) => string) {
  const scratch = createScratch();
  onTestFinished(() => removeScratch(scratch));
  const prefix = join(scratch.root, 'installed');
  mkdirSync(prefix);
  runNpm(prefix, 'install', '--prefix', prefix, '--no-audit', '--no-fund', getPackageSpec(scratch.root));
  return { ...scratch, command: join(prefix, 'node_modules/.bin/memory-explorer') };
}

/** Runs the main commands on a new copy of the sample, using the `node` that `PATH` resolves to. */
function expectCommandsSucceed(scratch: ReturnType<typeof installPackage>, PATH = process.env.PATH) {
  copySample(scratch);
  const runCli = (...args: string[]) =>
    spawnSync(scratch.command, args, { cwd: scratch.project, env: { ...scratch.env, PATH }, encoding: 'utf8' });
  const originalFiles = readFileTree(scratch.memory);

  expect(JSON.parse(runCli('where', '--format', 'json').stdout)).toMatchObject({ path: scratch.memory, enabled: true });
  const checkResult = runCli('check', '--format', 'json');
  expect(checkResult.status).toBe(1);
  expect(JSON.parse(checkResult.stdout).folders).toMatchObject([
    { path: scratch.memory, budget: { firstUnreadLine: 201 } },
  ]);
  expect(runCli('context')).toMatchObject({ status: 0, stdout: expect.stringContaining('CLAUDE.md') });
  expect(runCli('search', 'payroll')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('payroll_export.md'),
  });
  expect(runCli('review')).toMatchObject({ status: 0, stdout: expect.stringContaining('expired') });
  expect(runCli('fix')).toMatchObject({ status: 0, stdout: expect.stringContaining('loads whole') });
  expect(runCli('undo').status).toBe(0);
  expect(readFileTree(scratch.memory)).toEqual(originalFiles);
}

describe('the CLI installed outside the checkout', () => {
  it.each(Object.entries(PACKAGE_SOURCES))('runs when installed from %s', (_name, getPackageSpec) =>
    expectCommandsSucceed(installPackage(getPackageSpec)),
  );

  it('runs on supported Node versions other than the one that built it', () => {
    const scratch = installPackage(PACKAGE_SOURCES['npm pack']);
    for (const version of SUPPORTED_NODE_VERSIONS) {
      const binDirectory = join(installFromConda('nodejs', version), 'bin');
      expect(execFileSync(join(binDirectory, 'node'), ['--version']).toString().trim()).not.toBe(process.version);
      expectCommandsSucceed(scratch, binDirectory);
    }
  });

  it.for(UNSUPPORTED_NODE_VERSIONS)(
    'prints one line with the required version and exits with 2 on Node %s',
    (version) => {
      const { command, project, env } = installPackage(PACKAGE_SOURCES['npm pack']);
      const PATH = join(installFromConda('nodejs', version), 'bin');
      const { status, stdout, stderr } = spawnSync(command, ['check'], {
        cwd: project,
        env: { ...env, PATH },
        encoding: 'utf8',
      });
      expect(stderr).toMatch(/^.*\b26\b.*\n$/);
      expect(stderr).toContain(version);
      expect(stdout).toBe('');
      expect(status).toBe(2);
    },
  );
});
