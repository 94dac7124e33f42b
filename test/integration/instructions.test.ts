// test/conformance compares the loaded files with Claude Code. These tests cover skip reasons, Restricted Mode, the
// project scan and malformed input.
import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { locateMemory } from '../../src/storage/claude/locate';
import { readSetup } from '../../src/storage/claude/setup';
import { readStartup } from '../../src/storage/instructions/read-startup';
import { scanProject } from '../../src/storage/project-scan';
import { createSymlinkSpec, buildGitInitCommands, createScratchHost, type Layout } from '../support/scratch-host';

/** Returns each file's path with its skip reason or load timing. */
async function listFiles(context: TestContext, layout: Layout, trusted = true) {
  const { host, start, toRelativePath } = createScratchHost(context, layout);
  const { files } = await readStartup(host, start, {
    trusted,
    scan: await scanProject(readSetup(host, start)),
  });
  return files.map(({ path, loads, skipReason }) => `${toRelativePath(path)} ${skipReason?.kind ?? loads}`);
}

test('reports the skip reason of every file that never loads', async (context) => {
  const files = {
    'managed/CLAUDE.md': 'managed',
    'p/.claude/settings.json': { claudeMdExcludes: ['**/rules/old.md'] },
    'p/CLAUDE.md': '@1.md @~/out.md @big.md @empty.md @a.mdx',
    ...Object.fromEntries([1, 2, 3, 4, 5].map((depth) => [`p/${depth}.md`, `@${depth + 1}.md`])),
    'home/out.md': 'outside',
    'p/big.md': 'x'.repeat(4 * 1024 * 1024 + 1),
    'p/empty.md': '',
    'p/a.mdx': 'mdx',
    'p/.claude/rules/old.md': 'old',
    'p/AGENTS.md': 'agents',
  };
  expect(await listFiles(context, { files })).toEqual([
    ...['managed/CLAUDE.md', 'p/CLAUDE.md', 'p/1.md', 'p/2.md', 'p/3.md', 'p/4.md'].map((path) => `${path} startup`),
    'p/5.md too-deep',
    'home/out.md needs-approval',
    'p/big.md too-large',
    'p/empty.md empty',
    'p/a.mdx not-text',
    'p/.claude/rules/old.md excluded',
    'p/AGENTS.md hidden',
  ]);
});

test('in Restricted Mode, follows user imports but not workspace imports to external paths', async (context) => {
  const files = {
    'home/.claude.json': { projects: { '$ROOT/p': { hasClaudeMdExternalIncludesApproved: true } } },
    'home/.claude/CLAUDE.md': '@~/own.md',
    'home/own.md': 'own',
    'home/secret.md': '@more.md',
    'home/more.md': 'more',
    'p/CLAUDE.md': '@in.md @~/secret.md @link.md, ask @alice',
    'p/in.md': 'in',
    'p/link.md': createSymlinkSpec('$ROOT/home/more.md'),
    'p/CLAUDE.local.md': createSymlinkSpec('$ROOT/home/secret.md'),
  };
  expect(await listFiles(context, { files }, false)).toEqual([
    'home/.claude/CLAUDE.md startup',
    'home/own.md startup',
    'p/CLAUDE.md startup',
    'p/in.md startup',
    'home/secret.md restricted',
    'p/link.md restricted',
    'p/CLAUDE.local.md restricted',
  ]);
});

test('the scan skips ignored directories but finds an ignored CLAUDE.local.md', async (context) => {
  const directories = [
    'app/a',
    'app/build',
    'app/a/cache',
    'app/node_modules/x',
    'app/kept/build',
    'app/.claude/worktrees/w',
  ];
  const files = {
    'p/.gitignore': 'build/\nCLAUDE.local.md',
    'p/app/a/.ignore': 'cache',
    'p/app/kept/.gitignore': '!build/',
    'p/app/loop': createSymlinkSpec('.'),
    ...Object.fromEntries(directories.map((directory) => [`p/${directory}/CLAUDE.local.md`, directory])),
  };
  expect(await listFiles(context, { files, git: buildGitInitCommands('p'), start: 'p/app' })).toEqual([
    'p/app/a/CLAUDE.local.md on-demand',
    'p/app/kept/build/CLAUDE.local.md on-demand',
  ]);
});

test.skipIf(process.platform === 'win32')(
  'malformed files do not prevent other files from loading',
  async (context) => {
    const files = {
      'p/CLAUDE.md': `@fifo.md @loop.md @binary.txt @deep.md @a\0b.md @${'x'.repeat(5000)}.md @last.md`,
      'p/loop.md': createSymlinkSpec('loop.md'),
      'p/binary.txt': Buffer.from([0xff, 0xfe, 0, 1]),
      'p/deep.md': `${'>'.repeat(20_000)} @a.md`,
      'p/last.md': 'last',
      'p/.claude/rules/r.md': `---\npaths: ["${'{a,b}'.repeat(40)}", "[", "\\\\"]\n---\nText`,
      'p/.claude/settings.json': { claudeMdExcludes: ['', '['] },
    };
    const { host, start, resolvePath } = createScratchHost(context, { files });
    execFileSync('mkfifo', [resolvePath('p/fifo.md')]);
    const startup = await readStartup(host, start, {
      trusted: true,
      scan: await scanProject(readSetup(host, start)),
    });
    expect(startup.files.map(({ path }) => relative(start, path))).toEqual([
      'CLAUDE.md',
      'binary.txt',
      'deep.md',
      'last.md',
      '.claude/rules/r.md',
    ]);
  },
);

test('dependsOn includes an imported index that does not exist yet', (context) => {
  const settings = { autoMemoryDirectory: '$ROOT/p/notes' };
  const { host, start, resolvePath, writeFileTree } = createScratchHost(context, {
    files: { 'p/.claude/settings.json': settings, 'p/CLAUDE.md': '@notes/MEMORY.md' },
  });
  expect(locateMemory(host, start, true).dependencyPaths).toEqual(
    expect.arrayContaining([resolvePath('p/CLAUDE.md'), resolvePath('p/notes/MEMORY.md')]),
  );
  writeFileTree({ 'p/notes/MEMORY.md': '- entry' });
  expect(locateMemory(host, start, true).loading).toBe('imported');
});
