import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readFileTree } from '../../scripts/files';
import { createScratchHost } from '../support/scratch-host';

const sources = Object.entries(readFileTree('src'));
const getFeatureName = (path: string) => /^editor\/features\/([\w-]+)(\/|\.ts$|$)/.exec(path)?.[1];

test('no editor feature imports another feature', () => {
  const featureSources = sources.filter(([path]) => getFeatureName(path));
  const crossImports = featureSources.flatMap(([path, text]) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']*)'/g)].flatMap(([, specifier]) => {
      const importedFeature = getFeatureName(posix.join(path, '..', specifier));
      const isAllowed = !importedFeature || importedFeature === getFeatureName(path);
      return isAllowed ? [] : `${path} imports ${specifier}`;
    }),
  );
  expect(featureSources).not.toEqual([]);
  expect(crossImports).toEqual([]);
});

test('exported names are unique across src', () => {
  const names = sources.flatMap(([, text]) => text.match(/(?<=^export (?:async )?(?!async)\w+\*? )\w+/gm) ?? []);
  const duplicates = [...Map.groupBy(names, String)].flatMap(([name, { length }]) => (length > 1 ? name : []));
  expect(names).toContain('checkMemory');
  expect(duplicates).toEqual([]);
});

const FRONT_ENDS = ['cli', 'guard', 'editor'];
const FRONT_END_RESTRICTED_MODULES = [
  '../storage/writer/commit-change',
  '../core/operations',
  '../core/operations/group',
  '../core/planners/promote/plan',
  '../core/rules/check',
  '../core/change/verify',
  'node:fs',
  'node:fs/promises',
  'node:child_process',
];

/** Import specifiers that .oxlintrc.json must reject, by directory of src. */
const RESTRICTED_IMPORTS = {
  core: ['vscode', 'node:fs', '../storage/host', '../app/host', '../editor/explorer', '../cli/report'],
  storage: ['vscode', '../app/host', '../editor/explorer', '../cli/report'],
  app: ['vscode', '../editor/explorer', '../cli/report', '../storage/writer/commit-change'],
  cli: ['vscode', '../editor/explorer', ...FRONT_END_RESTRICTED_MODULES],
  guard: ['vscode', '../editor/explorer', ...FRONT_END_RESTRICTED_MODULES],
  editor: ['../cli/report', ...FRONT_END_RESTRICTED_MODULES],
  webview: ['vscode', 'node:path', '../storage/host', '../app/host', '../editor/explorer'],
};

test('the linter rejects each import that crosses a layer boundary, and no other', (context) => {
  const buildImport = (specifier: string) => `import { commitChange } from '${specifier}';`;
  const violations = Object.entries(RESTRICTED_IMPORTS).flatMap(([layer, specifiers]) =>
    specifiers.map((specifier) => ({ layer, source: buildImport(specifier) })),
  );
  const allowedImports = [
    { layer: 'core', source: buildImport('node:path') },
    { layer: 'app', source: buildImport('../storage/host') },
    ...FRONT_ENDS.flatMap((layer) => [
      { layer, source: buildImport('../app/host') },
      { layer, source: "import type { HostEnvironment } from '../storage/host';" },
    ]),
  ];
  const cases = new Map(
    [...violations, ...allowedImports].map((item, index) => [`src/${item.layer}/${index}.ts`, item]),
  );
  const { root } = createScratchHost(context, {
    files: {
      '.oxlintrc.json': readFileSync('.oxlintrc.json'),
      ...Object.fromEntries([...cases].map(([path, { source }]) => [path, source])),
    },
  });

  const args = [resolve('node_modules/oxlint/bin/oxlint'), '--format=json', 'src'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  const { diagnostics } = JSON.parse(stdout) as { diagnostics: { code: string; filename: string }[] };
  const rejectedImports = diagnostics
    .filter(({ code }) => code.includes('no-restricted-imports'))
    .map(({ filename }) => cases.get(filename));
  expect(new Set(rejectedImports)).toEqual(new Set(violations));
});
