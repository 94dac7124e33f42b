import { relative } from 'node:path';
import { describe, expect, test, type TestContext } from 'vitest';
import { getLoadedContent } from '../../src/core/instructions/cost';
import { appliesToPath } from '../../src/core/instructions/model';
import { TEXT_EXTENSIONS } from '../../src/core/instructions/text-files';
import { MAX_LOADED_BYTES } from '../../src/core/limits';
import { locateMemory } from '../../src/storage/claude/locate';
import { readSetup } from '../../src/storage/claude/setup';
import { readInstructions } from '../../src/storage/instructions/read-instructions';
import { readStartup } from '../../src/storage/instructions/read-startup';
import { scanProject } from '../../src/storage/project-scan';
import { createScratchHost, type Files, type Layout } from '../support/scratch-host';
import { edgeCaseImports, generateSamples } from './generate';
import {
  EXTERNAL_IMPORTS_APPROVED,
  FRONTMATTERS,
  IMPORT_FORMS,
  IMPORT_NAMES,
  LAYOUTS,
  createMarkerFiles,
  PATTERNS,
} from './instruction-cases';
import { getMessageTexts, observeClaude } from './observe';

const flatMapFiles = <T>(items: readonly T[], getFiles: (item: T, index: number) => Files): Files =>
  Object.assign({}, ...items.map(getFiles));

describe.concurrent('at startup', () => {
  test.for(Object.keys(LAYOUTS))('%s', (name, context) => expectSameStartupFiles(context, LAYOUTS[name]));

  test('listed import syntaxes', (context) => expectSameImports(context, IMPORT_FORMS));
  test('generated import syntaxes', async (context) =>
    expectSameImports(context, await generateSamples(edgeCaseImports, 600)));

  test('names and extensions that can be imported', (context) => {
    const otherExtensions = ['mdx', 'mdc', 'markdown', 'jsonc', 'tf', 'prisma', 'svg', 'png', 'tsv'];
    const names = [
      ...IMPORT_NAMES,
      ...[...TEXT_EXTENSIONS, ...otherExtensions].map((extension) => `file.${extension}`),
    ];
    const files = createMarkerFiles(...names.map((name) => `p/${name}`));
    return expectSameStartupFiles(context, {
      files: { ...files, 'p/CLAUDE.md': names.map((name) => `@${name}`).join('\n\n') },
    });
  });

  test('valid and invalid `paths` frontmatter', (context) => {
    const files = flatMapFiles(FRONTMATTERS, (yaml, index) => ({
      [`p/.claude/rules/${index}.md`]: `---\n${yaml}\n---\n${index}`,
    }));
    return expectSameStartupFiles(context, { files }, { ignoreOrder: true });
  });

  test('loads a 4 MiB file and skips one that is a byte larger', (context) => {
    const atLimit = `<!--${'x'.repeat(MAX_LOADED_BYTES - 9)}-->\nx`;
    const overLimit = 'x'.repeat(MAX_LOADED_BYTES + 1);
    return expectSameStartupFiles(context, { files: { 'CLAUDE.md': overLimit, 'p/CLAUDE.md': atLimit } });
  });
});

describe.concurrent('an imported index', () => {
  const importLine = '@$ROOT/m/MEMORY.md';
  test.for<[string, Files, boolean]>([
    ["by the user's CLAUDE.md", { 'home/.claude/CLAUDE.md': importLine }, true],
    ["by the project's, approved", { ...EXTERNAL_IMPORTS_APPROVED, 'p/CLAUDE.md': importLine }, true],
    ["by the project's, not approved", { 'p/CLAUDE.md': importLine }, false],
    ['by AGENTS.md', { ...EXTERNAL_IMPORTS_APPROVED, 'p/AGENTS.md': importLine }, false],
  ])('%s', async ([, files, loadsFully], context) => {
    const memory = { 'p/.claude/settings.json': { autoMemoryDirectory: '$ROOT/m' }, 'm/MEMORY.md': 'x\n'.repeat(250) };
    const { host, start, home } = createScratchHost(context, { files: { ...memory, ...files } });
    const { index, instructions } = await observeClaude({ cwd: start, home });
    expect((index ?? instructions.at(-1))?.text.trim().split('\n')).toHaveLength(loadsFully ? 250 : 200);
    expect(locateMemory(host, start, true).loading).toBe(loadsFully ? 'imported' : 'project');
  });
});

