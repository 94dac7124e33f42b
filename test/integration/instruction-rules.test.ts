import { readFileSync } from 'node:fs';
import { describe, expect, test, type TestContext } from 'vitest';
import { applyChange } from '../../src/app/apply-change';
import { createInstructionFixPlanner, readSessionContext } from '../../src/app/instructions';
import { resolveProjectTarget } from '../../src/app/target';
import { toForwardSlashes } from '../../src/core/model/paths';
import { createSymlinkSpec, createScratchHost, type Files } from '../support/scratch-host';

const CLAUDE = 'p/CLAUDE.md';
const RULE = 'p/.claude/rules/r.md';
const PROJECT_SETTINGS = 'p/.claude/settings.json';
const LOCAL_SETTINGS = 'p/.claude/settings.local.json';

function createProject(context: TestContext, files: Files) {
  const scratch = createScratchHost(context, { files });
  const { host, start, root, resolvePath } = scratch;
  const readFindings = async () => (await readSessionContext(host, start)).findings;
  return {
    ...scratch,
    readFindings,
    readText: (path: string) =>
      readFileSync(resolvePath(path), 'utf8').replaceAll('\\\\', '/').replaceAll(toForwardSlashes(root), '$ROOT'),
    /** Returns each finding's rule code and the text of its span. */
    listFindings: async () =>
      (await readFindings()).map(({ rule, note, span }) => `${rule} ${note.text.slice(span.start, span.end)}`),
    listFixTitles: async () => (await readFindings()).flatMap(({ fixes }) => fixes?.().map(({ title }) => title) ?? []),
    /** Applies the first fix of the first finding. `concurrentWrites` happen after the fix is offered. */
    applyFix: async (answer = '', concurrentWrites: Files = {}) => {
      const [finding] = await readFindings();
      const source = { host, cwd: start, trusted: true };
      const { planner } = createInstructionFixPlanner(source, finding, finding.fixes!()[0], answer);
      scratch.writeFileTree(concurrentWrites);
      await applyChange(resolveProjectTarget(host, start), planner);
    },
    listStartupFiles: async () =>
      (await readSessionContext(host, start)).snapshot.files
        .filter(({ loads }) => loads === 'startup')
        .map(({ path }) => scratch.toRelativePath(path)),
  };
}

describe('imports', () => {
  const targetFiles = { 'p/a.md': 'a', 'p/規約.md': 'k', 'p/my notes.md': 'n', 'p/src/x.ts': 'x', 'p/logo.png': 'png' };

  test.for([
    'Ask @alice or @bob.smith, or write to team@example.com or a@a.md.',
    'Use @types/node, @socket.io/redis-adapter, @tsconfig/node20/tsconfig.json and @three.js, at react@18.2.',
    'Import from @/components/Button.tsx or @/lib/utils.ts. Mark with @pytest.mark.slow, @Override or @src.',
    'Write `@gone.md` or `see @gone.md here`.\n\n```\n@gone.md\n```\n\n<!-- @gone.md -->',
    '- Write `see @gone.md here`\n- **Read @a.md**\n- (see @a.md).',
    'https://example.com/@gone.md and [a link](@gone.md), @alice please read README.md',
    '@a.md, @./規約.md and @my\\ notes.md#top',
  ])('reports nothing for %j', async (text, context) => {
    expect(await createProject(context, { ...targetFiles, [CLAUDE]: text }).listFindings()).toEqual([]);
  });

  test.for(['@gone.md', '@./gone', '@~/gone.txt', '@src/gone.ts', '@package.json', '@消えた.md'])(
    'reports %s as missing',
    async (text, context) => {
      const { listFindings } = createProject(context, {
        ...targetFiles,
        [CLAUDE]: `\uFEFF# A\r\n\r\n- See ${text} first\r\n`,
      });
      expect(await listFindings()).toEqual([`missing-import ${text}`]);
    },
  );

  test.for([
    ['@規約.md', '@./規約.md'],
    ['@a.md。', '@a.md 。'],
    ['(@a.md)', '( @a.md)'],
    ['詳しくは@規約.mdを参照', '詳しくは @./規約.md を参照'],
    ['- 「@a.md」', '- 「 @a.md 」'],
    ['|a|\r\n|-|\r\n|@a.md|', '|a|\r\n|-|\r\n| @a.md |'],
    ['Read @my notes.md first', 'Read @my\\ notes.md first'],
    ['\uFEFF(@a.md)', '\uFEFF( @a.md)'],
  ])('fixes %j to %j', async ([before, after], context) => {
    const { listFindings, applyFix, readText, listStartupFiles } = createProject(context, {
      ...targetFiles,
      [CLAUDE]: `${before}\r\n`,
    });
    expect(await listFindings()).toEqual([expect.stringMatching(/^ineffective-import @.*\.md$/)]);
    await applyFix();
    expect(readText(CLAUDE)).toBe(`${after}\r\n`);
    expect(await listStartupFiles()).toHaveLength(2);
    expect(await listFindings()).toEqual([]);
  });

  test('offers no fix for a target that cannot be imported', async (context) => {
    const { listFindings, listFixTitles } = createProject(context, {
      ...targetFiles,
      'p/__init__.py': 'x',
      [CLAUDE]: '@logo.png @src/ @__init__.py',
    });
    expect(await listFindings()).toEqual([
      'ineffective-import @logo.png',
      'ineffective-import @src/',
      'ineffective-import @__init__.py',
    ]);
    expect(await listFixTitles()).toEqual([]);
  });

  test('rewrites a path that is relative to the project root', async (context) => {
    const { applyFix, readText } = createProject(context, { ...targetFiles, 'p/.claude/CLAUDE.md': 'See @a.md.\n' });
    await applyFix();
    expect(readText('p/.claude/CLAUDE.md')).toBe('See @../a.md.\n');
  });

  test('relocates a fix after a concurrent edit, and rejects it if the finding is gone', async (context) => {
    const { applyFix, readText, writeFileTree } = createProject(context, { ...targetFiles, [CLAUDE]: '(@a.md)\n' });
    await applyFix('', { [CLAUDE]: '# New\n\n(@a.md)\n' });
    expect(readText(CLAUDE)).toBe('# New\n\n( @a.md)\n');
    writeFileTree({ [CLAUDE]: '(@a.md)\n' });
    await expect(applyFix('', { [CLAUDE]: '(other)\n' })).rejects.toThrow(/changed|modified/);
  });
});

