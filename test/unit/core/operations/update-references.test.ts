import { expect, it } from 'vitest';
import { proposeOperations } from '../../../../src/core/operations';
import type { GitEvidence } from '../../../../src/core/review/model';
import { listSuggestions, runReview } from '../../../support/review';

/** An empty string means that the name was removed. */
const RENAMES: Record<string, string> = {
  'lib/': 'shared/',
  'lib/a.ts': 'shared/b.ts',
  readUser: 'getUser',
  sendMail: '',
  'src/a.ts': '',
};
const git: GitEvidence = {
  findRemoval: ({ name }) =>
    name in RENAMES
      ? { hash: name === 'src/a.ts' ? 'b2' : 'a1', time: 0, renamedTo: RENAMES[name] || undefined }
      : undefined,
  findMerge: () => ({ hash: 'c3', time: 0 }),
  findValueChange: ({ key }) => (key === 'vite' ? { hash: 'd4', time: 0, changedTo: '7.1' } : undefined),
};

it.each([
  [
    'Use `lib/`, `lib/a.ts`, `mylib/` and `readUser`, `readUserName`.\n\n`readUser` was renamed.',
    'Use `shared/`, `shared/b.ts`, `mylib/` and `getUser`, `readUserName`.\n\n`readUser` was renamed.',
  ],
  [
    'Call `sendMail()` in src/a.ts:12.',
    'Call `sendMail()` (since removed in a1) in src/a.ts:12 (since removed in b2).',
  ],
  ['Call `await sendMail(to)`.', 'Call `await sendMail(to)` (sendMail since removed in a1).'],
  [
    'See [the sendMail job](https://example.com/a).',
    'See [the sendMail job](https://example.com/a) (sendMail since removed in a1).',
  ],
  ['メールは必ず `sendMail` で送ること。', 'メールは必ず `sendMail`（a1 で削除済み） で送ること。'],
  [
    'It is a long statement that goes on, as people wrap them, over\nmore lines, to `sendMail`.',
    'It is a long statement that goes on, as people wrap them, over\nmore lines, to `sendMail` (since removed in a1).',
  ],
  [
    '## Using sendMail\n\nKeep a List<sendMail>.',
    '## Using sendMail\n\nKeep a List<sendMail> (sendMail since removed in a1).',
  ],
  ['We build with Vite ^5.2.', 'We build with Vite ^5.2 (since changed to 7.1 in d4).'],
  ['ビルドには Vite 5 を使う。', 'ビルドには Vite 5（d4 で 7.1 に変更済み） を使う。'],
  ['The export is in PR #12, awaiting review.', 'The export is in PR #12 (since merged in c3), awaiting review.'],
  [
    '---\ndescription: "Mail: use sendMail"\n---\nText',
    '---\ndescription: "Mail: use sendMail (since removed in a1)"\n---\nText',
  ],
])('rewrites %j to %j, which resolves its single suggestion', (before, after) => {
  const { input, suggestions } = runReview({ 'a.md': before }, { git });
  expect(suggestions).toHaveLength(1);
  const { change } = proposeOperations(input.memory, [
    { op: 'update-references', references: suggestions[0].outdatedReferences! },
  ]);
  expect(change.steps).toMatchObject([{ after }]);
  expect(listSuggestions({ 'a.md': after }, { git })).toEqual([]);
});

it('omits a skipped step', () => {
  const { input, suggestions } = runReview({ 'a.md': 'Use `lib/` and `readUser`.' }, { git });
  const operations = [{ op: 'update-references' as const, references: suggestions[0].outdatedReferences! }];
  const [firstStep] = proposeOperations(input.memory, operations).steps!;
  const { change } = proposeOperations(input.memory, operations, { skippedStepIds: new Set([firstStep.id]) });
  expect(change.steps).toMatchObject([{ after: 'Use `lib/` and `getUser`.' }]);
});

it('is not suggested for a sentence that has both the old and the new name', () => {
  expect(listSuggestions({ 'a.md': 'Done: `lib/a.ts` => `shared/b.ts`.' }, { git })).toEqual([]);
});
