import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { clearProgress, showProgress } from '../../../src/cli/progress';

const write = vi.fn();
const stubStderr = (isTTY: boolean) => vi.stubGlobal('process', { ...process, env: {}, stderr: { isTTY, write } });

beforeEach(() => {
  vi.useFakeTimers();
  write.mockClear();
});

afterEach(() => {
  clearProgress();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test('draws on a terminal after the initial delay, and erases its line', () => {
  stubStderr(true);
  showProgress('Working…');
  vi.advanceTimersByTime(400);
  expect(write).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1600);
  expect(write).toHaveBeenLastCalledWith('\r\u001B[KWorking… (2 s)');
  clearProgress();
  vi.advanceTimersByTime(1000);
  expect(write).toHaveBeenLastCalledWith('\r\u001B[K');
});

test('writes nothing if standard error is not a terminal', () => {
  stubStderr(false);
  showProgress('Working…');
  vi.advanceTimersByTime(2000);
  clearProgress();
  expect(write).not.toHaveBeenCalled();
});
