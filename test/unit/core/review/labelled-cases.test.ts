// The format of labelled-cases.txt:
//
//   === expired                  the expected kinds, or `sound`; `(missed)` marks a known false negative
//   --- project_freeze.md 90     a memory file, whose prefix is its type, and its age in days
//   --- @docs/setup.md           a project file
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createAgedTopic, createFakeSecret, runReview } from '../../../support/review';

const PROJECT_SOURCES = ['src/index.ts', 'src/api/users.ts', 'scripts/build.sh', 'packages/web/src/pages/home.tsx'];
const CASES = readFileSync(join(__dirname, 'labelled-cases.txt'), 'utf8').split(/^=== /m).slice(1);

function parseCase(source: string) {
  const [label, ...fileSources] = source
    .replace(/«(.*?)(\d+)»/g, (_, prefix, length) => createFakeSecret(prefix, Number(length)))
    .split(/^--- /m);
  const files: Record<string, string> = {};
  const project = Object.fromEntries(PROJECT_SOURCES.map((path) => [path, '']));
  for (const fileSource of fileSources) {
    const [, path, ageDays = '5', body] = /^(\S+)(?: (\d+))?\n([^]*)/.exec(fileSource)!;
    if (path.startsWith('@')) project[path.slice(1)] = body;
    else files[path] = path === 'MEMORY.md' ? body : createAgedTopic(path.split('_')[0], body.trim(), Number(ageDays));
  }
  const expectedKinds = /^sound|\(missed\)/.test(label) ? [] : label.trim().split(' ');
  return { files, project, expectedKinds };
}

it.each(CASES)('reports the labelled kinds: %s', (source) => {
  const { files, project, expectedKinds } = parseCase(source);
  const kinds = runReview(files, { project }).suggestions.map(({ kind }) => kind);
  expect(new Set(kinds)).toEqual(new Set(expectedKinds));
});