describe.concurrent('on demand', () => {
  const createScopedRule = (path: string, paths: string) => ({ [path]: `---\npaths: ${paths}\n---\n(${path})` });
  const files = {
    ...createMarkerFiles(
      'p/src/a/b.ts',
      'p/src/CLAUDE.local.md',
      'p/src/.claude/CLAUDE.md',
      'p/src/.claude/rules/always.md',
    ),
    ...createMarkerFiles('p/src/AGENTS.md', 'p/src/a/AGENTS.md', 'p/lib/CLAUDE.md', 'p/src/imported.md'),
    'p/src/CLAUDE.md': '(p/src/CLAUDE.md) @imported.md',
    ...createScopedRule('p/src/.claude/rules/near.md', 'a/*.ts'),
    ...createScopedRule('p/src/.claude/rules/far.md', 'src/a/*.ts'),
    ...createScopedRule('home/.claude/rules/own.md', 'src/a/*'),
    ...createScopedRule('.claude/rules/above.md', 'p/src/a/*'),
    ...createScopedRule('.claude/rules/beside.md', 'src/a/*'),
    ...flatMapFiles(PATTERNS, (paths, index) => createScopedRule(`p/.claude/rules/${index}.md`, paths)),
  };

  test.for<[string, Files]>([
    ['with a CLAUDE.md', createMarkerFiles('p/CLAUDE.md')],
    ['without a CLAUDE.md', {}],
  ])('reading a file, %s', async ([, extraFiles], context) => {
    const { host, start, home, root, resolvePath } = createScratchHost(context, { files: { ...files, ...extraFiles } });
    const file = resolvePath('p/src/a/b.ts');
    const { requests } = await observeClaude({
      cwd: start,
      home,
      tools: [{ name: 'Read', input: { file_path: file } }],
    });
    const [markersBeforeRead, markersAfterRead] = requests.map((request) =>
      getMessageTexts(request)
        .join()
        .match(/(?<=\()[\w./]+\.md(?=\))/g),
    );

    const scan = await scanProject(readSetup(host, start));
    const actual = (await readStartup(host, start, { trusted: true, scan })).files.filter((instructionFile) =>
      appliesToPath(instructionFile, file),
    );
    const expected = markersAfterRead?.filter((name) => !markersBeforeRead?.includes(name)) ?? [];
    expect(new Set(actual.map(({ path }) => relative(root, path)))).toEqual(new Set(expected));
    expect(actual.length).toBeGreaterThan(10);
  });
});

/** Writes each of `forms` to its own file, replacing `N` with the name of an import target. */
function expectSameImports(context: TestContext, forms: string[]) {
  const files = flatMapFiles(forms, (form, index) => ({
    [`p/in${index}.md`]: `${form.replaceAll('N', `to${index}.md`)}\n`,
    [`p/to${index}.md`]: JSON.stringify(form.replaceAll('@', '＠').replaceAll('<', '＜')),
  }));
  return expectSameStartupFiles(context, {
    files: { ...files, 'p/CLAUDE.md': forms.map((_, index) => `@in${index}.md`).join('\n\n') },
  });
}

async function expectSameStartupFiles(context: TestContext, layout: Layout, { ignoreOrder = false } = {}) {
  const { host, start, home, env, root } = createScratchHost(context, layout);
  const formatFiles = (files: { path: string; text: string }[]) => {
    const rows = files.map(({ path, text }) => `${relative(root, path)}: ${text.trim().replace(/\s+/g, ' ')}`);
    return ignoreOrder ? rows.toSorted() : rows;
  };
  const actual = readInstructions(readSetup(host, start), { trusted: true })
    .files.filter(({ loads }) => loads === 'startup')
    .map(({ path, note }) => ({ path, text: getLoadedContent(note!).loadedText }));
  expect(formatFiles(actual)).toEqual(formatFiles((await observeClaude({ cwd: start, home, env })).instructions));
}
