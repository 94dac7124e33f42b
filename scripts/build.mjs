import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCli } from './bundles/cli.mjs';
import { buildExtension } from './bundles/extension.mjs';
import { buildLibraries } from './bundles/libraries.mjs';
import { COMMON_OPTIONS } from './bundles/options.mjs';

rmSync('dist', { recursive: true, force: true });
const buildWebview = () => build({ ...COMMON_OPTIONS, entryPoints: { webview: 'src/webview/main.ts' } });
const bundles = await Promise.all([buildExtension(), buildCli(), buildWebview()]);
bundles.push(await buildLibraries());
mergeTranslations();
collectLicences();

/** The source has one translation file per feature. VS Code expects one per language. */
function mergeTranslations() {
  mkdirSync('dist/l10n', { recursive: true });
  for (const language of readdirSync('media/l10n')) {
    const directory = `media/l10n/${language}`;
    const parts = readdirSync(directory).map((file) => JSON.parse(readFileSync(`${directory}/${file}`, 'utf8')));
    writeFileSync(`dist/l10n/bundle.l10n.${language}.json`, JSON.stringify(Object.assign({}, ...parts)));
  }
}

function collectLicences() {
  const inputs = bundles.flat().flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packages = new Set(inputs.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...packages].map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    const files = readdirSync(directory).filter((file) => /^licen[cs]e/i.test(file));
    const texts = files.map((file) => readFileSync(`${directory}/${file}`, 'utf8'));
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  writeFileSync('dist/third-party-notices.txt', notices.join('\n\n----\n\n'));
}
