import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getIdentifierMatcher } from '../../../../src/core/model/reachability';
import { Note } from '../../../../src/core/model/note';

test('a direct lookup agrees with the set of all identifiers', async () => {
  const fragment = fc.constantFrom(...'a¦b¦a_b¦a-b¦1¦-¦_¦.¦/¦ ¦`¦[¦]¦(¦)¦| ¦ |¦<!--¦-->¦\n'.split('¦'));
  const names = ['', 'a', 'a1', 'a_b', 'a-b', 'a-b-a', '1'];
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 12, size: 'max' }), (fragments) => {
      const matches = getIdentifierMatcher(Note.fromSource('MEMORY.md', fragments.join('')));
      const directResults = names.filter(matches);
      // Exceeds the number of direct lookups, so that the matcher switches to the set.
      for (let count = 0; count < 100; count++) matches('a');
      expect(directResults).toEqual(names.filter(matches));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
