import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test, type TestContext } from 'vitest';
import { createCliFixture } from '../../support/cli';
import { createIndexedTopics, type FileContents } from '../../support/memory';
import { isWindows } from '../../support/scratch-host';

const createFactLines = (name: string) =>
  Array.from({ length: 55 }, (_, index) => `- ${name} fact ${index}\n`).join('');
/** `fix` on these files creates a topic, appends to another, and removes lines from the index. */
const OVER_LIMIT_FILES: FileContents = {
  ...createIndexedTopics(3),
  'MEMORY.md': `${createIndexedTopics(3)['MEMORY.md']}${createFactLines('t3').replace(/^-/gm, '  -')}${['A', 'B', 'C'].map((name) => `\n## ${name}\n${createFactLines(name)}`).join('')}`,
};

const getAllLines = (files: FileContents) => Object.values(files).flatMap((content) => content.split('\n'));
const findMissingLines = (files: FileContents) => {
  const presentLines = new Set(getAllLines(files));
  return getAllLines(OVER_LIMIT_FILES).filter((line) => !presentLines.has(line));
};

/** Runs `fix` once for each of its file system calls, injecting `action` at that call. */
async function injectAtEachCall(
  context: TestContext,
  action: string,
  assertOutcome: (fixture: ReturnType<typeof createCliFixture>, status: number | null) => Promise<void>,
) {
  for (let callNumber = 1; ; callNumber++) {
    const fixture = createCliFixture(context, OVER_LIMIT_FILES);
    const INJECTED_FAULT = JSON.stringify({
      callNumber,
      action,
      file: join(fixture.directory, 'MEMORY.md'),
      text: '- by Claude\n',
    });
    const NODE_OPTIONS = `--require ${JSON.stringify(join(__dirname, 'inject-fault.cjs'))}`;
    const { status, stderr } = await fixture.runCliWithEnv({ INJECTED_FAULT, NODE_OPTIONS }, 'fix', fixture.directory);
    if (stderr.includes('NOT REACHED')) return expect(callNumber).toBeGreaterThan(15);
    expect(findMissingLines(fixture.readMemoryFiles()), `${action} at call ${callNumber}`).toEqual([]);
    expect(Object.keys(fixture.readMemoryFiles())).toContain('MEMORY.md');
    await assertOutcome(fixture, status);
  }
}

describe.concurrent('at each file system call of a change,', () => {
  test.for(['kill', 'disk-full'])(
    '%s loses no line and leaves no partial file, and the next run recovers',
    async (action, context) => {
      const reference = createCliFixture(context, OVER_LIMIT_FILES);
      await reference.runCli('fix', reference.directory);
      const stripTimestamps = (files: FileContents) =>
        JSON.parse(JSON.stringify(files).replace(/modified: [\w:.-]+/g, '')) as FileContents;
      const expectedFiles = stripTimestamps(reference.readMemoryFiles());
      expect(Object.keys(expectedFiles).filter((path) => expectedFiles[path] !== OVER_LIMIT_FILES[path])).toHaveLength(
        3,
      );

      await injectAtEachCall(context, action, async ({ readMemoryFiles, directory, runCli }, status) => {
        expect(status).toBe(action === 'disk-full' ? 2 : isWindows ? 1 : null);
        for (const [path, content] of Object.entries(stripTimestamps(readMemoryFiles())))
          if (!path.endsWith('.tmp')) expect([OVER_LIMIT_FILES[path], expectedFiles[path]]).toContain(content);
        expect((await runCli('fix', directory)).status).toBe(0);
        expect(stripTimestamps(readMemoryFiles())).toEqual(expectedFiles);
        await runCli('undo', directory);
        expect(readMemoryFiles()).toEqual(OVER_LIMIT_FILES);
      });
    },
  );

  test.for(['append', 'rewrite'])(
    'a concurrent %s is preserved exactly once, and the index fits',
    async (action, context) => {
      await injectAtEachCall(context, action, async ({ readMemoryFiles }, status) => {
        expect(status).toBe(0);
        expect(getAllLines(readMemoryFiles()).filter((line) => line === '- by Claude')).toHaveLength(1);
        expect(readMemoryFiles()['MEMORY.md'].split('\n').length).toBeLessThan(143);
      });
    },
  );
});

describe('with a concurrent process', () => {
  /** Runs `statement` every `intervalMs` in a child process. The returned function stops it and returns its write count. */
  function startConcurrentWriter(directory: string, statement: string, intervalMs: number) {
    const script = `const fs = require('node:fs'), file = process.argv[1]; let n = 0;
      const timer = setInterval(() => { ${statement} }, ${intervalMs});
      process.stdin.resume().on('end', () => { clearInterval(timer); console.log(n); });`;
    const child = spawn(process.execPath, ['-e', script, join(directory, 'MEMORY.md')]);
    return async () => {
      child.stdin.end();
      return Number((await Promise.all([text(child.stdout), once(child, 'close')]))[0]);
    };
  }
  const getWriteNumbers = (files: FileContents) =>
    getAllLines(files)
      .flatMap((line) => /^- late (\d+)$/.exec(line)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);

  test('that appends, fix succeeds and loses no line', { repeats: 4 }, async (context) => {
    const { directory, runCli, readMemoryFiles } = createCliFixture(context, OVER_LIMIT_FILES);
    const stopWriter = startConcurrentWriter(directory, 'fs.appendFileSync(file, `- late ${n++}\\n`)', 2);
    const { status, stdout } = await runCli('fix', directory);
    const writeCount = await stopWriter();
    expect(status).toBe(0);
    expect(stdout).toContain('Move');
    expect(getWriteNumbers(readMemoryFiles())).toEqual(Array.from({ length: writeCount }, (_, index) => index));
    expect(findMissingLines(readMemoryFiles())).toEqual([]);
  });

  test('that rewrites repeatedly, fix loses no line whether it replans or fails', { repeats: 4 }, async (context) => {
    const { directory, runCli, readMemoryFiles } = createCliFixture(context, OVER_LIMIT_FILES);
    const stopWriter = startConcurrentWriter(
      directory,
      "fs.writeFileSync(file, `- late ${n++}\\n` + fs.readFileSync(file, 'utf8'))",
      15,
    );
    const { status, stderr } = await runCli('fix', directory);
    const writeCount = await stopWriter();
    expect(`${status} ${stderr}`).toMatch(/^0 $|^2 Another process modified MEMORY.md/);
    expect(new Set(getWriteNumbers(readMemoryFiles())).size).toBe(writeCount);
    expect(findMissingLines(readMemoryFiles())).toEqual([]);
  });

  test('that also runs fix, the lock serializes the runs and only one writes', async (context) => {
    const { directory, runCli, readMemoryFiles } = createCliFixture(context, OVER_LIMIT_FILES);
    const runs = await Promise.all([1, 2, 3, 4].map(() => runCli('fix', directory)));
    expect(runs.map(({ stdout }) => stdout.includes('Nothing to change')).filter(Boolean)).toHaveLength(3);
    await runCli('undo', directory);
    expect(readMemoryFiles()).toEqual(OVER_LIMIT_FILES);
  });
});
