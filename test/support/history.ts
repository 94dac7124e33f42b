import { rmSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import type { TestContext } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { applyChange } from '../../src/app/apply-change';
import type { MemoryTarget } from '../../src/app/target';
import { undoChange } from '../../src/app/undo';
import type { Memory } from '../../src/core/model/memory';
import { proposeOperations, type Operation } from '../../src/core/operations';
import { describeDirectory } from '../../src/storage/claude/recognize';
import { History } from '../../src/storage/history/history';
import type { HostEnvironment } from '../../src/storage/host';
import { readMemory } from '../../src/storage/read-memory';
import { recordChanges } from '../../src/storage/writer/commit-change';
import { createCliFixture } from './cli';
import { createIndexedTopics, createTopicSource, type FileContents } from './memory';

/** Three indexed topics whose bodies share no terms. */
export const DISTINCT_TOPICS: FileContents = {
  ...createIndexedTopics(3),
  't1.md': createTopicSource('t1', 'project', 'Invoices are numbered without gaps.'),
  't2.md': createTopicSource('t2', 'project', 'The broker keeps messages for a week.'),
  't3.md': createTopicSource('t3', 'project', 'Tablets run an old Safari.'),
};

export function createExplicitTarget(host: HostEnvironment, directory: string): MemoryTarget {
  return { host, location: describeDirectory(host, directory), isExplicit: true };
}

export function undoInDirectory(host: HostEnvironment, directory: string) {
  return undoChange(createExplicitTarget(host, directory));
}

/** Creates a project whose memory directory contains `memoryFiles` and has its first snapshot. */
export async function createHistoryFixture(context: TestContext, memoryFiles = DISTINCT_TOPICS) {
  const fixture = createCliFixture(context, memoryFiles, {
    files: { 'p/.claude/settings.local.json': { autoMemoryDirectory: '$ROOT/m' } },
  });
  const { host, directory } = fixture;
  const target = createExplicitTarget(host, directory);
  await recordChanges(host, directory);
  return {
    ...fixture,
    target,
    history: new History(host, directory),
    recordExternalChanges: () => recordChanges(host, directory),
    loadMemory: () => readMemory(host, target.location),
    applyOperation: (operation: Operation | ((memory: Memory) => Operation)) =>
      applyChange(target, (memory) =>
        proposeOperations(memory, [typeof operation === 'function' ? operation(memory) : operation]),
      ),
    /** Deletes `t<number>.md` and its entry, as another program would. */
    deleteTopic: (number: number) => {
      rmSync(fixture.resolvePath(`m/t${number}.md`));
      const entry = `- [Topic ${number}](t${number}.md) — hook ${number}\n`;
      fixture.writeFileTree({ 'm/MEMORY.md': fixture.readMemoryFiles()['MEMORY.md'].replace(entry, '') });
    },
    /** Returns the first word of each lost-memory finding of `check`, which is the path of a deleted topic. */
    listLostPaths: async (): Promise<string[]> => {
      const { findings } = (await fixture.runCliJson('check')).folders[0];
      return findings.flatMap(({ rule, message }) => (rule === 'lost-memory' ? message.split(' ')[0] : []));
    },
  };
}

/** Concatenates every file under `directory`, and every blob in them after decompression. */
export function readStoredText(directory: string) {
  const decodeBlobs = (text: string) =>
    [...text.matchAll(/^(\S+) [\da-f]{20}$/gm)].map(([, base64]) =>
      brotliDecompressSync(Buffer.from(base64, 'base64')),
    );
  return Object.values(readFileTree(directory))
    .flatMap((text) => [text, ...decodeBlobs(text)])
    .join('\n');
}
