import { join } from 'node:path';
import { expect, it, type TestContext } from 'vitest';
import { reviewDirectory, ReviewSession } from '../../../src/app/review';
import { resolveProjectTarget } from '../../../src/app/target';
import { computeProjectKey } from '../../../src/core/claude/keys';
import { readMemory } from '../../../src/storage/read-memory';
import { createAgedTopic, createFakeSecret } from '../../support/review';
import {
  createScratchHost,
  createSymlinkSpec,
  buildGitInitCommands,
  type Files,
  type Layout,
} from '../../support/scratch-host';
import { getTranscriptPath, createPromptLine, createReadLine } from '../../support/transcript';

const RULE = 'Run the linter and the unit tests before each commit.';

function createProject(context: TestContext, notes: Files, layout: Layout = {}) {
  const scratch = createScratchHost(context, layout);
  const directory = `home/.claude/projects/${computeProjectKey(scratch.start)}/memory`;
  scratch.writeFileTree(
    Object.fromEntries(Object.entries(notes).map(([path, text]) => [`${directory}/${path}`, text])),
  );
  const target = resolveProjectTarget(scratch.host, scratch.start);
  const readMessages = async () => (await reviewDirectory(target)).open.map(({ message }) => message);
  return { ...scratch, directory: scratch.resolvePath(directory), target, readMessages };
}

it('does not read an instruction file through a symbolic link out of the project', async (context) => {
  const files = { 'private.md': RULE, 'p/.claude/rules/a.md': createSymlinkSpec('$ROOT/private.md') };
  expect(await createProject(context, { 'a.md': RULE }, { files }).readMessages()).toEqual([]);
});

it.for(['p/CLAUDE.md', 'p/AGENTS.md', 'p/.claude/rules/a.md', 'home/.claude/CLAUDE.md'])(
  'reports a duplicate of %s, with or without git',
  async (path, context) => {
    for (const git of [[], buildGitInitCommands('p')]) {
      const { readMessages } = createProject(context, { 'a.md': RULE }, { git, files: { [path]: RULE } });
      expect((await readMessages()).join()).toContain(`repeats ${path.replace('p/', '').replace('home', '~')}:1`);
    }
  },
);

it('reports a missing path, but not an ignored one', async (context) => {
  const notes = { 'a.md': 'See `src/gone.ts`.', 'b.md': 'See `src/gen/api.ts` and `src/here.ts`.' };
  const { readMessages } = createProject(context, notes, { files: { 'p/src/here.ts': '', 'p/.gitignore': 'gen/' } });
  expect(await readMessages()).toEqual(['It names src/gone.ts, which is not in the project.']);
});

it('names the git work tree that contains a secret', async (context) => {
  const { readMessages, home } = createProject(
    context,
    { 'a.md': createFakeSecret('ghp_', 36) },
    { git: buildGitInitCommands('home') },
  );
  expect((await readMessages()).join()).toContain(`git work tree ${home}`);
});

it('reports an unused topic from the transcripts', async (context) => {
  const { readMessages, writeFileTree, start, directory } = createProject(context, {
    'MEMORY.md': '- [A](a.md) — one\n- [B](b.md) — two',
    'a.md': createAgedTopic('reference', 'The broker keeps messages for a week.'),
    'b.md': createAgedTopic('reference', 'Invoices are numbered without gaps.'),
  });
  for (let day = 1; day <= 20; day++)
    writeFileTree({
      [getTranscriptPath(start, `s${day}`)]:
        createPromptLine('Hello', start, day) + createReadLine(join(directory, 'b.md'), day),
    });
  expect(await readMessages()).toEqual([expect.stringContaining('20 sessions from 2026-11-01 to 2026-11-20')]);
});

it('reports a missing path only after reading the evidence, and parses a snapshot once', async (context) => {
  const { target } = createProject(context, { 'a.md': 'See `src/gone.ts`.' }, { files: { 'p/src/here.ts': '' } });
  const memory = readMemory(target.host, target.location);
  const session = new ReviewSession();
  const firstReview = await session.review(target, memory);
  expect(firstReview.open).toEqual([]);
  await session.readEvidence(target, memory);
  const secondReview = await session.review(target, memory);
  expect(secondReview.open).toMatchObject([{ kind: 'expired' }]);
  expect(secondReview.input.memories).toBe(firstReview.input.memories);
});
