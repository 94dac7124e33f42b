// Helpers for reading untyped data.
import { stripBom } from './text/lines';

/** Parses strict JSON with an optional BOM. Returns undefined if `text` is invalid. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(stripBom(text));
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function getValueAtPath(root: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
