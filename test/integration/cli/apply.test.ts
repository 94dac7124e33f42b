import { expect, test } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { LOCAL_SETTINGS } from './settings-fixture';

const FILES = { 'MEMORY.md': '# Memory\n\n- Never deploy on Friday.\n' };

async function createPlanFixture(context) {
  const fixture = createCliFixture(context, FILES, LOCAL_SETTINGS);
  const [, state] = /^state: (.*)/.exec((await fixture.runCliJson('blocks')).folders[0].listing)!;
  const steps = [{ op: 'move', blocks: '3', title: 'Résumé', hook: 'café rules' }];
  return { ...fixture, planText: JSON.stringify({ version: 1, state, steps }) };
}

test.for([
  ['UTF-8', ''],
  ['UTF-8 with a BOM', '\uFEFF'],
])('applies a plan in %s', async ([, prefix], context) => {
  const { runCli, writeFileTree, readMemoryFiles, planText } = await createPlanFixture(context);
  writeFileTree({ 'p/plan.json': prefix + planText });
  expect((await runCli('apply', 'plan.json')).status).toBe(0);
  expect(readMemoryFiles()['MEMORY.md']).toMatch(/\[Résumé\].* café rules/);
});

test.for([
  ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16 with a BOM', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['ASCII-only UTF-16', (text) => Buffer.from(text.replaceAll('é', 'e'), 'utf16le')],
] as const)('rejects a plan in %s, naming the encoding as the cause', async ([, encode], context) => {
  const { runCli, writeFileTree, readMemoryFiles, planText } = await createPlanFixture(context);
  writeFileTree({ 'p/plan.json': encode(planText) });
  expect(await runCli('apply', 'plan.json')).toMatchObject({ status: 2, stderr: expect.stringContaining('not UTF-8') });
  expect(readMemoryFiles()).toEqual(FILES);
});

test('names a plan file that does not exist', async (context) => {
  const { runCli } = createCliFixture(context, FILES, LOCAL_SETTINGS);
  expect(await runCli('apply', 'missing.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('missing.json'),
  });
});

test('writes nothing if one step fails', async (context) => {
  const { runCli, writeFileTree, readMemoryFiles, planText } = await createPlanFixture(context);
  const plan = JSON.parse(planText);
  plan.steps.push({ op: 'group', blocks: '7', title: 'Group', hook: 'h' });
  writeFileTree({ 'p/plan.json': plan });
  expect(await runCli('apply', 'plan.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Step 2 (group)'),
  });
  expect(readMemoryFiles()).toEqual(FILES);
});
