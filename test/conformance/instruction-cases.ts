import { createSymlinkSpec, buildGitInitCommands, type Files, type Layout } from '../support/scratch-host';

/** Returns files whose content is their own path in parentheses. */
export const createMarkerFiles = (...paths: string[]): Files =>
  Object.fromEntries(paths.map((path) => [path, `(${path})`]));

export const EXTERNAL_IMPORTS_APPROVED = {
  'home/.claude.json': { projects: { '$ROOT/p': { hasClaudeMdExternalIncludesApproved: true } } },
};

const CLAUDE = 'p/CLAUDE.md';
const AGENTS = 'p/AGENTS.md';
const RULES = 'p/.claude/rules';
const SETTINGS = 'p/.claude/settings.json';
const PATHS_FRONTMATTER = '---\npaths: src/**\n---\n';
const git = buildGitInitCommands('p');
const createAllInstructionFiles = (directory: string) =>
  createMarkerFiles(
    ...['CLAUDE.local.md', '.claude/rules/deep/r.md', '.claude/CLAUDE.md', 'CLAUDE.md'].map((name) => directory + name),
  );
const setInstructionMode = (instructionFiles: string, file = 'home/.claude/settings.json') => ({
  [file]: { pluginConfigs: { 'agents-md@builtin': { options: { instructionFiles } } } },
});
const importChain = {
  'p/1.md': '@2.md',
  'p/2.md': '@3.md',
  'p/3.md': '@4.md',
  'p/4.md': '@5.md',
  ...createMarkerFiles('p/5.md'),
};
const userFiles = createMarkerFiles('home/.claude/CLAUDE.md', 'home/.claude/rules/r.md');
const customConfigEnv = { CLAUDE_CONFIG_DIR: '$ROOT/c' };

