import { expect, it } from 'vitest';
import { createAgedTopic, getTimeDaysAgo, listMessages } from '../../../../support/review';

const BODY = 'The broker keeps messages for a week, and consumers commit offsets after each batch.';

function reviewWithUsage({
  type = 'reference',
  ageDays = 90,
  sessionCount = 20,
  intervalDays = 1,
  openedPath = 'b.md',
  hook = 'how it works',
}) {
  const files = { 'MEMORY.md': `- [Queue](a.md) — ${hook}`, 'a.md': createAgedTopic(type, BODY, ageDays) };
  const reads = new Map([[openedPath, { count: 1, lastTime: getTimeDaysAgo(1) }]]);
  const sessions = Array.from({ length: sessionCount }, (_, index) =>
    getTimeDaysAgo((sessionCount - index) * intervalDays),
  );
  return listMessages(files, { usage: { reads, sessions } });
}

it('reports the session count and the date range', () => {
  expect(reviewWithUsage({}).join()).toContain('20 sessions from 2026-09-25 to 2026-10-14');
});

it.each([
  { openedPath: 'a.md' },
  { openedPath: 'MEMORY.md' },
  { type: 'feedback' },
  { ageDays: 5 },
  { sessionCount: 9, intervalDays: 3 },
  { intervalDays: 0.1 },
  { hook: BODY },
])('reports nothing with %o', (options) => expect(reviewWithUsage(options)).toEqual([]));
