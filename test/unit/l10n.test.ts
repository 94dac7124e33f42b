import { readdirSync, readFileSync } from 'node:fs';
import { getL10nJson } from '@vscode/l10n-dev';
import { describe, expect, it } from 'vitest';

const TRANSLATE_CALL = /(?<![\w$]|[\w)]\.)t\(/g;
const LITERAL_ARGUMENT = /^\s*(['"`])(\\.|(?!\1|\$\{)[^\\])*\1(?=\s*[,)])/;

const readText = (path: string) => readFileSync(path, 'utf8');
const readJsonEntries = (path: string) => Object.entries(JSON.parse(readText(path)) as Record<string, string>);
const getPlaceholders = (text: string) => [...new Set(text.match(/\{\w+\}|command:[\w.]+/g))].sort().join();

describe('strings in the source', async () => {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => ({ file, contents: readText(`src/${file}`) }))
    .filter(({ contents }) => contents.includes('l10n'));
  const translations = readdirSync('media/l10n/ja').flatMap((file) =>
    readJsonEntries(`media/l10n/ja/${file}`).map(([english, japanese]) => ({ file, english, japanese })),
  );
  const calls = sources.flatMap(({ file, contents }) =>
    contents
      .split(TRANSLATE_CALL)
      .slice(1)
      .filter((argumentText) => !argumentText.startsWith(')'))
      .map((argumentText) => ({
        file,
        excerpt: argumentText.slice(0, 40),
        literal: LITERAL_ARGUMENT.exec(argumentText)?.[0],
      })),
  );
  // The extractor recognizes only `l10n.t(…)`, and recompiles its queries for each file, so it receives a single
  // generated file with all the calls.
  const statements = calls.flatMap(({ literal }) => (literal ? `l10n.t(${literal});` : []));
  const contents = ["import * as l10n from '@vscode/l10n';", ...statements].join('\n');
  const usedStrings = Object.keys(await getL10nJson([{ contents, extension: '.ts' }]));

  it('are passed to t() as literals, which the extractor requires', () => {
    expect(calls.filter(({ literal }) => !literal)).toEqual([]);
  });

  it('have a Japanese translation', () => {
    expect(
      usedStrings.filter((text) => !translations.some(({ english, japanese }) => english === text && japanese)),
    ).toEqual([]);
  });

  it('keep their placeholders in translation', () => {
    expect(
      translations.filter(({ english, japanese }) => getPlaceholders(english) !== getPlaceholders(japanese)),
    ).toEqual([]);
  });

  it('use every translation', () => {
    expect(translations.filter(({ english }) => !usedStrings.includes(english))).toEqual([]);
  });

  it('have the same translation in every file, because the build merges the files', () => {
    const conflicts = translations.filter((a) =>
      translations.some((b) => a.english === b.english && a.japanese !== b.japanese),
    );
    expect(conflicts).toEqual([]);
  });
});

describe('strings in the manifest', () => {
  const keys = new Set(readText('package.json').match(/(?<="%)[^%"]+(?=%")/g));

  it.each(['package.nls.json', 'package.nls.ja.json'])('match the keys of %s exactly', (file) => {
    const translatedKeys = readJsonEntries(file).flatMap(([key, text]) => (text ? [key] : []));
    expect(new Set(translatedKeys)).toEqual(keys);
  });

  it('keep their command links in translation', () => {
    const readLinks = (file: string) =>
      new Map(readJsonEntries(file).map(([key, text]) => [key, getPlaceholders(text)]));
    expect(readLinks('package.nls.ja.json')).toEqual(readLinks('package.nls.json'));
  });
});
