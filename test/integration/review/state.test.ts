import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, type TestContext } from 'vitest';
import { reviewDirectory } from '../../../src/app/review';
import { resolveNamedTarget } from '../../../src/app/target';
import { readReviewState, updateReviewState } from '../../../src/storage/review/state';
import { getStateDirectory } from '../../../src/storage/state-directory';
import { createScratchHost, isWindows } from '../../support/scratch-host';

const FILES = { 'm/a.md': 'Be careful.\n', 'm/b.md': 'Frozen until 2020-01-01.\n' };

function createStateFile(context: TestContext, text: string) {
  const { host, start, resolvePath } = createScratchHost(context, { files: FILES });
  const directory = resolvePath('m');
  const file = join(getStateDirectory(host, directory), 'review.json');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return {
    file,
    target: resolveNamedTarget(host, start, directory),
    addKey: (key: string) => updateReviewState(host, directory, (state) => ({ ...state, kept: [...state.kept, key] })),
    readState: () => readReviewState(host, directory),
  };
}

it('replaces a corrupt file with mode 0600, and loses no concurrent update', async (context) => {
  const { file, addKey, readState } = createStateFile(context, '{"version":1,"last":{"time":7},"kept":"x"}');
  await Promise.all(['a', 'b', 'c'].map(addKey));
  expect(readState().kept.sort()).toEqual(['a', 'b', 'c']);
  expect(readState().last).toBeUndefined();
  if (!isWindows) expect(statSync(file).mode & 0o777).toBe(0o600);
});

it('does not overwrite a file of a later version', async (context) => {
  const { file, addKey } = createStateFile(context, '{"version":2}');
  await expect(addKey('a')).rejects.toThrow('newer Memory Explorer');
  expect(readFileSync(file, 'utf8')).toBe('{"version":2}');
});

it('reads the keys that 0.2.0 stored, including one of a removed rule', async (context) => {
  // Written by `keep a.md` (vague) and `keep b.md` (expired).
  const { target } = createStateFile(context, '{"version":1,"kept":["3d6c939babc35da0","49de72bf0218043a"]}');
  const { open, kept } = await reviewDirectory(target);
  expect(open).toEqual([]);
  expect(kept).toMatchObject([{ kind: 'expired' }]);
});