describe('rules', () => {
  const createRuleFiles = (yaml: string) => ({ 'p/src/a.ts': '', [RULE]: `---\n${yaml}\n---\nText\n` });

  test.for([
    ['globs: *.ts, *.js', 'paths: "*.ts, *.js"'],
    ['globs: ["src/**"]\nalwaysApply: false', 'paths: ["src/**"]\nalwaysApply: false'],
    ['globs: [**/*.ts, src/**]', 'paths: "**/*.ts, src/**"'],
    ["applyTo: '**/*.ts'", "paths: '**/*.ts'"],
    ['paths: "src/**", "lib/**"', 'paths: ["src/**", "lib/**"]'],
    ['paths:\r\n  - **/*.ts # code\r\n  - "a"\r\nx: y', 'paths:\r\n  - "**/*.ts" # code\r\n  - "a"\r\nx: y'],
    ['paths: ./src/**', 'paths: src/**'],
    ['paths:\n  - ./**/*.ts', 'paths:\n  - /**/*.ts'],
  ])('fixes %j to %j', async ([before, after], context) => {
    const { applyFix, readText, listFindings, listStartupFiles } = createProject(context, createRuleFiles(before));
    await applyFix();
    expect(readText(RULE)).toBe(`---\n${after}\n---\nText\n`);
    expect(await listFindings()).toEqual([]);
    expect(await listStartupFiles()).toEqual([]);
  });

  test('moves frontmatter that follows an empty line to the first line', async (context) => {
    const { applyFix, readText } = createProject(context, {
      'p/a.ts': '',
      [RULE]: '\n---\npaths: "a.ts"\n---\nText\n',
    });
    await applyFix();
    expect(readText(RULE)).toBe('---\npaths: "a.ts"\n---\nText\n');
  });

  test.for([
    'paths:',
    'paths: []',
    'paths: "**"',
    'globs:\nalwaysApply: false',
    'globs: *.ts\nalwaysApply: true',
    'paths: "*.ts"',
  ])('reports nothing for %j', async (yaml, context) =>
    expect(await createProject(context, createRuleFiles(yaml)).listFindings()).toEqual([]),
  );

  test('reports unmatched paths in project rules but not in user rules', async (context) => {
    const userRule = { 'home/.claude/rules/own.md': '---\npaths: "*.go"\n---\nText' };
    expect(await createProject(context, { ...userRule, ...createRuleFiles('paths: "*.go"') }).listFindings()).toEqual([
      'unmatched-paths paths',
    ]);
  });

  test.for(['dist/**', 'dist/api/*.js', '**/dist/*.js'])(
    'accepts %s, which may match in an ignored directory',
    async (paths, context) => {
      const ignoredFiles = { 'p/.gitignore': 'dist/', 'p/dist/a.js': '' };
      expect(
        await createProject(context, { ...ignoredFiles, ...createRuleFiles(`paths: "${paths}"`) }).listFindings(),
      ).toEqual([]);
    },
  );
});

describe('AGENTS.md', () => {
  const agentsFile = { 'p/AGENTS.md': '# Agents\n' };

  test.for<[Files, string, string]>([
    [{ [CLAUDE]: '# A\r\n```\r\n' }, CLAUDE, '@AGENTS.md\r\n\r\n# A\r\n```\r\n'],
    [{ [CLAUDE]: '---\na: b\n---\n# A\n' }, CLAUDE, '---\na: b\n---\n@AGENTS.md\n\n# A\n'],
    [{ 'p/.claude/CLAUDE.md': '# A\n' }, 'p/.claude/CLAUDE.md', '@../AGENTS.md\n\n# A\n'],
    [{ 'p/CLAUDE.local.md': '# Mine\n' }, CLAUDE, '@AGENTS.md\n'],
  ])('gets an import if hidden by %j', async ([files, importer, after], context) => {
    const { listFindings, applyFix, readText, listStartupFiles } = createProject(context, { ...agentsFile, ...files });
    expect(await listFindings()).toEqual(['hidden-agents # Agents']);
    await applyFix();
    expect(readText(importer)).toBe(after);
    expect(await listStartupFiles()).toContain('p/AGENTS.md');
  });

  test.for<Files>([{}, { [CLAUDE]: createSymlinkSpec('AGENTS.md') }, { [CLAUDE]: '# Agents' }])(
    'is not reported, given %j',
    async (files, context) => {
      expect(await createProject(context, { ...agentsFile, ...files }).listFindings()).toEqual([]);
    },
  );
});

