// A prefilter skips slow detectors on ordinary text. It must never change a result.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { PREFIX_KEYWORD, VALUE_PREFIX } from '../../../../src/core/secrets/passwords';
import { runSecretlint, SECRETLINT_MARKERS } from '../../../../src/core/secrets/tokens';
import type { Span } from '../../../../src/core/text/lines';

const UNUSED_RULES = ['aws', 'basicauth', 'database-connection-string', 'filter-comments', 'gcp', 'privatekey'];
const getRuleName = ({ meta }: (typeof rules)[number]) => meta.id.replace('@secretlint/secretlint-rule-', '');
const usedRules = rules.filter((rule) => !UNUSED_RULES.includes(getRuleName(rule)));

function runUnfiltered(content: string, selectedRules = usedRules): Span[] {
  const spans: Span[] = [];
  const context = { createTranslator: () => String, report: ({ range: [start, end] }) => spans.push({ start, end }) };
  for (const rule of selectedRules) void rule.create(context, {}).file({ content });
  return spans;
}

/** Generators for the token patterns in secretlint's source, so that an upgrade that adds a format is tested too. */
function createTokenGenerators(): fc.Arbitrary<string>[] {
  const source = readFileSync(
    createRequire(import.meta.url).resolve('@secretlint/secretlint-rule-preset-recommend'),
    'utf8',
  );
  return [...source.matchAll(/(?:pattern|PATTERN|Pattern) = \/(.+)\/g[ui]?;/g)].map(([, pattern]) => {
    const withoutAssertions = pattern.replace(/\(\?<?!(?:\[.*?\]|\\p\{L\}|\\w)\)|\\b/g, '').replace(/\?<\w+>/g, '');
    return fc.stringMatching(new RegExp(`^(?:${withoutAssertions})$`));
  });
}

test('every secretlint rule has markers or is listed as unused', () => {
  expect(Object.keys(SECRETLINT_MARKERS).sort()).toEqual(usedRules.map(getRuleName).sort());
});

test('runSecretlint reports the same spans as running every rule', async () => {
  const tokens = (
    await Promise.all(createTokenGenerators().map((generator) => fc.sample(generator, { seed: 1, numRuns: 40 })))
  ).flat();
  // These two rules also validate the length or the payload.
  tokens.push(`SG.${'a'.repeat(22)}.${'b'.repeat(43)}`, `ops_${btoa(JSON.stringify({ key: 'a'.repeat(90) }))}`);
  for (const token of tokens)
    expect(runSecretlint(`Use ${token} now`), token).toEqual(runUnfiltered(`Use ${token} now`));
  const untestedRules = usedRules.filter((rule) => tokens.every((token) => runUnfiltered(token, [rule]).length === 0));
  expect(untestedRules.map(getRuleName)).toEqual([]);
});

test('PREFIX_KEYWORD matches every text that VALUE_PREFIX matches', async () => {
  const source = VALUE_PREFIX.source.replace(/\(\?(?:<!|=).*?\)|\\b/g, '');
  const prefixes = await fc.sample(fc.stringMatching(new RegExp(`^(?:${source})$`)), { seed: 1, numRuns: 2000 });
  expect(prefixes.filter((prefix) => !PREFIX_KEYWORD.test(prefix))).toEqual([]);
});
