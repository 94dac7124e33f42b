// Reporting and masking share this detector, so a reported secret is never printed. It is synchronous because all
// output passes through it.
import type { Span } from '../text/lines';
import { findPasswords } from './passwords';
import { findTokens } from './tokens';

export interface Secret extends Span {
  kind: 'token' | 'private-key' | 'password';
}

export const REDACTED = 'REDACTED';
const MASK = '••••••••';
const VISIBLE_PREFIX_LENGTH = 4;

const BASE64 = String.raw`[A-Za-z\d+/=]`;
const BREAK = String.raw`(?:[\s>]|\\[rn]){1,20}`;
/** Matches the base64 lines of the key, so it also finds a key that is truncated, quoted or inside a JSON string. */
const PRIVATE_KEY = new RegExp(
  String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:${BREAK}[\w-]{4,12}: .{1,80}(?=\r?\n)){0,3}(?:${BREAK})?` +
    `(${BASE64}{40,9000}(?:${BREAK}${BASE64}{40,200}){0,200}(?:(?:${BREAK}${BASE64}{1,39}){1,2}(?:(?<==)|(?=(?:${BREAK})?-----END)))?)`,
  'dg',
);

/** Returns the credentials in `text` as sorted, disjoint spans. */
export function findSecrets(text: string): Secret[] {
  const keys = text.includes('PRIVATE KEY') ? [...text.matchAll(PRIVATE_KEY)] : [];
  return mergeOverlappingSpans<Secret>([
    ...keys.map(({ indices }): Secret => ({
      kind: 'private-key',
      start: indices?.[1]?.[0] ?? 0,
      end: indices?.[1]?.[1] ?? 0,
    })),
    ...findTokens(text).map((span): Secret => ({ ...span, kind: 'token' })),
    ...findPasswords(text).map((span): Secret => ({ ...span, kind: 'password' })),
  ]);
}

/** Sorts `spans` and merges those that overlap. */
export function mergeOverlappingSpans<Item extends Span>(spans: readonly Item[]): Item[] {
  const merged: Item[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

/**
 * Masks the credentials in `text`, preserving line breaks. Call it before truncating: a partial token is not detected.
 */
export function maskSecrets(text: string): string {
  let masked = '';
  let offset = 0;
  for (const { kind, start, end } of findSecrets(text)) {
    const maskStart = kind === 'token' ? start + VISIBLE_PREFIX_LENGTH : start;
    masked += text.slice(offset, maskStart) + text.slice(maskStart, end).replace(/[^\r\n]+/g, MASK);
    offset = end;
  }
  return masked + text.slice(offset);
}

/** Replaces `spans` with a plain word, which keeps YAML, URLs and links valid. Use it for text that is stored. */
export function redactSecrets(text: string, spans: readonly Span[] = findSecrets(text)): string {
  return spans.reduceRight((result, { start, end }) => result.slice(0, start) + REDACTED + result.slice(end), text);
}
