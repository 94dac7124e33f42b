import { expect, it } from 'vitest';
import { createAgedTopic, listSuggestions } from '../../../../support/review';

const FREEZE = 'Merge freeze until 2026-03-31.';

it('reports the line of the evidence, with either line ending and a BOM', () => {
  const text = createAgedTopic(
    'project',
    `# Release\n\nThe mobile team cuts its release branch from main, and asked for quiet\nin the meantime. ${FREEZE}`,
  );
  for (const source of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`])
    expect(listSuggestions({ 'a.md': source })).toEqual(['expired a.md:9']);
});

it('reports a deadline that occurs only in a hook', () => {
  const files = {
    'MEMORY.md': `# Memory\n- [Quiet](a.md) — ${FREEZE}`,
    'a.md': createAgedTopic('project', 'Only fixes go in.'),
  };
  expect(listSuggestions(files)).toEqual(['expired MEMORY.md:2']);
});

it('reports a next step after 60 days, by `modified` or else by mtime', () => {
  const body = 'Next: add the export.';
  expect(listSuggestions({ 'a.md': createAgedTopic('project', body, 59) }, { ageDays: 400 })).toEqual([]);
  expect(listSuggestions({ 'a.md': createAgedTopic('project', body, 60) })).toHaveLength(1);
  expect(listSuggestions({ 'a.md': `---\ntype: project\n---\n${body}` }, { ageDays: 60 })).toHaveLength(1);
});

it.each([
  ['2026-10-13', 1],
  ['2026-10-15', 0],
  ['10/11/2026', 0],
  ['13/09/2026', 1],
])('reports the deadline %s only if it has passed in every time zone and date order', (date, expectedCount) => {
  expect(listSuggestions({ 'a.md': createAgedTopic('project', `The report is due ${date}.`) })).toHaveLength(
    expectedCount,
  );
});

it('ignores archived topics and code blocks', () => {
  expect(listSuggestions({ '.archive/a.md': FREEZE, 'b.md': `\`\`\`\n${FREEZE}\n\`\`\`` })).toEqual([]);
});
