import { describe, expect, it, vi } from 'vitest';
import { loadMarked } from '../../../../src/core/claude/top-level';
import { findImportMentions } from '../../../../src/core/instructions/mentions';
import { Note } from '../../../../src/core/model/note';

function findImports(text: string): { paths: string[]; usesParser: boolean } {
  const lexBlocks = vi.spyOn(loadMarked().Lexer.prototype, 'blockTokens');
  const paths = findImportMentions(Note.fromSource('CLAUDE.md', text)).flatMap(({ path }) => path ?? []);
  const usesParser = lexBlocks.mock.calls.length > 0;
  lexBlocks.mockRestore();
  return { paths, usesParser };
}

describe('findImportMentions', () => {
  it.each(['Mail me@example.com.', 'Use react@19 @ home.', '- Install `@types/node` and `@a/b`.\n\n[Docs](a.md)'])(
    'skips the parser for %j',
    (text) => expect(findImports(text)).toEqual({ paths: [], usesParser: false }),
  );

  it.each(['me@example.com @a.md', '**@a.md**', '`code`@a.md', '- `see @a.md now`', '`a\nb`@a.md `c`', '\\`*@a.md*`'])(
    'finds the import in %j',
    (text) => expect(findImports(text)).toEqual({ paths: expect.arrayContaining(['a.md']), usesParser: true }),
  );
});
