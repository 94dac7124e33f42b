import { chmodSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it, type TestContext } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { toForwardSlashes } from '../../src/core/model/paths';
import { executeOperation } from '../../src/core/operations';
import { locateMemory } from '../../src/storage/claude/locate';
import { describeDirectory } from '../../src/storage/claude/recognize';
import { readUsage } from '../../src/storage/claude/transcripts/scan';
import { readMemory } from '../../src/storage/read-memory';
import { readReviewState, updateReviewState } from '../../src/storage/review/state';
import { undoInDirectory } from '../support/history';
import { applyEdit } from '../support/memory';
import { createSymlinkSpec, type Files, type Layout } from '../support/scratch-host';
import { getTranscriptPath, createPromptLine, createReadLine } from '../support/transcript';
import { bringInDirectories, moveProjectMemory } from '../support/transfer';
import { prefixPaths, createPopulatedHost } from '../support/populated-host';

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff, 0xfe, 0x0a]);
const SHIFT_JIS = Buffer.from([0x93, 0xfa, 0x96, 0x7b, 0x0d, 0x0a]);
const LOCAL_SETTINGS = 'p/.claude/settings.local.json';

const readBytes = (directory: string) => readFileTree(directory, 'latin1');

function createBringInFixture(context: TestContext, sourceFiles: Files, destinationFiles: Files, layout?: Layout) {
  const scratch = createPopulatedHost(context, layout);
  const { host, recordSession } = scratch;
  const source = recordSession('gone', sourceFiles);
  const destination = recordSession('p', destinationFiles);
  const planBringIn = async () => (await bringInDirectories(host, [source], destination, { dryRun: true })).proposal;
  const applyBringIn = () => bringInDirectories(host, [source], destination);
  return { ...scratch, source, destination, planBringIn, applyBringIn };
}

