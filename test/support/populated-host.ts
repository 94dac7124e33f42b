import type { TestContext } from 'vitest';
import { computeProjectKey } from '../../src/core/claude/keys';
import { createScratchHost, type Files, type Layout } from './scratch-host';

/** Prepends `directory` to each path of `files`. */
export const prefixPaths = (directory: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]));

/** Creates a scratch host on which tests can simulate Claude Code's sessions. */
export function createPopulatedHost(context: TestContext, layout?: Layout) {
  const scratch = createScratchHost(context, layout);
  /** Records a session in `directory`, which need not exist. Returns its default memory directory, with `files`. */
  const recordSession = (directory: string, files: Files = {}) => {
    const cwd = scratch.resolvePath(directory);
    const keyDirectory = `home/.claude/projects/${computeProjectKey(cwd)}`;
    const transcriptPath = `${keyDirectory}/${Buffer.from(directory).toString('hex')}.jsonl`;
    scratch.writeFileTree({
      [transcriptPath]: { type: 'user', cwd },
      [`${keyDirectory}/memory/`]: '',
      ...prefixPaths(`${keyDirectory}/memory`, files),
    });
    return scratch.resolvePath(keyDirectory, 'memory');
  };
  return { ...scratch, recordSession };
}
