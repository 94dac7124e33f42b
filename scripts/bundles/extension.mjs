// Builds the extension as chunks, because compiling it as one file blocks the extension host.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build, transform } from 'esbuild';
import { createLazyLibraryPlugin } from './libraries.mjs';
import { NODE_OPTIONS } from './options.mjs';

/** Writes dist/extension.js and dist/extension/. */
export async function buildExtension() {
  const chunks = await build({
    ...NODE_OPTIONS,
    entryPoints: ['src/extension.ts'],
    external: ['vscode'],
    format: 'esm',
    splitting: true,
    chunkNames: 'extension/[hash]',
    plugins: [createLazyLibraryPlugin('..')],
    write: false,
  });
  // esbuild splits only ES modules, but VS Code provides its API to a CommonJS extension through `require`.
  const options = { target: NODE_OPTIONS.target, format: 'cjs', minify: true, supported: { 'dynamic-import': false } };
  for (const { path, text } of chunks.outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (await transform(text, options)).code);
  }
  return chunks;
}
