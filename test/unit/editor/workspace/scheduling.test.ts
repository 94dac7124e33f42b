import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { serializeCalls } from '../../../../src/editor/workspace/scheduling';

test('serializeCalls runs again after a run rejects', async () => {
  let runCount = 0;
  const reload = serializeCalls(async () => {
    if (++runCount === 1) throw new Error('unreadable');
  });
  await expect(reload()).rejects.toThrow('unreadable');
  await reload();
  expect(runCount).toBe(2);
});

test('serializeCalls coalesces the calls made during a run into one later run', async () => {
  const events: string[] = [];
  const firstRunGate = Promise.withResolvers<void>();
  const reload = serializeCalls(async () => {
    if (events.push('start') === 1) await firstRunGate.promise;
    events.push('end');
  });
  const firstCall = reload();
  await setImmediate();
  const laterCalls = [reload(), reload(), reload()];
  await setImmediate();
  firstRunGate.resolve();
  await Promise.all([firstCall, ...laterCalls]);
  expect(events).toEqual(['start', 'end', 'start', 'end']);
});
