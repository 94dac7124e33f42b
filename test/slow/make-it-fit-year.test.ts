import { expect, test } from 'vitest';
import { DAY_MS } from '../../src/core/limits';
import { MEMORY_TYPES } from '../../src/core/markdown/frontmatter';
import { Memory } from '../../src/core/model/memory';
import { Note } from '../../src/core/model/note';
import { findOrphans } from '../../src/core/model/reachability';
import { runMakeItFit, createMemory, NOW, createTopicSource, type FileContents } from '../support/memory';

const INDEX = 'MEMORY.md';

test.each([1, 3, 6])(
  'with %i new notes a day for a year, pinned rules and the last week of entries always load',
  (notesPerDay) => {
    const rules = [1, 2, 3].map((n) => `- 📌 [Rule ${n}](rule${n}.md) — ask first\n`);
    const files: FileContents = {
      [INDEX]: rules.join(''),
      ...Object.fromEntries([1, 2, 3].map((n) => [`rule${n}.md`, createTopicSource(`rule${n}`)])),
    };
    let memory = createMemory(files, { time: NOW - DAY_MS });
    const entryLines: string[] = [];
    for (let day = 0; day < 365; day++) {
      const now = NOW + day * DAY_MS;
      const notes = new Map(memory.notes);
      for (let n = 0; n < notesPerDay; n++) {
        const name = `note_${day}_${n}`;
        entryLines.push(`- [Note ${day}.${n}](${name}.md) — what happened in part ${n}`);
        notes.set(
          `${name}.md`,
          Note.fromSource(`${name}.md`, createTopicSource(name, MEMORY_TYPES[(day + n) % 4]), now),
        );
      }
      notes.set(INDEX, memory.index.withText(`${memory.index.text}${entryLines.slice(-notesPerDay).join('\n')}\n`));
      memory = runMakeItFit(new Memory({ ...memory.context, now }, notes), { startsEarly: false }).after;
      const { loadedText, cutoff } = memory.budget;
      expect(
        [...rules, ...entryLines.slice(-7 * notesPerDay)].filter((line) => !loadedText.includes(line.trim())),
        `day ${day}`,
      ).toEqual([]);
      expect(cutoff).toBeUndefined();
    }
    expect(findOrphans(memory)).toEqual([]);
  },
);
