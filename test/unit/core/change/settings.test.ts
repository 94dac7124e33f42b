import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { setSetting } from '../../../../src/core/change/settings';
import { EMPTY_MEMORY } from '../../../../src/core/model/memory';
import { Note } from '../../../../src/core/model/note';
import { proposeOperations } from '../../../../src/core/operations';

const PROPERTY = '"autoMemoryEnabled": false';

/** Returns the edited file. `source` is null if the file does not exist. */
function disableAutoMemory(source: string | null) {
  const note = source === null ? undefined : Note.fromSource('/s.json', source);
  const edits = setSetting('/s.json', note, { key: 'autoMemoryEnabled', value: false });
  return proposeOperations(EMPTY_MEMORY, [{ op: 'edit-text', title: '', edits }]).change.steps[0].after!;
}

describe('setSetting', () => {
  it.each([
    ['no file', null, `{\n  ${PROPERTY}\n}\n`],
    ['an empty file', '', `{\n  ${PROPERTY}\n}\n`],
    ['an empty object', '{}\n', `{\n  ${PROPERTY}\n}\n`],
    ['an empty object on two lines', '{\r\n}', `{\r\n  ${PROPERTY}\r\n}`],
    ['one line', '{"a":[1,2]}', `{"a":[1,2],${PROPERTY}}`],
    ['a BOM, CRLF and tabs', '\uFEFF{\r\n\t"a": {"b":1.0}\r\n}', `\uFEFF{\r\n\t"a": {"b":1.0},\r\n\t${PROPERTY}\r\n}`],
    ['an existing key', '{ "autoMemoryEnabled" :true , "a":1}', '{ "autoMemoryEnabled" :false , "a":1}'],
    [
      'a duplicate key',
      '{"autoMemoryEnabled": true,"autoMemoryEnabled": true}',
      `{"autoMemoryEnabled": true,${PROPERTY}}`,
    ],
    [
      'a nested key of the same name',
      '{"a":{"autoMemoryEnabled": true}}',
      `{"a":{"autoMemoryEnabled": true},${PROPERTY}}`,
    ],
    ['an invalid value, which it repairs', '{"autoMemoryEnabled": "no"}', `{${PROPERTY}}`],
  ])('handles %s', (_, before, after) => expect(disableAutoMemory(before)).toBe(after));

  it('only inserts text, and preserves every other value', async () => {
    const objectArbitrary = fc.dictionary(
      fc.string().map((key) => `x${key}`),
      fc.jsonValue(),
    );
    await fc.assert(
      fc.property(
        objectArbitrary,
        fc.constantFrom('', '\t', '    '),
        fc.constantFrom('\n', '\r\n'),
        (values, indent, lineEnd) => {
          const before = JSON.stringify(values, undefined, indent).replaceAll('\n', lineEnd);
          const after = disableAutoMemory(before);
          const prefixLength = before.split('').findIndex((character, index) => character !== after[index]);
          expect(after.endsWith(before.slice(prefixLength))).toBe(true);
          expect(JSON.parse(after)).toEqual({ ...JSON.parse(before), autoMemoryEnabled: false });
        },
      ),
    );
  });

  it.each(['{ // mine\n}', '{"a":1,}', '[]', '{"model": 4}'])('rejects %j, which Claude Code ignores', (source) => {
    expect(() => disableAutoMemory(source)).toThrow('Claude Code ignores all of /s.json');
  });
});
