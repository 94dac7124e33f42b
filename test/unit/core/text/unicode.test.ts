import { expect, test } from 'vitest';
import { stripInlineMarkdown } from '../../../../src/core/text/strip-markdown';
import { createUnicodeMatcher } from '../../../../src/core/text/unicode';

const CHARACTERS = Array.from({ length: 0x20000 }, (_, codePoint) => String.fromCodePoint(codePoint));

test.each(['L', 'Ll', 'Lo', 'M', 'N'])('createUnicodeMatcher agrees with \\p{%s} on planes 0 and 1', (property) => {
  const source = String.raw`[\p{${property}}]`;
  const matches = createUnicodeMatcher(source);
  const pattern = new RegExp(source, 'u');
  expect(CHARACTERS.filter((character) => matches(character) !== pattern.test(character))).toEqual([]);
});

test('stripInlineMarkdown replaces exactly the whitespace and control characters with a space', () => {
  const replaced = CHARACTERS.filter((character) => stripInlineMarkdown(`a${character}b`) === 'a b');
  expect(replaced).toEqual(CHARACTERS.filter((character) => /[\s\p{Cc}]/u.test(character)));
});