export const LAYOUTS: Record<string, Layout> = {
  'load order': {
    git,
    files: {
      ...userFiles,
      ...createAllInstructionFiles(''),
      ...createAllInstructionFiles('p/'),
      ...createAllInstructionFiles('p/sub/'),
    },
    start: 'p/sub',
  },
  'subdirectory files do not load at startup': { files: createAllInstructionFiles('p/sub/') },
  'frontmatter and comments are stripped': {
    files: { [CLAUDE]: `${PATHS_FRONTMATTER}<!-- c -->\n\ntext <!-- stays -->\n` },
  },
  'a project under the home directory': {
    files: { ...userFiles, ...createMarkerFiles('home/CLAUDE.md') },
    start: 'home/p',
  },
  'the same with CLAUDE_CONFIG_DIR': {
    files: { ...userFiles, ...createMarkerFiles('c/CLAUDE.md') },
    start: 'home/p',
    env: customConfigEnv,
  },
  'the home directory itself with CLAUDE_CONFIG_DIR': { files: userFiles, start: 'home', env: customConfigEnv },
  'a worktree inside its main checkout': {
    git: [...git, '-C p worktree add -q .claude/worktrees/x'],
    files: {
      ...createAllInstructionFiles(''),
      ...createAllInstructionFiles('p/'),
      ...createAllInstructionFiles('p/.claude/worktrees/x/'),
    },
    start: 'p/.claude/worktrees/x',
  },
  'disabled by an environment variable': {
    files: { ...userFiles, ...createMarkerFiles(CLAUDE) },
    env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1' },
  },
  'only .md files are rules': { files: createMarkerFiles(`${RULES}/a.MD`, `${RULES}/b.mdc`, `${RULES}/.dot/c.md`) },

  'imports load depth first, without duplicates': {
    files: { [CLAUDE]: '@b.md\n\n- @a.md\n\n@CLAUDE.md', 'p/a.md': 'a @c.md', 'p/b.md': 'b @c.md', 'p/c.md': '@b.md' },
  },
  'an import depth of 4': { files: { [CLAUDE]: '@1.md @4.md', ...importChain } },
  'a file at depth 5 that is also imported directly': { files: { [CLAUDE]: '@1.md @5.md', ...importChain } },
  'imports resolve relative to the importing file': {
    files: { 'p/.claude/CLAUDE.md': '@a.md @../b\\ c.md', ...createMarkerFiles('p/a.md', 'p/b c.md') },
  },
  'empty files and directories': {
    files: { [CLAUDE]: '@a.md @b.md @d', 'p/a.md': ' \n', 'p/b.md': '<!-- c -->', 'p/d/': '' },
  },
  'external imports': {
    git,
    files: { [CLAUDE]: '@~/a.md @b.md @s/c.md', ...createMarkerFiles('home/a.md', 'p/b.md', 'p/s/c.md') },
    start: 'p/s',
  },
  'approved external imports': {
    git,
    files: { ...EXTERNAL_IMPORTS_APPROVED, 'p/CLAUDE.local.md': '@~/a.md', ...createMarkerFiles('home/a.md') },
    start: 'p/s',
  },
  'approval under CLAUDE_CONFIG_DIR': {
    files: {
      'c/.claude.json': EXTERNAL_IMPORTS_APPROVED['home/.claude.json'],
      [CLAUDE]: '@~/a.md',
      ...createMarkerFiles('home/a.md'),
    },
    env: customConfigEnv,
  },
  'user-level external imports need no approval': {
    files: {
      'home/.claude/CLAUDE.md': '@~/a.md',
      'home/.claude/rules/r.md': createSymlinkSpec('$ROOT/b.md'),
      ...createMarkerFiles('home/a.md', 'b.md'),
    },
  },
  'imports through symlinks': {
    files: {
      [CLAUDE]: '@out.md @$ROOT/in.md @same.md @real.md',
      'p/out.md': createSymlinkSpec('../o.md'),
      'in.md': createSymlinkSpec('p/i.md'),
      'p/same.md': createSymlinkSpec('real.md'),
      ...createMarkerFiles('o.md', 'p/i.md', 'p/real.md'),
    },
  },
  'a symlinked CLAUDE.md': {
    files: {
      [CLAUDE]: createSymlinkSpec('docs/x.md'),
      'p/docs/x.md': '@y.md',
      ...createMarkerFiles('p/docs/y.md', 'p/y.md'),
    },
  },
  'a CLAUDE.md symlinked from outside': {
    files: { [CLAUDE]: createSymlinkSpec('../x.md'), 'x.md': '@y.md', ...createMarkerFiles('y.md') },
  },
  'symlinked rules': {
    files: {
      [`${RULES}/in.md`]: createSymlinkSpec('$ROOT/p/i.md'),
      [`${RULES}/out`]: createSymlinkSpec('$ROOT/o'),
      [`${RULES}/loop`]: createSymlinkSpec('.'),
      ...createMarkerFiles('p/i.md', 'o/a.md'),
    },
  },
  'approved symlinked rules': {
    files: { ...EXTERNAL_IMPORTS_APPROVED, [RULES]: createSymlinkSpec('$ROOT/o'), ...createMarkerFiles('o/a.md') },
  },
  "a scoped rule's imports": {
    files: { [`${RULES}/r.md`]: `${PATHS_FRONTMATTER}@../../a.md`, ...createMarkerFiles('p/a.md') },
  },
  "a rule's scoped import": {
    files: { [`${RULES}/r.md`]: '@../../a.md', 'p/a.md': `${PATHS_FRONTMATTER}@b.md`, ...createMarkerFiles('p/b.md') },
  },
  'a scoped rule that CLAUDE.md imports': {
    files: { [CLAUDE]: '@.claude/rules/r.md', [`${RULES}/r.md`]: `${PATHS_FRONTMATTER}x` },
  },

  claudeMdExcludes: {
    files: {
      [SETTINGS]: { claudeMdExcludes: ['**/a.md', 'b.md', '$ROOT/link/c.md', '$ROOT/link/{b,x}.md'] },
      'home/.claude/settings.json': { claudeMdExcludes: ['**/rules/**'] },
      link: createSymlinkSpec('p'),
      [CLAUDE]: '@a.md @b.md @c.md',
      ...userFiles,
      ...createMarkerFiles('p/a.md', 'p/b.md', 'p/c.md'),
    },
  },

  'AGENTS.md alone': {
    files: {
      ...userFiles,
      [AGENTS]: '@a.md',
      ...createMarkerFiles('p/a.md', 'AGENTS.md', 'p/.claude/AGENTS.md', `${RULES}/r.md`),
    },
  },
  'AGENTS.md under a CLAUDE.md': { files: createMarkerFiles(AGENTS, 'CLAUDE.md') },
  'AGENTS.md beside CLAUDE.local.md': { files: createMarkerFiles(AGENTS, 'p/CLAUDE.local.md') },
  'AGENTS.md beside an empty CLAUDE.md': { files: { ...createMarkerFiles(AGENTS), [CLAUDE]: '<!-- c -->\n' } },
  'AGENTS.md beside an excluded CLAUDE.md': {
    files: { ...createMarkerFiles(AGENTS, CLAUDE), [SETTINGS]: { claudeMdExcludes: ['**/CLAUDE.md'] } },
  },
  'AGENTS.md imported': { files: { ...createMarkerFiles(AGENTS), [CLAUDE]: '@AGENTS.md' } },
  'AGENTS.md symlinked': {
    files: {
      ...createMarkerFiles(AGENTS),
      [CLAUDE]: createSymlinkSpec('AGENTS.md'),
      ...setInstructionMode('claude-md-and-agents-md'),
    },
  },
  'AGENTS.md copied': {
    files: { [AGENTS]: 'same', [CLAUDE]: 'same\n', ...setInstructionMode('claude-md-and-agents-md') },
  },
  'both kinds': {
    files: {
      ...createAllInstructionFiles('p/'),
      ...createMarkerFiles(AGENTS, 'AGENTS.md'),
      ...setInstructionMode('claude-md-and-agents-md'),
    },
  },
  'both kinds, set in project settings': {
    files: { ...createMarkerFiles(AGENTS, CLAUDE), ...setInstructionMode('claude-md-and-agents-md', SETTINGS) },
  },
  'CLAUDE.md only': { files: { ...createMarkerFiles(AGENTS), ...setInstructionMode('claude-md') } },
  'managed files only': {
    files: { ...userFiles, ...createMarkerFiles(CLAUDE), ...setInstructionMode('managed-only') },
  },
  'the AGENTS.md plugin disabled': {
    files: { ...createMarkerFiles(AGENTS), [SETTINGS]: { enabledPlugins: { 'agents-md@builtin': false } } },
  },
};

