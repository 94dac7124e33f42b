import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readFileTree } from '../../scripts/files';

const loadModule = createRequire(resolve('package.json'));
const LIBRARY_PATHS = Object.values(readFileTree('src')).flatMap(
  (source) => source.match(/(?<=require\(')(?!node:|\.)[^']+/g) ?? [],
);

test.for([...new Set(LIBRARY_PATHS)])('the bundle of %s has the exports of the package', (path) => {
  const expected = loadModule(path);
  const actual = loadModule(`./dist/lib/${basename(path, '.js')}.js`);
  expect(typeof actual).toBe(typeof expected);
  expect(Object.keys(actual)).toEqual(expect.arrayContaining(Object.keys(expected)));
});
