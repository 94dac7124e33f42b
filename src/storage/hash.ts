import { hash } from 'node:crypto';

/** Returns the first `digitCount` hexadecimal digits of the SHA-256 hash of `content`. */
export function computeShortHash(content: string | Buffer, digitCount = 16): string {
  return hash('sha256', content, 'hex').slice(0, digitCount);
}
