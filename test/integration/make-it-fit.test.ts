import { expect, test } from 'vitest';
import {
  applyEdit,
  listFindings,
  runMakeItFit,
  createIndexedTopics,
  createMemory,
  createTopicSource,
  type FileContents,
} from '../support/memory';

const listStepKinds = (files: FileContents) =>
  runMakeItFit(createMemory(files)).steps!.map(({ id }) => id.split(':')[0]);
const createSection = (title: string, lines: number, text = 'fact') =>
  `\n## ${title}\n${Array.from({ length: lines }, (_, n) => `- ${text} ${title} ${n}\n`).join('')}`;
const appendToIndex = (files: FileContents, extra: string) => ({ ...files, 'MEMORY.md': files['MEMORY.md'] + extra });

test('under 80% of the limit, repairs but moves nothing', () => {
  const files = {
    'MEMORY.md': `- [A](Auth-Session.md) — x\n- [Gone](gone.md) — the only trace\n${createSection('Notes', 140)}`,
    'auth_session.md': '---\ndescription: a: b\ntype: user\n---\n',
    'orphan.md': createTopicSource('orphan'),
  };
  expect(listStepKinds(files)).toEqual(['quote', 'retarget']);
  expect(runMakeItFit(createMemory(files)).messages).toEqual([expect.stringContaining('left alone: 1')]);
  expect(applyEdit(files, runMakeItFit)['MEMORY.md']).toContain('the only trace');
});

test.each([
  ['two candidates', 'notes.md', ['a/notes.md', 'b/notes.md']],
  ['another number', 'release-step-1.md', ['release-step-2.md']],
  ['a plural', 'auth_session.md', ['auth_sessions.md']],
  ['a negation', 'use-mocks.md', ['no-use-mocks.md']],
  ['another type', 'feedback_deploy.md', ['project_deploy.md']],
  ['another word', 'payment-api-notes.md', ['shipment-api-notes.md']],
])('does not retarget a dead link with %s', (_, target, paths) => {
  expect(
    listStepKinds({ 'MEMORY.md': `- [X](${target})`, ...Object.fromEntries(paths.map((path) => [path, 'x'])) }),
  ).not.toContain('retarget');
});

test('removes duplicates and blank lines before moving text', () => {
  const files = createIndexedTopics(100);
  expect(
    listStepKinds({
      ...files,
      'MEMORY.md': `${files['MEMORY.md'].replaceAll('\n', '\n\n')}- [Topic 1](t1.md) — hook 1`,
    }),
  ).toEqual(['repeats', 'blank-lines']);
});

test('moves large reference sections before rules, and no more than needed', () => {
  const files = appendToIndex(
    createIndexedTopics(100),
    createSection('Rules', 10, 'Never') + createSection('Endpoints', 40) + createSection('Hosts', 12),
  );
  const index = applyEdit(files, runMakeItFit)['MEMORY.md'];
  expect(index).toContain('Never Rules 9');
  expect(index).toContain('fact Hosts 11');
  expect(index).not.toContain('## Endpoints');
});

test('moves the start of a long list to one topic and keeps the end', () => {
  const { 'MEMORY.md': index, ...topics } = applyEdit({ 'MEMORY.md': createSection('Facts', 1000) }, runMakeItFit);
  expect(index.split('\n').length).toBeGreaterThan(70);
  expect(index).toContain('fact Facts 999');
  expect(Object.keys(topics)).toEqual(['project_facts.md']);
});

test.each([600, 20_000])('fits %i topics, and folds user and feedback entries last', (count) => {
  const after = applyEdit(
    createIndexedTopics(count, (n) => (n <= 10 ? 'user' : n <= 40 ? 'feedback' : 'project')),
    runMakeItFit,
  );
  const { lines, loadedText } = createMemory(after).budget;
  expect(lines).toSatisfy((n: number) => n > 130 && n < 140);
  for (const n of [1, 40, count]) expect(loadedText).toContain(`(t${n}.md)`);
  expect(loadedText.endsWith(`hook ${count}`)).toBe(true);
  expect(listFindings(after)).toEqual([]);
});

test('the next run reuses its sub-indexes', () => {
  const first = applyEdit(createIndexedTopics(170), runMakeItFit);
  const extra = createIndexedTopics(195);
  const added = extra['MEMORY.md'].split('\n').slice(170).join('\n');
  const second = applyEdit({ ...extra, ...appendToIndex(first, added) }, runMakeItFit);
  expect(Object.keys(second).filter((path) => path.startsWith('index'))).toEqual([
    'index-project.md',
    'index-project-2.md',
  ]);
  expect(second['index-project-2.md'].length).toBeGreaterThan(first['index-project-2.md'].length);
  expect(listFindings(second)).toEqual([]);
});

test('keeps an entry that is in keptPaths, was recently modified or was recently read', () => {
  const files = {
    ...createIndexedTopics(170),
    't2.md': createTopicSource('t2', 'project', 'x', '  modified: 2027-03-01\n'),
  };
  const options = {
    keptPaths: new Set(['t1.md']),
    lastRead: (path: string) => (path === 't3.md' ? Date.UTC(2027, 3) : undefined),
  };
  const index = applyEdit(files, (memory) => runMakeItFit(memory, options))['MEMORY.md'];
  expect([1, 2, 3, 4].map((n) => index.includes(`(t${n}.md)`))).toEqual([true, true, true, false]);
});

test('omits a skipped step, and reports that the index is still cut off', () => {
  const proposal = runMakeItFit(createMemory(createIndexedTopics(210)), { skippedStepIds: new Set(['fold']) });
  expect(proposal.steps).toEqual([]);
  expect(proposal.messages.join()).toContain('Unseen by Claude: 10');
});

test.each([
  [
    'a table of entries',
    (lines: string) => `| Topic | Hook |\n|---|---|\n${lines.replace(/^- (.*) — (.*)/gm, '| $1 | $2 |')}`,
  ],
  ['a heading for each entry', (lines: string) => lines.replace(/^- \[(.*)\]/gm, '\n## $1\n$&')],
  ['one group', (lines: string) => `- All\n${lines.replace(/^-/gm, '  -')}`],
  [
    'links by definition',
    (lines: string) =>
      `${lines.replace(/\((t\d+)\.md\)/g, '[$1]')}\n${lines.replace(/.*\((t\d+)\.md.*/g, '[$1]: $1.md')}`,
  ],
  ['headings as entries', (lines: string) => lines.replace(/^-/gm, '##')],
  ['an unclosed code block', (lines: string) => `\`\`\`\n${lines}`],
  ['one huge line', (lines: string) => lines.replaceAll('\n', ' '.repeat(99))],
])('%s fits too', (_, reshape) => {
  const files = createIndexedTopics(300);
  const after = applyEdit({ ...files, 'MEMORY.md': reshape(files['MEMORY.md']) }, runMakeItFit);
  expect(createMemory(after).budget.usage).toBeLessThan(0.7);
  expect(listFindings(after).filter((finding) => !/hint|unclosed-fence/.test(finding))).toEqual([]);
});

test('an index with a conflict is refused', () => {
  expect(() => listStepKinds({ 'MEMORY.md': '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n' })).toThrow(/conflict/);
});
