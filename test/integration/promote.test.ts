import { describe, expect, test } from 'vitest';
import { validateDestinationName } from '../../src/core/planners/promote/destination';
import { BODY, INDEX, createPnpmTopic, createPromoteFixture, SECTION } from '../support/promote';
import { createSymlinkSpec, buildGitInitCommands } from '../support/scratch-host';

const APPENDED_TEXT = `## Package manager\n\n${BODY}`;
const NEW_FILE_TEXT = APPENDED_TEXT.slice(1);

test.for([
  ['project', 'p/CLAUDE.md', APPENDED_TEXT],
  ['local', 'p/CLAUDE.local.md', APPENDED_TEXT],
  ['user', 'home/.claude/CLAUDE.md', APPENDED_TEXT],
  ['agents', 'p/AGENTS.md', APPENDED_TEXT],
  ['rule', 'p/.claude/rules/pnpm.md', NEW_FILE_TEXT],
  [
    'skill',
    'p/.claude/skills/pnpm/SKILL.md',
    `---\nname: pnpm\ndescription: "Installing: pnpm only"\n---\n\n${NEW_FILE_TEXT}`,
  ],
  ['doc', 'p/docs/pnpm.md', NEW_FILE_TEXT],
] as const)('%s writes %s and archives the topic, and undo reverts both', async ([kind, file, expected], context) => {
  const { promote, undo, readText, directory } = createPromoteFixture(context);
  await promote(kind);
  expect(readText(file)).toBe(expected);
  expect(readText(`${directory}/feedback_pnpm.md`)).toBeUndefined();
  expect(readText(`${directory}/.archive/feedback_pnpm.md`)).toContain(BODY);
  expect(readText(`${directory}/MEMORY.md`)).not.toContain('pnpm');
  await undo();
  expect(readText(file)).toBeUndefined();
  expect(readText(`${directory}/feedback_pnpm.md`)).toBe(createPnpmTopic(BODY));
  expect(readText(`${directory}/MEMORY.md`)).toBe(`${INDEX}\n${SECTION}`);
});

describe('several topics', () => {
  const topics = ['feedback_pnpm.md', 'user_role.md'];

  test('are appended in order, in one change', async (context) => {
    const { promote, undo, readText, directory } = createPromoteFixture(context, { files: { 'p/AGENTS.md': 'x' } });
    await promote('project', { topics });
    expect(readText('p/CLAUDE.md')).toBe(`@AGENTS.md\n\n${APPENDED_TEXT}\n## Role\n\nA backend engineer.\n`);
    expect(readText(`${directory}/.archive/user_role.md`)).toBe('A backend engineer.\n');
    await undo();
    expect(readText('p/CLAUDE.md')).toBeUndefined();
    expect(readText(`${directory}/MEMORY.md`)).toBe(`${INDEX}\n${SECTION}`);
  });

  test('get one rule file each', async (context) => {
    const { promote, readText } = createPromoteFixture(context);
    await promote('rule', { topics });
    expect(readText('p/.claude/rules/pnpm.md')).toBe(NEW_FILE_TEXT);
    expect(readText('p/.claude/rules/role.md')).toBe('# Role\n\nA backend engineer.\n');
  });

  test('are rejected if two map to the same filename', async (context) => {
    const { promote, writeFileTree, readText, directory } = createPromoteFixture(context);
    writeFileTree({ [`${directory}/project_pnpm.md`]: 'Workspaces.\n' });
    await expect(promote('rule', { topics: ['feedback_pnpm.md', 'project_pnpm.md'] })).rejects.toMatchObject({
      code: 'already-exists',
    });
    expect(readText('p/.claude/rules/pnpm.md')).toBeUndefined();
  });
});

test.for([
  ['its entry', INDEX.replace('- [Package', '- 📌 [Package')],
  ['a heading', INDEX.replace('\n\n', '\n\n## Pinned\n')],
])('rejects a topic that is pinned by %s', async ([, index], context) => {
  const { promote, writeFileTree, directory } = createPromoteFixture(context);
  writeFileTree({ [`${directory}/MEMORY.md`]: index });
  await expect(promote('project')).rejects.toMatchObject({ code: 'pinned' });
});

test('moves an inline section with its heading, and archives it as a topic', async (context) => {
  const { promote, readText, directory } = createPromoteFixture(context);
  const { record } = await promote('rule', { section: true, paths: ['**/*.ts', 'src/{a,b}/**'] });
  expect(readText('p/.claude/rules/曜日計算ルール.md')).toBe(
    `---\npaths:\n  - "**/*.ts"\n  - "src/{a,b}/**"\n---\n\n${SECTION}`,
  );
  expect(readText(`${directory}/MEMORY.md`)).toBe(INDEX);
  expect(readText(`${directory}/${record?.steps.find(({ path }) => path.startsWith('.archive/'))?.path}`)).toContain(
    SECTION,
  );
});

