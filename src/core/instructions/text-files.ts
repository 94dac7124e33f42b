import { extname } from 'node:path';

/** The extensions that Claude Code imports. The conformance suite verifies every entry. */
export const TEXT_EXTENSIONS: readonly string[] = `md txt text rst adoc asciidoc org tex latex log diff patch lock
  json yaml yml toml xml csv env ini cfg conf config properties sql graphql gql proto
  html htm css scss sass less vue svelte astro ejs hbs pug jade js jsx mjs cjs ts tsx mts cts
  py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift php pl pm lua r dart
  ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for
  sh bash zsh fish ps1 bat cmd cmake make makefile gradle sbt`.split(/\s+/);

/** A filename without an extension, such as Makefile or .gitignore, counts as text. */
export function isTextFile(path: string): boolean {
  const extension = extname(path).slice(1).toLowerCase();
  return extension === '' || TEXT_EXTENSIONS.includes(extension);
}
