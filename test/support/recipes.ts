import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeWrapperScript } from '../../scripts/programs';

/** Returns the first code block in `language` under "Recipes" in docs/cli.md. */
export function readRecipe(language: string) {
  const [, recipes] = readFileSync('docs/cli.md', 'utf8').split('## Recipes');
  return recipes.split(`\`\`\`${language}\n`)[1].split('```')[0];
}

/** Writes a `memory-explorer` wrapper for the built CLI into `directory`, and returns a PATH that includes it. */
export function installCli(directory: string) {
  writeWrapperScript(join(directory, 'memory-explorer'), [process.execPath, resolve('dist/cli.js')]);
  return `${directory}:/usr/bin:/bin`;
}