describe('bringIn', () => {
  it('names the source by its old path, and mentions the limit only if two indexes are joined', async (context) => {
    const longIndex = { 'MEMORY.md': '- detail\n'.repeat(201) };
    const { planBringIn, resolvePath } = createBringInFixture(context, longIndex, {});
    const { change, messages } = await planBringIn();
    expect(change.title).toBe(`Brought the memory of ${resolvePath('gone')} into p`);
    expect(messages).toEqual([]);
    const joined = await createBringInFixture(context, longIndex, { 'MEMORY.md': 'Other\n' }).planBringIn();
    expect(joined.messages).toEqual([expect.stringContaining('over the limit')]);
  });

  it('joins the archive indexes, so that each topic is restored with its own entry', async (context) => {
    const createArchive = (hook: string) =>
      applyEdit({ 'MEMORY.md': `- [X](x.md) — ${hook}\n`, 'x.md': hook }, (memory) =>
        executeOperation(memory, { op: 'archive', topics: memory.topics.map(({ path }) => path) }),
      );
    const { destination, applyBringIn } = createBringInFixture(context, createArchive('old'), createArchive('new'));
    await applyBringIn();
    const restored = applyEdit(readFileTree(destination), (memory) =>
      executeOperation(memory, { op: 'restore', topics: ['.archive/x-2.md'] }),
    );
    expect(Object.keys(restored).sort()).toEqual(['.archive/MEMORY.md', '.archive/x.md', 'MEMORY.md', 'x-2.md']);
    expect(restored['MEMORY.md']).toBe('- [X](x-2.md) — old\n');
  });

  it('renames conflicting files, rewrites their links, and is reverted byte for byte', async (context) => {
    const sourceFiles = {
      'MEMORY.md': '# Memory\n\n- [Me](me.md) — same\n- [DB](./db.md#pool) — old\n- [Deep](sub/deep.md) — deep\n',
      'me.md': 'same\n',
      'db.md': 'old db ![plan](plan.png)\n',
      'sub/deep.md': 'See [db](../db.md), `db.md` and [[db]].\n',
      '.archive/x.md': 'old x\n',
      'plan.png': PNG,
      'sjis.md': SHIFT_JIS,
      'notes.txt': 'text',
    };
    const destinationFiles = {
      'MEMORY.md': '\uFEFF# Memory\r\n\r\n- [Me](me.md) — same\r\n- [DB](DB.md) — new\r\n',
      'me.md': 'same\n',
      'DB.md': 'new db\n',
      '.archive/x.md': 'new x\n',
      'plan.png': 'other',
    };
    const { host, source, destination, applyBringIn } = createBringInFixture(context, sourceFiles, destinationFiles);
    const sourceBefore = readBytes(source);
    const destinationBefore = readBytes(destination);
    await applyBringIn();

    expect(readFileSync(join(destination, 'MEMORY.md'), 'utf8')).toBe(
      `${destinationFiles['MEMORY.md']}\r\n- [DB](./db-2.md#pool) — old\r\n- [Deep](sub/deep.md) — deep\r\n`,
    );
    expect(readBytes(destination)).toEqual({
      ...destinationBefore,
      'MEMORY.md': expect.any(String),
      'db-2.md': 'old db ![plan](plan-2.png)\n',
      'sub/deep.md': 'See [db](../db-2.md), `../db-2.md` and [[db-2]].\n',
      '.archive/x-2.md': 'old x\n',
      'plan-2.png': PNG.toString('latin1'),
      'sjis.md': SHIFT_JIS.toString('latin1'),
      'notes.txt': 'text',
    });
    expect(readBytes(source)).toEqual({});
    await undoInDirectory(host, destination);
    expect(readBytes(source)).toEqual(sourceBefore);
    expect(readBytes(destination)).toEqual(destinationBefore);
  });

  it('preserves the target of every reference in both directories', async (context) => {
    const names = ['a', 'b', 'a-2', 'sub/a', 'c'];
    const reference = fc.tuple(
      fc.constantFrom('[x](/$.md)', '[[$]]', '`$.md`', '[x]($.md)'),
      fc.constantFrom(...names, 'n'),
    );
    const noteSpec = fc.record({
      name: fc.constantFrom('n', 'b', 'z'),
      version: fc.nat(1),
      references: fc.array(reference, { maxLength: 2 }),
    });
    const directory = fc.dictionary(fc.constantFrom(...names), noteSpec).map((notes) => ({
      'MEMORY.md': Object.keys(notes)
        .map((name) => `- [T](${name}.md) — hook\n`)
        .join(''),
      ...Object.fromEntries(
        Object.entries(notes).map(([path, { name, version, references }]) => [
          `${path}.md`,
          `---\nname: ${name}\n---\nid=${path}:${version}:${name}\n${references.map(([form, target]) => form.replace('$', target)).join(' ')}\n`,
        ]),
      ),
    }));
    await fc.assert(
      fc.asyncProperty(directory, directory, async (sourceFiles, destinationFiles) => {
        const { host, source, destination, planBringIn, writeFileTree, root } = createBringInFixture(
          context,
          sourceFiles,
          destinationFiles,
        );
        const listEdges = (path: string) => {
          const memory = readMemory(host, describeDirectory(host, path));
          const getId = (file = '') => /id=.*/.exec(memory.notes.get(file)?.text ?? '')?.[0] ?? 'index';
          return [...memory.notes.values()].flatMap((note) => [
            getId(note.path),
            ...memory
              .getReferences(note)
              .flatMap(({ target }) => (target.kind === 'note' ? `${getId(note.path)} → ${getId(target.path)}` : [])),
          ]);
        };
        const edges = [...listEdges(source), ...listEdges(destination)];
        const writtenFiles = (await planBringIn()).change.steps.flatMap(({ path, after }) =>
          after === null ? [] : [[path, after]],
        );
        writeFileTree(prefixPaths(destination.slice(root.length), Object.fromEntries(writtenFiles)));
        expect(listEdges(destination)).toEqual(expect.arrayContaining(edges));
      }),
      { numRuns: 300 },
    );
  });

  it('reports files that cannot be moved, and preserves the links to them', async (context) => {
    const sourceFiles = {
      'MEMORY.md': '- [Out](out.md) — linked\n',
      'out.md': createSymlinkSpec('$ROOT/out.md'),
      'locked.md': 'locked',
      '.git/HEAD': 'x',
    };
    const { source, destination, planBringIn, applyBringIn } = createBringInFixture(
      context,
      sourceFiles,
      {},
      { files: { 'out.md': 'outside' } },
    );
    chmodSync(join(source, 'locked.md'), 0o444);
    expect((await planBringIn()).messages.join()).toMatch(/not moved: locked\.md.*by hand: \.git, out\.md/);
    await applyBringIn();
    const [, target = ''] = /\((.*)\)/.exec(readBytes(destination)['MEMORY.md'] ?? '') ?? [];
    expect(readFileSync(join(destination, target), 'utf8')).toBe('outside');
    expect(readBytes(source)).toEqual({ 'locked.md': 'locked', '.git/HEAD': 'x' });
    expect(readBytes(destination)['locked.md']).toBe('locked');
  });

  it.for([
    ['an empty index', '# Old\n- a\n', '\n', '# Old\n- a\n'],
    ['the same index', '# T\n\n## A\n- a\n', '# T\r\n\r\n## A\r\n- a\r\n', '# T\r\n\r\n## A\r\n- a\r\n'],
    ['a line that only begins alike', '- push', '- push never\n', '- push never\n\n- push\n'],
    ['another title', '# Old\n- a\n', '# New\n- b', '# New\n- b\n\n## Old\n- a\n'],
    ['detail that repeats a line', '## B\n- yes\n', '## A\n- yes\n', '## A\n- yes\n\n## B\n- yes\n'],
  ])('joins %s', async ([, sourceIndex, destinationIndex, joined], context) => {
    const { destination, applyBringIn } = createBringInFixture(
      context,
      { 'MEMORY.md': sourceIndex },
      { 'MEMORY.md': destinationIndex },
    );
    await applyBringIn();
    expect(readBytes(destination)).toEqual({ 'MEMORY.md': joined });
  });

  it('rejects an index that is not UTF-8', async (context) => {
    await expect(
      createBringInFixture(context, { 'MEMORY.md': SHIFT_JIS }, { 'MEMORY.md': 'x' }).planBringIn(),
    ).rejects.toThrow('UTF-8');
  });

  it('merges several sources as one change, which one undo reverts', async (context) => {
    const createFiles = (text: string) => ({
      'MEMORY.md': `- [DB](db.md) — ${text}\n`,
      'db.md': text,
      'me.md': 'same',
    });
    const { host, source, destination, recordSession } = createBringInFixture(context, createFiles('first'), {});
    const secondSource = recordSession('deleted', createFiles('second'));
    const { proposal } = await bringInDirectories(host, [source, secondSource], destination);
    expect(readBytes(destination)).toMatchObject({ 'db.md': 'first', 'db-2.md': 'second', 'me.md': 'same' });
    expect(readFileTree(destination)['MEMORY.md']).toBe('- [DB](db.md) — first\n\n- [DB](db-2.md) — second\n');
    expect(readBytes(secondSource)).toEqual({});
    expect(
      proposal.change.steps.findIndex(({ after }) => after === null),
      'index of the first removal',
    ).toBe(4);
    await undoInDirectory(host, destination);
    expect(readFileTree(source)).toEqual(createFiles('first'));
    expect(readFileTree(secondSource)).toEqual(createFiles('second'));
    expect(readBytes(destination)).toEqual({});
  });

  it('rejects a source that is inside another source', async (context) => {
    const { host, source, destination } = createBringInFixture(context, { 'sub/a.md': 'a' }, {});
    await expect(bringInDirectories(host, [source, join(source, 'sub')], destination)).rejects.toMatchObject({
      code: 'invalid-argument',
    });
  });

  it('applies the write policy to the source', async (context) => {
    const { applyBringIn } = createBringInFixture(context, { 'MEMORY.md': 'a', 'package.json': '{}' }, {});
    await expect(applyBringIn()).rejects.toMatchObject({ code: 'not-memory-directory' });
  });

  it('copies the review state, except in a dry run', async (context) => {
    const { host, source, destination, planBringIn, applyBringIn } = createBringInFixture(context, { 'a.md': 'a' }, {});
    await updateReviewState(host, source, () => ({ kept: ['suggestion'] }));
    await planBringIn();
    expect(readReviewState(host, destination).kept).toEqual([]);
    await applyBringIn();
    expect(readReviewState(host, destination).kept).toEqual(['suggestion']);
  });
});