test('appends to the existing CLAUDE.md at the checkout root, preserving its BOM and line ends', async (context) => {
  const files = { 'p/.claude/CLAUDE.md': '\uFEFF# Team\r\nBe brief.' };
  const { promote, readText } = createPromoteFixture(context, {
    git: buildGitInitCommands('p'),
    start: 'p/src',
    files,
  });
  await promote('project');
  expect(readText('p/.claude/CLAUDE.md')).toBe(
    `\uFEFF# Team\r\nBe brief.\r\n\r\n${APPENDED_TEXT.replaceAll('\n', '\r\n')}`,
  );
});

test('uses the description of a topic whose body is empty', async (context) => {
  const { promote, readText } = createPromoteFixture(context, { body: '' });
  await promote('project');
  expect(readText('p/CLAUDE.md')).toBe('## Package manager\n\nInstalling: pnpm only\n');
});

test.for([
  ['an existing rule', 'rule', { 'p/.claude/rules/pnpm.md': 'x' }, /already exists/],
  ['an existing page', 'doc', { 'p/doc/pnpm.md': '' }, /already exists/],
  ['Shift-JIS', 'project', { 'p/CLAUDE.md': Buffer.from([0x82, 0xa0]) }, /UTF-8/],
  ['a directory', 'project', { 'p/CLAUDE.md/': '' }, /CLAUDE\.md/],
  [
    'a symlink to a file that is not Markdown',
    'project',
    { 'home/.profile': 'x', 'p/CLAUDE.md': createSymlinkSpec('$ROOT/home/.profile') },
    /not a Markdown/,
  ],
  [
    'an excluded file',
    'rule',
    { 'p/.claude/settings.json': { claudeMdExcludes: ['**/rules/**'] } },
    /would not load.*Excluded/,
  ],
  [
    'a disabled file',
    'user',
    { 'p/.claude/settings.json': { env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1' } } },
    /Turned off/,
  ],
  ['an unclosed fence', 'project', { 'p/CLAUDE.md': 'a\n\n```sh\nmake\n' }, /unclosed code fence/],
  ['an unclosed comment', 'project', { 'p/CLAUDE.md': 'a\n\n<!-- open\n' }, /would not load text appended/],
  ['an AGENTS.md above the project', 'local', { 'AGENTS.md': 'x' }, /would stop Claude from reading/],
] as const)('rejects %s', async ([, kind, files, message], context) => {
  const { promote, readText, directory } = createPromoteFixture(context, {
    files,
    body: `${BODY}\n<!-- aside -->\n\nMore.\n`,
  });
  await expect(promote(kind)).rejects.toThrow(message);
  expect(readText(`${directory}/feedback_pnpm.md`)).toContain(BODY);
});

test('warns if another topic links to the promoted one', async (context) => {
  const { preview, writeFileTree, directory } = createPromoteFixture(context);
  writeFileTree({ [`${directory}/user_role.md`]: 'See [pnpm](feedback_pnpm.md).' });
  expect((await preview('project')).warnings).toEqual([expect.stringContaining('dead in user_role.md')]);
});

test('warns about a symlink out of the project, and rejects it in Restricted Mode', async (context) => {
  const files = { 'out/': '', 'p/docs': createSymlinkSpec('$ROOT/out') };
  expect((await createPromoteFixture(context, { files }).preview('doc')).warnings.join()).toMatch(/out of the project/);
  await expect(createPromoteFixture(context, { files, trusted: false }).preview('doc')).rejects.toThrow(
    /Restricted Mode/,
  );
});

describe('AGENTS.md', () => {
  const loadBothSettings = {
    pluginConfigs: { 'agents-md@builtin': { options: { instructionFiles: 'claude-md-and-agents-md' } } },
  };
  test.for([
    [
      'is imported by the CLAUDE.md that would hide it',
      { 'p/CLAUDE.md': '---\na: b\n---\nx\n' },
      { 'p/CLAUDE.md': '---\na: b\n---\n@AGENTS.md\n\nx\n' },
    ],
    ['is imported from .claude/', { 'p/.claude/CLAUDE.md': 'x' }, { 'p/.claude/CLAUDE.md': '@../AGENTS.md\n\nx' }],
    [
      'is imported by CLAUDE.local.md if only that file hides it',
      { 'p/CLAUDE.local.md': 'x' },
      { 'p/CLAUDE.local.md': '@AGENTS.md\n\nx', 'p/CLAUDE.md': undefined },
    ],
    ['is not imported twice', { 'p/CLAUDE.md': '@AGENTS.md\n' }, { 'p/CLAUDE.md': '@AGENTS.md\n' }],
    [
      'needs no import when CLAUDE.md links to it',
      { 'p/AGENTS.md': 'x\n', 'p/CLAUDE.md': createSymlinkSpec('AGENTS.md') },
      { 'p/AGENTS.md': `x\n\n${APPENDED_TEXT}` },
    ],
    ['needs no import without a CLAUDE.md', {}, { 'p/CLAUDE.md': undefined }],
    [
      'needs no import when both load',
      { 'p/CLAUDE.md': 'x', 'home/.claude/settings.json': loadBothSettings },
      { 'p/CLAUDE.md': 'x' },
    ],
  ] as const)('%s', async ([, files, expected], context) => {
    const { promote, readText } = createPromoteFixture(context, { files });
    await promote('agents');
    for (const [path, content] of Object.entries(expected)) expect(readText(path), path).toBe(content);
  });

  test('is imported by a new CLAUDE.md although CLAUDE.local.md already imports it', async (context) => {
    const files = {
      'p/AGENTS.md': 'x',
      'p/CLAUDE.local.md': '@AGENTS.md',
      'p/a/AGENTS.md': 'a',
      'p/b/AGENTS.md': 'b',
      'p/b/CLAUDE.md': 'own',
    };
    const { promote, readText } = createPromoteFixture(context, { files });
    await promote('project');
    expect(readText('p/CLAUDE.md')).toBe(`@AGENTS.md\n\n${APPENDED_TEXT}`);
    expect(readText('p/a/CLAUDE.md')).toBe('@AGENTS.md\n');
    expect(readText('p/b/CLAUDE.md')).toBe('own');
  });
});

test.for([
  ['project', 'See @package.json, `@README.md` and @types/node.', /^There, @package.json imports/],
  ['rule', 'See @package.json and [it](../../README.md).', /^$/],
  [
    'rule',
    'See [it](README.md), [me](user_role.md), [[user_role]], [web](https://example.com).',
    /from there: README.md, user_role.md, \[\[user_role\]\]$/,
  ],
  ['project', 'See [it](README.md).', /^$/],
  ['project', 'Text.\n\n<!-- aside -->\n', /drops HTML comments/],
  ['skill', 'Run !`make clean` with $1.', /runs or replaces this: !`make clean`, \$1$/],
] as const)('returns the warnings of destination %s for body %j', async ([kind, body, expected], context) => {
  const { preview } = createPromoteFixture(context, { body, files: { 'p/package.json': '{}', 'p/README.md': 'x' } });
  expect((await preview(kind)).warnings.join('\n')).toMatch(expected);
});

test('warns if the paths of a rule match no file', async (context) => {
  const { preview } = createPromoteFixture(context, { files: { 'p/src/a.ts': '' } });
  expect((await preview('rule', { paths: ['src/**'] })).warnings).toEqual([]);
  expect((await preview('rule', { paths: ['lib/**'] })).warnings.join()).toMatch(/No file .* matches lib/);
});

describe('a secret', () => {
  const layout = { body: `The token is ghp_${'a1B2'.repeat(9)}\n`, git: buildGitInitCommands('p') };

  test.for(['project', 'agents', 'rule', 'skill', 'doc', 'local'] as const)(
    'is an error for destination %s, or a warning with allowsSecret',
    async (kind, context) => {
      const { preview } = createPromoteFixture(context, layout);
      await expect(preview(kind)).rejects.toMatchObject({ code: 'contains-secret' });
      expect((await preview(kind, { allowsSecret: true })).warnings[0]).toContain('credential');
    },
  );

  test('is accepted in a private file that git cannot commit', async (context) => {
    const { preview } = createPromoteFixture(context, { ...layout, files: { 'p/.gitignore': '*.local.md\r\n' } });
    expect((await preview('user')).warnings).toEqual([]);
    expect((await preview('local')).warnings).toEqual([]);
  });
});

test.for(['', '../x', '/x', 'a\\b', 'con'])('rejects the rule name %j', (name) => {
  expect(validateDestinationName('rule', name)).toBeDefined();
});

test.for(['api/style', '曜日'])('accepts the name %s for a page but not for a skill', (name) => {
  expect(validateDestinationName('doc', name)).toBeUndefined();
  expect(validateDestinationName('skill', name)).toBeDefined();
});

test.for([
  [{}, []],
  [{ 'p/AGENTS.override.md': 'Mine' }, [/AGENTS.override.md/]],
  [{ 'p/AGENTS.md': 'x'.repeat(32_700) }, [/32 KiB/]],
  [{ 'p/AGENTS.md': 'x'.repeat(16_400), 'home/.codex/AGENTS.md': 'x'.repeat(16_400) }, [/32 KiB/]],
] as const)('warns if Codex would not load the text, case %#', async ([files, expectedPatterns], context) => {
  const { warnings } = await createPromoteFixture(context, { files }).preview('agents');
  expect(warnings).toEqual(expectedPatterns.map((pattern) => expect.stringMatching(pattern)));
});
