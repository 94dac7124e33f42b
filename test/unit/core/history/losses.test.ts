import { describe, expect, test } from 'vitest';
import { diffSnapshots } from '../../../../src/core/change/edit-result';
import { findLostText, findOpenLosses, formatLossTitle } from '../../../../src/core/history/losses';
import { executeRestoreLost } from '../../../../src/core/operations/restore-lost';
import { applyEdit, createMemory, createTopicSource, type FileContents } from '../../../support/memory';

const INDEX = 'MEMORY.md';
const RULE = 'Never run the migration against the shared staging database.';
const OTHER_RULE = 'Invoices are numbered without gaps, per company.';
const ENTRY = '- [Deploy](deploy.md) — how releases go out\n';
const BASE: FileContents = {
  [INDEX]: `# Memory\n\n${ENTRY}`,
  'deploy.md': createTopicSource('deploy', 'project', `Tag the commit first.\n\n## Care\n- ${RULE}`),
};

/** Returns the losses of the change from `before` to `after` that are open in `current`. */
function findLosses(before: FileContents, after: FileContents, current = after) {
  const recorded = findLostText(diffSnapshots(createMemory(before), createMemory(after)), createMemory(after));
  return findOpenLosses(
    createMemory(current),
    recorded.map((lost) => ({ ...lost, time: '2027-01-04' })),
  );
}
const getLossTitles = (before: FileContents, after: FileContents) =>
  findLosses(before, after).map((loss) => formatLossTitle(createMemory(after), loss));
const restoreLosses = (before: FileContents, after: FileContents, current = after) =>
  applyEdit(current, (memory) =>
    executeRestoreLost(memory, { op: 'restore-lost', losses: findLosses(before, after, current) }),
  );
const replaceRule = (text: string) => ({ ...BASE, 'deploy.md': BASE['deploy.md'].replace(RULE, text) });

test.each<[string, FileContents]>([
  ['moved', { ...replaceRule(''), [INDEX]: `${BASE[INDEX]}\n1. **${RULE}**\n` }],
  ['rewrapped', replaceRule(RULE.replace('against ', 'against\n  '))],
  ['updated', replaceRule('Only run the migration on a local copy.')],
  [
    'saved with CRLF and a BOM',
    Object.fromEntries(Object.entries(BASE).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`])),
  ],
  ['renamed', { [INDEX]: BASE[INDEX].replace('deploy.md', 'ship.md'), 'ship.md': BASE['deploy.md'] }],
  [
    'merged into another topic',
    { [INDEX]: '- [All](all.md)\n', 'all.md': `${OTHER_RULE}\nTag the commit first. ${RULE}\n` },
  ],
  [
    'given another hook',
    { ...BASE, [INDEX]: '# Memory\n\n- [Shipping](deploy.md) — staging comes before production\n' },
  ],
  ['given other frontmatter', { ...BASE, 'deploy.md': BASE['deploy.md'].replace('what deploy is about', 'x') }],
])('reports no loss for text that was %s', (_, after) => {
  expect(getLossTitles(BASE, after)).toEqual([]);
});

test('reports a removed Japanese sentence, but not a rewrapped one', () => {
  const before = { 'a.md': '本番のデータベースは直接更新してはいけない。\n\n請求書の番号は会社ごとに連番にする。\n' };
  expect(getLossTitles(before, { 'a.md': before['a.md'].replace('直接', '直接\n') })).toEqual([]);
  expect(getLossTitles(before, { 'a.md': before['a.md'].split('\n')[0] })).toEqual(['1 line of a.md']);
});

describe('reports the loss, and restores the exact bytes, of', () => {
  const code = { 'a.md': `${OTHER_RULE}\n\n\`\`\`sh\nmake clean build\nls\n\`\`\`\n` };
  const table = { 'a.md': `${OTHER_RULE}\n\n| Host | Role |\n|---|---|\n| alpha | primary database |\n` };
  test.each<[string, FileContents, FileContents]>([
    ['deploy.md', BASE, { [INDEX]: '# Memory\n\n' }],
    [
      '1 line of deploy.md',
      BASE,
      { ...BASE, 'deploy.md': createTopicSource('deploy', 'project', 'Tag the commit first.') },
    ],
    ['1 line of MEMORY.md', BASE, { ...BASE, [INDEX]: '# Memory\n\n' }],
    ['1 line of a.md', code, { 'a.md': `${OTHER_RULE}\n` }],
    ['2 lines of a.md', table, { 'a.md': `${OTHER_RULE}\n` }],
    ['deploy.md', BASE, {}],
  ])('%s (%#)', (title, before, after) => {
    expect(getLossTitles(before, after)).toEqual([title]);
    expect(restoreLosses(before, after)).toEqual(before);
  });
});

test('restores an overwritten line and keeps the line that replaced it', () => {
  const [first, second] = [RULE, OTHER_RULE].map((line) => ({ [INDEX]: `# Memory\n\n- ${line}\n` }));
  expect(restoreLosses(first, second)[INDEX]).toBe(`# Memory\n\n- ${RULE}\n- ${OTHER_RULE}\n`);
});

test('keeps text that was written after the loss', () => {
  const laterFiles = { [INDEX]: '# Memory\n\n- [New](new.md) — x\n', 'new.md': createTopicSource('new') };
  expect(restoreLosses(BASE, { [INDEX]: '# Memory\n\n' }, laterFiles)).toEqual({
    ...BASE,
    ...laterFiles,
    [INDEX]: `# Memory\n\n${ENTRY}- [New](new.md) — x\n`,
  });
});

test('closes a loss when its text reappears in another file', () => {
  expect(findLosses(BASE, replaceRule(''), { ...replaceRule(''), 'other.md': RULE })).toEqual([]);
});