describe('moveMemoryDirectory', () => {
  const MEMORY = { 'MEMORY.md': '\uFEFF- [A](a.md) — a\r\n', 'a.md': 'a', 'sub/b.png': PNG, '.archive/c.md': 'c' };

  function createMoveFixture(context: TestContext, layout?: Layout, files: Files = MEMORY) {
    const scratch = createPopulatedHost(context, layout);
    const { host, start, recordSession } = scratch;
    const moveMemory = (destination: string, isTrusted = true) =>
      moveProjectMemory({ host, start, isTrusted, destination });
    return { ...scratch, source: recordSession(layout?.start ?? 'p', files), moveMemory };
  }

  it('counts the reads from before the move', async (context) => {
    const { host, start, source, moveMemory, writeFileTree } = createMoveFixture(context);
    writeFileTree({
      [getTranscriptPath(start, 'earlier')]: createPromptLine('Hello', start) + createReadLine(join(source, 'a.md')),
    });
    await moveMemory('~/m');
    const { reads } = await readUsage(host, locateMemory(host, start, true));
    expect(reads.get('a.md')?.count).toBe(1);
  });

  it('moves the content and mtimes with the setting, and is reverted byte for byte', async (context) => {
    const { host, start, source, resolvePath, moveMemory } = createMoveFixture(context, {
      files: { [LOCAL_SETTINGS]: '\uFEFF{\r\n\t"a": 1\r\n}' },
    });
    utimesSync(join(source, 'a.md'), 1000, 1000);
    const sourceBefore = readBytes(source);
    const projectBefore = readBytes(start);
    await moveMemory('~/メモ');
    const destination = resolvePath('home/メモ');
    expect(readFileSync(resolvePath(LOCAL_SETTINGS), 'utf8')).toBe(
      '\uFEFF{\r\n\t"a": 1,\r\n\t"autoMemoryDirectory": "~/メモ"\r\n}',
    );
    expect(locateMemory(host, start, true).path).toBe(destination);
    expect(readBytes(destination)).toEqual(sourceBefore);
    expect(readBytes(source)).toEqual({});
    expect(statSync(join(destination, 'a.md')).mtimeMs).toBe(1_000_000);
    await undoInDirectory(host, destination);
    expect(readBytes(source)).toEqual(sourceBefore);
    expect(readBytes(start)).toEqual(projectBefore);
    expect(readBytes(destination)).toEqual({});
  });

  it('rewrites relative links to external files and absolute links to internal ones', async (context) => {
    const { source, resolvePath, moveMemory, writeFileTree, root } = createMoveFixture(
      context,
      { files: { 'home/.claude/my plan.md': 'x' } },
      { 'b.md': 'b' },
    );
    writeFileTree(
      prefixPaths(source.slice(root.length), { 'a.md': `[plan](../../../my%20plan.md) [b](${source}/b.md)` }),
    );
    await moveMemory('~/m');
    expect(readBytes(resolvePath('home/m'))['a.md']).toBe(
      `[plan](../.claude/my%20plan.md) [b](${toForwardSlashes(resolvePath('home/m'))}/b.md)`,
    );
  });

  it('merges with a non-empty destination', async (context) => {
    const { resolvePath, moveMemory } = createMoveFixture(context, {
      files: { 'm/MEMORY.md': '- [B](a.md) — b\n', 'm/a.md': 'b' },
    });
    await moveMemory(resolvePath('m'));
    expect(readBytes(resolvePath('m'))).toMatchObject({ 'a.md': 'b', 'a-2.md': 'a' });
  });

  it('copies a source that another project shares', async (context) => {
    const { source, resolvePath, moveMemory, recordSession } = createMoveFixture(context, {
      start: '日報',
      files: { '週報/': '' },
    });
    recordSession('週報');
    const before = readBytes(source);
    await moveMemory(resolvePath('m'));
    expect(readBytes(source)).toEqual(before);
    expect(readBytes(resolvePath('m'))).toEqual(before);
  });

  it.for([
    ['notes', 'absolute path'],
    ['~/', 'absolute path'],
    ['$ROOT/home', 'inside the other'],
    ['$ROOT/p', 'whole project'],
    ['$ROOT/file', 'not a directory'],
    ['$ROOT/file/below', 'not a directory'],
    ['$ROOT/p/docs', 'contains other files'],
    ['$FROM', 'same directory'],
    ['$FROM/inner', 'inside the other'],
  ])('rejects the destination %s', async ([destination = '', cause], context) => {
    const { moveMemory, root, source } = createMoveFixture(context, { files: { file: 'x', 'p/docs/guide.md': 'x' } });
    await expect(moveMemory(destination.replace('$ROOT', root).replace('$FROM', source))).rejects.toThrow(cause);
  });

  it('rejects another project’s memory directory', async (context) => {
    const { moveMemory, recordSession } = createMoveFixture(context, { files: { 'other/': '' } });
    await expect(moveMemory(recordSession('other', { 'MEMORY.md': 'x' }))).rejects.toThrow('would share it');
  });

  it('rejects a destination that managed settings or Restricted Mode would override', async (context) => {
    const managed = { 'managed/managed-settings.json': { autoMemoryDirectory: '~/fixed' } };
    await expect(createMoveFixture(context, { files: managed }).moveMemory('~/m')).rejects.toThrow(
      'managed-settings.json',
    );
    await expect(createMoveFixture(context).moveMemory('~/m', false)).rejects.toThrow('Restricted Mode');
  });

  it('applies the write policy to the source', async (context) => {
    const { moveMemory } = createMoveFixture(context, {}, { ...MEMORY, 'package.json': '{}' });
    await expect(moveMemory('~/m')).rejects.toMatchObject({ code: 'not-memory-directory' });
  });
});
