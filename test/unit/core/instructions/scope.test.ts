import { expect, test } from 'vitest';
import { parsePatternList } from '../../../../src/core/instructions/scope';

test.for([
  ['./lib/**', 'lib/**'],
  ['./*.sql', '/*.sql'],
  ['*.sql', '*.sql'],
  ['src\\db\\**', 'src/db/**'],
])('parsePatternList normalizes %s to %s', ([input, expected]) => {
  expect(parsePatternList(input)).toEqual([expected]);
});

test('parsePatternList splits at commas outside braces', () => {
  expect(parsePatternList(' src/**, *.{a,b},')).toEqual(['src/**', '*.{a,b}']);
});
