import type Matter from 'gray-matter';
import { lazy } from '../collections';
import { isRecord } from '../json';
import { INPUT_LIMITS } from '../limits';

/** Loaded on first use, because `parseSimpleYaml` covers most frontmatter. */
const loadGrayMatter = lazy(() => require('gray-matter') as typeof Matter);

/**
 * Returns the mapping, or undefined if `yaml` is not a valid mapping. Do not traverse the result: aliases can expand
 * exponentially.
 */
export function parseYaml(yaml: string): Record<string, unknown> | undefined {
  if (yaml.length > INPUT_LIMITS.frontmatterCharacters) return undefined;
  try {
    // A plain `---` prevents gray-matter from executing `---js`, and passing options disables its unbounded cache.
    // Blank lines are collapsed because it takes quadratic time on them.
    const { data } = loadGrayMatter()(`---\n${yaml.replace(/\n\s*\n/g, '\n\n')}\n---\n`, {}) as { data: unknown };
    return isRecord(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Serializes `value` as a plain scalar if every YAML parser reads it back unchanged, and otherwise quotes it. */
export function formatYamlScalar(value: string): string {
  const isPlain = /^\p{L}[^:#\p{C}]*(?<!\s)$/u.test(value) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}