describe('a long file', () => {
  const section = `## API ハンドラー\r\n\r\n${'- Check `src/api/x.ts`  \r\n'.repeat(150)}\r\n`;
  const otherSection = `## Style\r\n${'- line\r\n'.repeat(60)}`;
  const longText = `# Project\r\n\r\n${section}${otherSection}`;

  test('has a fix that moves a section verbatim to a rule with an unused name', async (context) => {
    const existingFiles = { 'p/.claude/rules/API-ハンドラー.md': 'other', 'p/src/api/x.ts': '' };
    const { readFindings, applyFix, readText, listFindings } = createProject(context, {
      ...existingFiles,
      [CLAUDE]: longText,
    });
    expect((await readFindings())[0].fixes!()[0].question?.guess).toBe('src/api/**');
    await applyFix('src/api/**, *.{sql,prisma}');
    const frontmatter = '---\r\npaths:\r\n  - "src/api/**"\r\n  - "*.{sql,prisma}"\r\n---\r\n\r\n';
    expect(readText('p/.claude/rules/api-ハンドラー-2.md')).toBe(frontmatter + section);
    expect(readText(CLAUDE)).toBe(`# Project\r\n\r\n${otherSection}`);
    expect(await listFindings()).toEqual([]);
  });

  test('rejects patterns that would make the rule load unconditionally', (context) =>
    expect(createProject(context, { [CLAUDE]: longText }).applyFix('**')).rejects.toThrow('loads always'));

  test.for(['p/CLAUDE.local.md', 'p/AGENTS.md'])('is reported without a fix if it is %s', async (path, context) => {
    const { listFindings, listFixTitles } = createProject(context, { [path]: longText });
    expect(await listFindings()).toEqual(['long-instructions # Project']);
    expect(await listFixTitles()).toEqual([]);
  });

  test('is not reported at 200 lines, excluding comments', async (context) => {
    expect(await createProject(context, { [CLAUDE]: `<!--\nc\n-->\n${'line\n'.repeat(200)}` }).listFindings()).toEqual(
      [],
    );
  });
});

describe('settings', () => {
  test.for([
    ['{\r\n\t"autoMemoryDirectory": "notes"\r\n}', '{\r\n\t"autoMemoryDirectory": "$ROOT/p/notes"\r\n}'],
    ['\uFEFF{ "autoMemoryEnabled": "false" }', '\uFEFF{ "autoMemoryEnabled": false }'],
    ['{ "autoMemoryEnabled": false, "a": [",]",], }', '{ "autoMemoryEnabled": false, "a": [",]"] }'],
    ['{ "claudeMdExcludes": "**/a.md" }', '{ "claudeMdExcludes": ["**/a.md"] }'],
    ['{ "claudeMdExcludes": ["./a/CLAUDE.md"] }', '{ "claudeMdExcludes": ["**/a/CLAUDE.md"] }'],
  ])('fixes %j to %j', async ([before, after], context) => {
    const { applyFix, readText, listFindings } = createProject(context, { [LOCAL_SETTINGS]: before });
    await applyFix();
    expect(readText(LOCAL_SETTINGS)).toBe(after);
    expect(await listFindings()).toEqual([]);
  });

  test('moves an absolute path to settings.local.json instead of the checked-in file', async (context) => {
    const { applyFix, readText } = createProject(context, {
      [PROJECT_SETTINGS]: '{\n  "model": "opus",\n  "autoMemoryDirectory": "./notes"\n}\n',
    });
    await applyFix();
    expect(readText(PROJECT_SETTINGS)).toBe('{\n  "model": "opus"\n}\n');
    expect(readText(LOCAL_SETTINGS)).toBe('{\n  "autoMemoryDirectory": "$ROOT/p/notes"\n}\n');
  });

  test('reports a comment without a fix, and ignores a file without memory settings', async (context) => {
    const { listFindings, listFixTitles } = createProject(context, {
      [LOCAL_SETTINGS]: '{ // why\n"autoMemoryEnabled": false }',
      [PROJECT_SETTINGS]: '{ nope }',
    });
    expect(await listFindings()).toEqual(['ignored-setting // why']);
    expect(await listFixTitles()).toEqual([]);
  });

  test('reports a user-only key in project settings', async (context) => {
    const { listFindings } = createProject(context, { [PROJECT_SETTINGS]: { env: { CLAUDE_CONFIG_DIR: '/x' } } });
    expect(await listFindings()).toEqual(['ignored-setting "/x"']);
  });
});
