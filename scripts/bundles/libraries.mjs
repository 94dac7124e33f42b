// A library that src loads with `require` gets its own file in dist/lib/, so that it is read only on first use.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { NODE_OPTIONS } from './options.mjs';

const libraryPaths = new Set();

/** js-yaml, which gray-matter uses, would load any `esprima` that it finds at run time, for a tag that is disabled. */
const removeEsprima = {
  name: 'remove-esprima',
  setup({ onLoad }) {
    onLoad({ filter: /js-yaml.type.js.function\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace("_require('esprima')", 'undefined'),
    }));
  },
};

/** @param distPath The path from the bundle's directory to dist. */
export function createLazyLibraryPlugin(distPath) {
  return {
    name: 'lazy-libraries',
    setup({ onResolve }) {
      onResolve({ filter: /^[^.]/ }, ({ kind, importer, path }) => {
        if (kind !== 'require-call' || importer.includes('node_modules') || isBuiltin(path)) return undefined;
        libraryPaths.add(path);
        return { path: `${distPath}/${getLibraryFile(path)}`, external: true };
      });
    },
  };
}

/** Builds the libraries that the plugin has found so far. */
export function buildLibraries() {
  // As an entry point, a library would resolve to its ES module, whose exports differ from what `require` returns.
  const builds = [...libraryPaths].map((path) =>
    build({
      ...NODE_OPTIONS,
      stdin: { contents: `module.exports = require('${path}');`, resolveDir: '.' },
      outdir: undefined,
      outfile: `dist/${getLibraryFile(path)}`,
      plugins: [removeEsprima],
    }),
  );
  return Promise.all(builds);
}

function getLibraryFile(path) {
  return `lib/${basename(path, '.js')}.js`;
}
