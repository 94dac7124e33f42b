import { expect, test } from 'vitest';
import { describeRequests, buildRequests } from '../../../../src/core/planners/tidy/requests';
import { requestPlan } from '../../../../src/core/planners/tidy/tidy';
import { Note } from '../../../../src/core/model/note';
import { createIndexedTopics, createMemory, createTopicSource, type FileContents } from '../../../support/memory';
import { createFakeSecret } from '../../../support/review';

const INDEX = 'MEMORY.md';
const TOKEN = createFakeSecret('ghp_', 36);
const FILES: FileContents = {
  ...createIndexedTopics(2),
  't1.md': createTopicSource('t1', 'feedback', 'Indent with tabs.'),
  't2.md': createTopicSource('t2', 'feedback', `Use two spaces. ${TOKEN}`),
};
const createContradiction = (text: string, file = 't2.md') => ({
  kind: 'contradiction',
  message: 'They differ.',
  quotes: [
    { file: 't1.md', text: 'Indent with tabs.' },
    { file, text },
  ],
});
const createGroupStep = (blocks: string) => ({
  op: 'group',
  blocks,
  title: `Group ${blocks}`,
  hook: 'h',
  reason: 'old',
});

/** Runs `requestPlan` with a client that returns `responses` in order. */
async function runTidy(files: FileContents, ...responses: unknown[]) {
  const requests: string[] = [];
  const input = {
    memory: createMemory(files),
    instructions: [{ file: '/p/CLAUDE.md', note: Note.fromSource('CLAUDE.md', 'No tabs here.') }],
    conversations: new Map(),
  };
  const result = await requestPlan(input, async ({ text }) => responses[requests.push(text) - 1] ?? { steps: [] });
  return { ...result, requests };
}

test('the request contains the topics and instruction files, with secrets masked', async () => {
  const [text] = (await runTidy(FILES)).requests;
  expect(text).toMatch(/\[1\] - \[Topic 1\][^]*Use two spaces\. ghp_•+[^]*INSTRUCTION FILE CLAUDE.md\nNo tabs here/);
});

test('rejects a finding without verbatim quotes, and one about a conversation that was not sent', async () => {
  const unsupported = { kind: 'unsupported', message: 'x', quotes: [{ file: 't1.md', text: 'Indent with tabs.' }] };
  const rawFindings = [
    createContradiction('Use two spaces.'),
    createContradiction('No tabs here.', 'CLAUDE.md'),
    createContradiction('Use 2 spaces.'),
    createContradiction('root:x', '/etc/passwd'),
    unsupported,
  ];
  const { findings, messages } = await runTidy(FILES, { steps: [], findings: rawFindings });
  expect(findings.map(({ quotes }) => quotes[1].file)).toEqual(['t2.md', '/p/CLAUDE.md']);
  expect(messages).toEqual([expect.stringContaining('verbatim quote: 3')]);
});

test('omits and reports steps that are invalid or cannot be executed', async () => {
  const { plan, messages } = await runTidy(FILES, {
    steps: [{ op: 'shell', command: 'x' }, createGroupStep('9'), createGroupStep('1-2')],
  });
  expect(plan.steps).toEqual([createGroupStep('1-2')]);
  expect(messages).toEqual([
    expect.stringMatching(/Step 1 \(group\).*block/i),
    expect.stringContaining('not being valid: 1'),
  ]);
});

test('sends a follow-up request with the remaining blocks while the index is truncated', async () => {
  const { requests, plan } = await runTidy(
    createIndexedTopics(260),
    { steps: [createGroupStep('1-30')] },
    { steps: [createGroupStep('31-130')] },
  );
  expect(requests).toHaveLength(2);
  expect(plan.steps).toHaveLength(2);
  expect(requests[1]).not.toContain('[30]');
  expect(requests[1]).toContain('[31]');
});

test('splits a large directory into requests, and reports how many topics they include', () => {
  const files = Object.fromEntries(
    Object.entries(createIndexedTopics(300)).map(([path, text]) => [
      path,
      path === INDEX ? text : text + 'あ'.repeat(3000),
    ]),
  );
  const input = { memory: createMemory(files), instructions: [], conversations: new Map() };
  const requests = buildRequests(input);
  expect(Math.max(...requests.texts.map((text) => Buffer.byteLength(text)))).toBeLessThan(241_000);
  expect(requests.texts.join().match(/^TOPIC /gm)).toHaveLength(requests.topicCount);
  expect(describeRequests(input).join()).toMatch(new RegExp(`${requests.topicCount} of 300 topics.*Requests: 6`));
});
