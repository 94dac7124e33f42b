import { describe, expect, test } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { memoryArbitrary } from '../support/generate';
import { applyEdit, runMakeItFit, createIndexedTopics, createMemory } from '../support/memory';
import { createScratchHost } from '../support/scratch-host';
import { generateSamples } from './generate';
import { observeClaude } from './observe';

const overLimitDirectories = [
  readFileTree('media/sample/memory'),
  createIndexedTopics(600),
  ...(await generateSamples(memoryArbitrary, 12)),
].filter((files) => createMemory(files).budget.cutoff);

describe.concurrent('after Make It Fit, Claude Code loads the whole index', () => {
  test.for(overLimitDirectories.map((files, index) => ({ files, index })))(
    'of directory $index',
    async ({ files }, context) => {
      const fittedFiles = applyEdit(files, runMakeItFit);
      const { start, home } = createScratchHost(context, {
        files: {
          'p/.claude/settings.json': { autoMemoryDirectory: '$ROOT/m' },
          'm/MEMORY.md': fittedFiles['MEMORY.md'],
        },
      });
      const { index } = await observeClaude({ cwd: start, home });
      // The request quotes the index, so the index's own `>` markers cannot be recovered.
      expect(index).toEqual({
        text: createMemory(fittedFiles).budget.loadedText.replace(/\r|^> ?/gm, ''),
        notice: null,
      });
    },
  );
});