// prettier-ignore
export const IMPORT_FORMS = [
  '@N', '@N.', '@N,', '@N;', '@N?', '@N).', '@N]', "@N's", '@N"', '@N。', '@N、', '@N:12', '@N/', '@N#part', '@N.#part',
  '(@N)', '(see @N)', '"@N"', 'x@N', '詳しくは@Nを', 'x\u3000@N\u3000y', '\\@N', '@@N', '@ N', '@./N', '@../p/N', '@$ROOT/p/N',
  '**@N**', '_@N_', '~~@N~~', '**b**@N', '`c`@N', '`@N`', '`a @N b`', '<b>@N</b>', '[@N](x)', '[@N]', '[x](@N)', '![x @N y](x)',
  '```\n@N\n```', 'x\n\n    @N', '<div>\n@N\n</div>', '<!-- @N -->', 'x <!-- @N --> y', '<!-- c --> @N', '---\nx: @N\n---\ny',
  '# @N', '> @N', '> `a @N b`', '- @N', '- **@N**', '- `a @N b`', '- x\n\n- `a @N b`', '- x <!-- @N -->', '- <!-- @N -->',
  '- x\n  ```\n  @N\n  ```', '| a |\n|-|\n| @N |', '|a|\n|-|\n|@N|', 'x\r\n@N\r\ny', '\uFEFF@N',
];

// prettier-ignore
export const IMPORT_NAMES = [
  '日本語.md', './規約.md', 'docs/日本語.md', '_a.md', '-a.md', '~a.md', 'a_b_c.md', '__init__.py', 'a(1).md', 'x/[id].md', 'a@b.md',
  'UPPER.MD', 'Makefile', '.gitignore', '.env.example',
];

// prettier-ignore
export const FRONTMATTERS = [
  'paths:', 'paths: []', 'paths: ""', 'paths: "**"', 'paths: **', 'paths: "/**"', 'paths: "**/*"', 'paths: ["**", "a"]',
  'paths: **/*.ts', 'paths: *.ts, *.js', 'paths: {a,b}/*.ts', 'paths: [**/*.ts]', 'paths: [src/*.{a,b}]', 'paths: "a", "b"',
  'paths:\n  - **/*.ts', 'paths:\n  - src/**/*.ts', 'paths:\n  - {a,b}/*.ts', 'paths:\n  - "a"\n  - **/b', 'paths:\n  - @a/**',
  'paths:\n  - !a', 'paths:\n\t- a', 'paths:\n- a', 'paths: >\n  a\n  b', 'paths: a\npaths: b', 'paths: a # c', 'paths:a',
  'paths: 1', 'paths: [[a]]', 'paths:\n  a: b', 'Paths: a', 'path: a', 'globs: a', 'x\npaths: a', 'd: a --- b\npaths: a',
  'description: a: b\npaths: a', 'description: a: b\r\npaths:\r\n  - a\r', 'description: "x\npaths: a', 'a1: x: y\npaths: a',
];

/** Values of `paths`, matched against src/a/b.ts. */
// prettier-ignore
export const PATTERNS = [
  'src/**', 'src/**/*.ts', '"*.ts"', 'src', 'src/', '/src', './src/**', 'src/*.ts', 'a/*.ts', 'a/**', '"**/a/*.ts"', 'b.ts',
  'src/a/*.{ts,js}', '"{src,lib}/**"', '*.js, *.ts', 'SRC/**', 'src/[a]/*', 'src/?/*', 'src/@(a|b)/*', 'src/{a}/*', 'p/src/**',
  '$ROOT/p/src/**', '../p/src/**', '["*.ts", "!b.ts"]', '[**/*.ts]', '["src/**"]\ndescription: a: b',
];
