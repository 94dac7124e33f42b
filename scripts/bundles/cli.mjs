// Builds the command line and the guard, whose run time on a small directory is mostly the loading of code.
import { build } from 'esbuild';
import { createLazyLibraryPlugin } from './libraries.mjs';
import { NODE_OPTIONS } from './options.mjs';

/**
 * Defers Node's slowest built-in modules (3 to 7 ms each) until one of their members is read. Most commands use none of
 * them, but libraries such as commander import them.
 */
const DEFER_BUILTINS = `require=(load=>id=>/^(node:)?(child_process|crypto|fs.promises|zlib)$/.test(id)
?new Proxy({},{get:(_,key)=>key==="__esModule"?undefined:load(id)[key]}):load(id))(require);`;

/** Omits the handlers of all other commands. The launcher selects this bundle only for `check`. */
const onlyCheck = {
  name: 'only-check',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      path === './commands/check' ? undefined : { external: true },
    );
  },
};

export function buildCli() {
  const buildBundle = (entryPoints, plugins) =>
    build({ ...NODE_OPTIONS, entryPoints, plugins, banner: { js: `"use strict";${DEFER_BUILTINS}` } });
  const launcher = { entryPoints: { cli: 'src/cli/bin.ts' }, banner: { js: '#!/usr/bin/env node' } };
  return Promise.all([
    // The launcher must parse on an old Node, to report that version.
    build({ ...NODE_OPTIONS, ...launcher, target: 'node12' }),
    buildBundle({ 'cli/main': 'src/cli/main.ts' }, [createLazyLibraryPlugin('..')]),
    buildBundle({ 'cli/check': 'src/cli/main.ts' }, [createLazyLibraryPlugin('..'), onlyCheck]),
    build({ ...NODE_OPTIONS, entryPoints: { guard: 'src/guard/bin.ts' } }),
    buildBundle({ 'guard-hook': 'src/guard/hook.ts' }, [createLazyLibraryPlugin('.')]),
  ]);
}
