// Windows cannot replace a file that another process has open. These tests spawn that process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, test, type TestContext } from 'vitest';
import { History } from '../../../src/storage/history/history';
import { commitChange } from '../../../src/storage/writer/commit-change';
import { createCliFixture } from '../../support/cli';
import { undoInDirectory } from '../../support/history';
import { isWindows } from '../../support/scratch-host';

const SHARED = 0;
/** libuv's flag for a file that no other process may open concurrently. */
const EXCLUSIVE = 0x10000000;

/** Opens `file` in a child process, which runs `finalStatement` and closes it after `durationMs`. */
async function holdFileOpen(
  context: TestContext,
  file: string,
  flags: number,
  durationMs: number,
  finalStatement = '',
) {
  const script = `const file = fs.openSync(process.argv[1], ${flags} | fs.constants.O_RDWR); console.log('open');
    setTimeout(() => { ${finalStatement}; fs.closeSync(file); }, ${durationMs});`;
  const child = spawn(process.execPath, ['-e', script, file]);
  const closed = once(child, 'close');
  const releaseFile = async () => {
    child.kill();
    await closed;
  };
  context.onTestFinished(releaseFile);
  await once(child.stdout, 'data');
  return releaseFile;
}

function createBusyFileFixture(context: TestContext) {
  const fixture = createCliFixture(context, { 'MEMORY.md': 'a\n' });
  const steps = [
    { path: 'a.md', before: null, after: 'a\n' },
    { path: 'MEMORY.md', before: 'a\n', after: 'b\n' },
  ];
  const commitEdit = () => commitChange(fixture.host, fixture.directory, () => ({ title: 'Change', steps }));
  return { ...fixture, commitEdit, indexPath: fixture.resolvePath('m/MEMORY.md') };
}

describe.runIf(isWindows)('the writer, with a busy file,', () => {
  test.for([SHARED, EXCLUSIVE])('retries until a file opened with flags %i is closed', async (flags, context) => {
    const { commitEdit, indexPath, readMemoryFiles } = createBusyFileFixture(context);
    await holdFileOpen(context, indexPath, flags, 700);
    await commitEdit();
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'b\n', 'a.md': 'a\n' });
  });

  test('keeps bytes that the other process appends during the retries', async (context) => {
    const { commitEdit, indexPath, readMemoryFiles } = createBusyFileFixture(context);
    await holdFileOpen(context, indexPath, SHARED, 700, "fs.writeSync(file, 'late\\n', 2)");
    await commitEdit();
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'b\nlate\n', 'a.md': 'a\n' });
  });

  test('keeps a rewrite by the other process during the retries', async (context) => {
    const { commitEdit, indexPath, readMemoryFiles } = createBusyFileFixture(context);
    await holdFileOpen(context, indexPath, SHARED, 700, "fs.writeSync(file, 'c\\n', 0)");
    await expect(commitEdit()).rejects.toThrow(/Another process modified/);
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'c\n' });
  });

  test('fails with the cause and changes nothing if the file stays open', async (context) => {
    const { commitEdit, indexPath, readMemoryFiles, host, directory } = createBusyFileFixture(context);
    const releaseFile = await holdFileOpen(context, indexPath, SHARED, 600_000);
    await expect(commitEdit()).rejects.toThrow(/nothing was changed: .*open in another program/);
    await releaseFile();
    await commitChange(host, directory, () => ({ title: 'Nothing', steps: [] }));
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'a\n' });
  });

  test('retries reading a history record for an undo', async (context) => {
    const { commitEdit, readMemoryFiles, host, directory } = createBusyFileFixture(context);
    await commitEdit();
    await holdFileOpen(context, join(new History(host, directory).path, '00000001.json'), EXCLUSIVE, 700);
    await undoInDirectory(host, directory);
    expect(readMemoryFiles()).toEqual({ 'MEMORY.md': 'a\n' });
  });
});
