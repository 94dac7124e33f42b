import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, it, type TestContext } from 'vitest';
import { computeProjectKey } from '../../../src/core/claude/keys';
import { createCliFixture } from '../../support/cli';
import { addFrontmatter, type FileContents } from '../../support/memory';
import { isWindows } from '../../support/scratch-host';

describe.skipIf(isWindows)('git evidence', () => {
  const CODE = Array.from({ length: 20 }, (_, index) => `const line${index} = ${index};\n`).join('');
  const formatDaysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const createTopic = (ageDays: number, body: string) =>
    addFrontmatter(`type: project\nmodified: ${formatDaysAgo(ageDays)}`, `${body}\n`);

  /** Reviews `notes` against a repository with three commits. `#` in a message is the last commit, 10 days old. */
  async function reviewWithGit(context: TestContext, notes: FileContents) {
    const scratch = createCliFixture(
      context,
      {},
      {
        files: {
          'p/src/old.ts': CODE,
          'p/src/dead.py': 'pass',
          'p/lib/a.ts': 'a',
          'p/api.ts':
            'export function fetchUser() {\nconst retryLimit = 1;\nfunction sendMail(to) {\n  useLayoutEffect();\n',
          'p/api.test.ts': 'class FakeMailer {}\n',
          'p/jobs.py': 'run',
          'p/package.json': '{\n  "next": "^14.2.0",\n  "react": "18.2.0"\n}\n',
          'p/limits.ts': 'export const MAX_PAGES = 8;\nexport const MAX_USERS = 5;\n',
        },
      },
    );
    const runGit = (ageDays: number, ...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.invalid', ...args], {
        cwd: scratch.start,
        env: { PATH: process.env.PATH, HOME: scratch.home, GIT_COMMITTER_DATE: formatDaysAgo(ageDays) },
        encoding: 'utf8',
      });
    runGit(0, 'init', '-q');
    runGit(0, 'add', '.');
    runGit(30, 'commit', '-m', 'First');
    scratch.writeFileTree({ 'p/package.json': '{\n  "next": "^15.0.0",\n  "react": "18.2.0"\n}\n' });
    runGit(15, 'commit', '-am', 'Between');
    runGit(0, 'mv', 'src/old.ts', 'src/new.ts');
    runGit(0, 'mv', 'lib', 'shared');
    rmSync(scratch.resolvePath('p/src/dead.py'));
    rmSync(scratch.resolvePath('p/jobs.py'));
    scratch.writeFileTree({
      'p/api.ts': 'export function loadUser() {\nfunction queuePage(to) {\n// retryLimit\n',
      'p/api.test.ts': '',
      'p/package.json': '{\n  "next": "^15.0.1",\n  "react": "18.3.1"\n}\n',
      'p/limits.ts': 'export const MAX_PAGES = 20;\nexport const MAX_USERS = 5;\n',
      'p/jobs/daily.py': 'daily',
    });
    runGit(0, 'add', '.');
    runGit(10, 'commit', '-m', 'Second (#12)');
    const directory = `home/.claude/projects/${computeProjectKey(scratch.start)}/memory`;
    scratch.writeFileTree(
      Object.fromEntries(Object.entries(notes).map(([path, text]) => [`${directory}/${path}`, text])),
    );
    const { stdout } = await scratch.runCliWithEnv({ PATH: process.env.PATH! }, 'review', '--format', 'json');
    const commit = `Commit ${runGit(0, 'log', '-1', '--format=%h').trim()} of ${formatDaysAgo(10).slice(0, 10)}`;
    return JSON.parse(stdout).suggestions.map(({ message }: { message: string }) => message.replaceAll(commit, '#'));
  }

  it('reports one suggestion per commit, with its date and the new names', async (context) => {
    const notes = {
      'a.md': createTopic(20, 'The parser is in `src/old.ts`, and helpers are in `lib/`.'),
      'b.md': createTopic(20, 'Call `fetchUser()`, and mind `retryLimit`. Jobs start in dead.py.'),
    };
    expect(await reviewWithGit(context, notes)).toEqual([
      '# renamed src/old.ts → src/new.ts, lib/ → shared/, fetchUser → loadUser. # removed retryLimit, dead.py.',
    ]);
  });

  it('ignores untracked names, examples, names described as removed, and lines newer than the commit', async (context) => {
    const notes = {
      'a.md': createTopic(
        20,
        'See `src/never.ts` and `neverThere`. Name files as in, e.g. `src/old.ts`. `src/dead.py` is obsolete.',
      ),
      'b.md': createTopic(5, 'The other service calls `fetchUser`.'),
    };
    expect(await reviewWithGit(context, notes)).toEqual([]);
  });

  it('ignores historical records, library and test identifiers, and a file that became a directory', async (context) => {
    const notes = {
      'a.md': createTopic(20, 'Prefer `useLayoutEffect`. Stub with `FakeMailer`. Jobs are in `jobs.py`.'),
      'review-history.md': createTopic(20, 'The parser is in `src/old.ts`.'),
      'c.md': createTopic(20, '## Checked on 2026-01-05\n\nHelpers are in `lib/`.'),
      'd.md': createTopic(20, 'Jobs start in `src/dead.py`.\n\nUpdate: `src/dead.py` has been removed.'),
    };
    expect(await reviewWithGit(context, notes)).toEqual([]);
  });

  it('ignores the modification time of a long topic, and a single bare name in it', async (context) => {
    const createLongTopic = (line: string) => createTopic(5, `${line}\n\n${'Other text of the topic. '.repeat(50)}`);
    expect(await reviewWithGit(context, { 'a.md': createLongTopic('Jobs start in `src/dead.py`.') })).toEqual([
      '# removed src/dead.py.',
    ]);
    expect(await reviewWithGit(context, { 'a.md': createLongTopic('Mind `retryLimit`.') })).toEqual([]);
  });

  it('does not infer a rename from equal parameters alone', async (context) => {
    expect(await reviewWithGit(context, { 'a.md': createTopic(20, 'メールは sendMail で送る。') })).toEqual([
      '# removed sendMail.',
    ]);
  });

  it.for([
    ['We use Next.js 14 and React 18.2.', ['# set the current value: Next.js 14 → 15.0.1.']],
    ['`MAX_PAGES = 8` and `MAX_USERS = 5`.', ['# set the current value: MAX_PAGES = 8 → 20.']],
    ['We need Next.js 14+, and `MAX_PAGES = 20`.', []],
    ['We moved from Next.js 14.', []],
    ['`MAX_PAGES = 8` at first, and 20 from May.', []],
  ] as const)('for the value in %j, reports %j', async ([body, expected], context) => {
    expect(await reviewWithGit(context, { 'a.md': createTopic(20, body) })).toEqual(expected);
  });

  it.for([
    ['The export is in PR #12, awaiting review.', ['# merged #12.']],
    ['エクスポートは PR #12 でマージ待ち。', ['# merged #12.']],
    ['The export is in PR #13, awaiting review.', []],
    ['PR #12 is open.\n\nLater: PR #12 merged.', []],
    ['PR #12 changed the export.', []],
  ] as const)('for the pull request in %j, reports %j', async ([body, expected], context) => {
    expect(await reviewWithGit(context, { 'a.md': createTopic(20, body) })).toEqual(expected);
  });
});
