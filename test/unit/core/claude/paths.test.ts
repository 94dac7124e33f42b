import { describe, expect, test } from 'vitest';
import {
  toAgentDirectoryName,
  listKeyVariants,
  findMatchingKeys,
  computeProjectKey,
} from '../../../../src/core/claude/keys';
import { resolveMemoryDirectory } from '../../../../src/core/claude/memory-settings';
import { listAncestors, isWithin, isSamePath } from '../../../../src/core/claude/paths';

test('computeProjectKey replaces each non-alphanumeric UTF-16 code unit with a dash', () => {
  expect(computeProjectKey('/home/me/my_app.v2')).toBe('-home-me-my-app-v2');
  expect(computeProjectKey('/日報')).toBe(computeProjectKey('/請求'));
  expect(computeProjectKey('/🙂')).toBe('---');
  expect(toAgentDirectoryName('plugin:code_reviewer')).toBe('plugin-code_reviewer');
});

test('computeProjectKey appends a hash that distinguishes paths over 200 characters', () => {
  const longPath = `/${'a'.repeat(250)}`;
  expect(computeProjectKey(`${longPath}1`)).toMatch(/^-a{199}-[0-9a-z]+$/);
  expect(computeProjectKey(`${longPath}1`)).not.toBe(computeProjectKey(`${longPath}2`));
});

describe('Windows', () => {
  test('listKeyVariants includes both cases of the drive letter', () => {
    expect(listKeyVariants('c:\\Users\\me\\app', 'win32')).toEqual(['C--Users-me-app', 'c--Users-me-app']);
  });

  test('findMatchingKeys ignores case', () => {
    expect(findMatchingKeys('C:\\Users\\me\\app', ['other', 'c--Users-me-app'], 'win32')).toEqual(['c--Users-me-app']);
    expect(findMatchingKeys('C:\\Users\\me\\App', ['c--users-me-app'], 'win32')).toEqual(['c--users-me-app']);
  });

  test('path comparison ignores case and separator style', () => {
    expect(isSamePath('c:/users/ME/', 'C:\\Users\\me', 'win32')).toBe(true);
    expect(isWithin('c:\\app\\notes', 'C:\\App', 'win32')).toBe(true);
    expect(isWithin('C:\\application', 'C:\\app', 'win32')).toBe(false);
    expect(isWithin('C:\\app', 'C:\\', 'win32')).toBe(true);
    expect(listAncestors('C:\\a\\b', 'win32')).toEqual(['C:\\a\\b', 'C:\\a', 'C:\\']);
  });

  test.each([
    ['~\\notes', 'C:\\Users\\me\\notes'],
    ['~/notes/', 'C:\\Users\\me\\notes'],
    ['D:/notes', 'D:\\notes'],
    ['D:\\', undefined],
    ['D:notes', undefined],
    ['\\\\server\\share\\notes', undefined],
    ['//server/share/notes', undefined],
    ['~\\..\\other', undefined],
  ])('resolves autoMemoryDirectory %s to %s', (value, expected) => {
    expect(resolveMemoryDirectory(value, 'C:\\Users\\me', 'win32')).toBe(expected);
  });
});

describe('macOS', () => {
  const composed = '/Users/me/ガイド';
  const decomposed = composed.normalize('NFD');

  test('findMatchingKeys matches both NFC and NFD keys', () => {
    expect(computeProjectKey(composed)).not.toBe(computeProjectKey(decomposed));
    expect(findMatchingKeys(composed, [computeProjectKey(decomposed)], 'darwin')).toEqual([
      computeProjectKey(decomposed),
    ]);
    expect(findMatchingKeys(decomposed, [computeProjectKey(composed)], 'darwin')).toEqual([
      computeProjectKey(composed),
    ]);
  });

  test('path comparison ignores case and Unicode normalization, unlike on Linux', () => {
    expect(isSamePath(composed, decomposed.toUpperCase(), 'darwin')).toBe(true);
    expect(isSamePath(composed, decomposed, 'linux')).toBe(false);
    expect(findMatchingKeys('/Users/me/App', ['-Users-me-app'], 'darwin')).toEqual(['-Users-me-app']);
    expect(findMatchingKeys('/Users/me/App', ['-Users-me-app'], 'linux')).toEqual([]);
  });
});
