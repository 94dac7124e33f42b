import { expect, it } from 'vitest';
import { createAgedTopic, listSuggestions } from '../../../../support/review';

const RULE = 'Team rule: every pull request needs two approvals.';
const FILES = { 'a.md': createAgedTopic('project', RULE), 'b.md': createAgedTopic('feedback', 'Be careful.') };
const MISPLACED = { kind: 'misplaced' as const, message: 'Share it.', quotes: [{ file: 'a.md', text: RULE }] };
const VAGUE = { kind: 'vague' as const, message: 'Be specific.', quotes: [{ file: 'b.md', text: 'Be careful.' }] };

it('reports `misplaced` and `vague` only from Claude’s findings', () => {
  expect(listSuggestions(FILES)).toEqual([]);
  expect(listSuggestions(FILES, { claudeFindings: [VAGUE, MISPLACED] })).toEqual(['misplaced a.md:6', 'vague b.md:6']);
});

it('omits a finding whose quote no longer occurs', () => {
  expect(listSuggestions({ 'b.md': 'Run the tests first.' }, { claudeFindings: [VAGUE] })).toEqual([]);
});

it('reports a rule that an instruction file already states as a duplicate, not as misplaced', () => {
  const options = { claudeFindings: [MISPLACED], project: { 'AGENTS.md': RULE } };
  expect(listSuggestions(FILES, options)).toEqual(['duplicate a.md:6']);
});
