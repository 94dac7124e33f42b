import { expect, it } from 'vitest';
import {
  listAllMemoryLocations,
  isAbandoned,
  listMemoryDirectories,
  findNestedStartDirectories,
} from '../../src/storage/discovery';
import { createPopulatedHost } from '../support/populated-host';
import { createSymlinkSpec, buildGitInitCommands } from '../support/scratch-host';

const INDEX_FILES = { 'MEMORY.md': '- a\n' };

it('lists each non-empty directory under its project’s name, the current project first', async (context) => {
  const { host, start, recordSession } = createPopulatedHost(context, {
    files: { 'my.app/': '', '日報/': '', 'new/': '' },
  });
  for (const project of ['my.app', '日報', 'p']) recordSession(project, INDEX_FILES);
  recordSession('new');
  const [firstName, ...otherNames] = (await listAllMemoryLocations(host, start)).map(({ name }) => name);
  expect(firstName).toBe('p');
  expect(otherNames.toSorted()).toEqual(['my.app', '日報']);
});

it('finds subagent memory in all three scopes and in subdirectories that are not ignored', async (context) => {
  const expectedPaths = [
    'home/.claude/agent-memory/a',
    'other/pkg/.claude/agent-memory/e',
    'p/.claude/agent-memory-local/c',
    'p/.claude/agent-memory/b',
    'p/apps/web/.claude/agent-memory-local/d',
  ];
  const ignoredPaths = [
    'p/node_modules/x/.claude/agent-memory/y',
    'p/build/.claude/agent-memory/z',
    'home/.codex/memories',
  ];
  const indexes = Object.fromEntries(
    [...expectedPaths, ...ignoredPaths].map((directory) => [`${directory}/MEMORY.md`, '- a\n']),
  );
  const { host, toRelativePath, start, recordSession } = createPopulatedHost(context, {
    git: [...buildGitInitCommands('p'), ...buildGitInitCommands('other')],
    files: { ...indexes, 'p/.gitignore': 'build/\n.claude/agent-memory-local/\n' },
    start: 'p/docs',
  });
  recordSession('other');
  const locations = await listAllMemoryLocations(host, start);
  expect(locations.map(({ path }) => toRelativePath(path)).toSorted()).toEqual(expectedPaths);
  expect(locations.map(({ loading }) => loading)).toEqual(expectedPaths.map(() => 'subagent'));
});

it('distinguishes an abandoned directory from one whose project is unknown', async (context) => {
  const files = {
    'q/.claude/settings.local.json': { autoMemoryDirectory: '$ROOT/m' },
    'm/MEMORY.md': 'x',
    'home/.claude/projects/-lost/memory/a.md': 'x',
  };
  const { host, start, recordSession } = createPopulatedHost(context, { files });
  const deletedPath = recordSession('gone', INDEX_FILES);
  const supersededPath = recordSession('q', INDEX_FILES);
  const list = await listMemoryDirectories(host, { open: [start], trusted: true }, findNestedStartDirectories);
  expect(list.directories.filter(isAbandoned).map(({ location }) => location.path)).toEqual([
    deletedPath,
    supersededPath,
  ]);
  expect(list.directories.filter((directory) => !isAbandoned(directory)).map(({ location }) => location.name)).toEqual([
    'q',
    '-lost',
  ]);
});

it('reports a directory shared by two projects, but not by subdirectories or by a renamed project', async (context) => {
  const files = { '日報/': '', '週報/': '', 'p/sub/': '', '新名前/': '' };
  const { host, start, recordSession, resolvePath } = createPopulatedHost(context, {
    git: buildGitInitCommands('p'),
    files,
  });
  for (const project of ['日報', 'p', '新名前']) recordSession(project, INDEX_FILES);
  for (const project of ['週報', 'p/sub', '旧名前']) recordSession(project);
  const allNotices = (await listAllMemoryLocations(host, start)).flatMap(({ notices }) => notices);
  expect(allNotices).toEqual([expect.stringContaining(`${resolvePath('日報')}, ${resolvePath('週報')}`)]);
});

const EXTERNAL_MEMORY_FILES = {
  'p/.claude/settings.json': { autoMemoryDirectory: '$ROOT/notes' },
  'p/.claude/agent-memory/a': createSymlinkSpec('$ROOT/diary'),
  'notes/a.md': 'x',
  'diary/b.md': 'x',
};

it('sets chosenByRepository on external directories that a repository selects', async (context) => {
  const { host, home, recordSession, resolvePath } = createPopulatedHost(context, { files: EXTERNAL_MEMORY_FILES });
  recordSession('p');
  const selectingFiles = (await listAllMemoryLocations(host, home)).map(
    ({ repositorySettingsFile }) => repositorySettingsFile,
  );
  expect(selectingFiles).toEqual([resolvePath('p/.claude/settings.json'), resolvePath('p/.claude/agent-memory/a')]);
});

it('skips and reports those external directories in Restricted Mode', async (context) => {
  const { host, start, recordSession, resolvePath } = createPopulatedHost(context, { files: EXTERNAL_MEMORY_FILES });
  const path = recordSession('p', INDEX_FILES);
  expect(
    await listMemoryDirectories(host, { open: [start], trusted: false }, findNestedStartDirectories),
  ).toMatchObject({
    directories: [{ location: { path, notices: [expect.stringContaining('Restricted Mode')] } }],
    restrictedLinks: [resolvePath('p/.claude/agent-memory/a')],
  });
});

it('lists a symlinked directory once, and skips invalid entries', async (context) => {
  const { host, start, recordSession, writeFileTree } = createPopulatedHost(context);
  const directory = recordSession('p', INDEX_FILES);
  writeFileTree({
    'home/.claude/projects/-twin/memory': createSymlinkSpec(directory),
    'home/.claude/projects/-loop/memory': createSymlinkSpec('memory'),
    'home/.claude/projects/.DS_Store': 'x',
    'home/.claude.json': '{ broken',
  });
  expect((await listAllMemoryLocations(host, start)).map(({ path }) => path)).toEqual([directory]);
});
