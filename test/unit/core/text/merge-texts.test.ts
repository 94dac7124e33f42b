import { expect, test } from 'vitest';
import { mergeTexts, restoreLineEnds } from '../../../../src/core/text/merge';

test('mergeTexts keeps both sides, and returns undefined on a conflict', () => {
  const base = 'a\nb\nc\nd';
  expect(mergeTexts(base, 'a\nB\nc\nd', 'a\nb\nnew\nc\nd\nend\n')).toBe('a\nB\nnew\nc\nd\nend\n');
  expect(mergeTexts(base, 'a\nB\nc\nd', 'a\nother\nc\nd')).toBeUndefined();
});

test('restoreLineEnds keeps the line ends of unedited lines', () => {
  expect(restoreLineEnds('a\r\nb\nc\rd  \n', 'a\nB\nc\nd  \ne')).toBe('a\r\nB\nc\rd  \ne');
});
