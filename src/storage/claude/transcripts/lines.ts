import { open, type FileHandle } from 'node:fs/promises';
import { parseMessage, type Message } from '../../../core/claude/transcripts/file-access';
import { isNotFoundError } from '../../errors';

/** A longer line contains an image or a dump, and parsing it would block the extension host. */
export const MAX_LINE_BYTES = 4 * 1024 * 1024;
const CHUNK_BYTES = 512 * 1024;
const LINE_FEED = 10;

interface LineBatch {
  /** `bytes` is a view of the shared buffer, valid only until the next batch is requested. */
  lines: { bytes: Buffer; offset: number }[];
  /** The offset after the last complete line, where a later read can resume. */
  end: number;
}

/** Returns a buffer for `readLines`. Reuse it across files: one for each of thousands would use far more memory. */
export function createLineBuffer(): Buffer {
  return Buffer.allocUnsafe(MAX_LINE_BYTES + CHUNK_BYTES);
}

/** Streams the lines from `startOffset` in constant memory. Skips an oversized line and an unterminated last line. */
export async function* readLines(file: FileHandle, startOffset: number, buffer: Buffer): AsyncGenerator<LineBatch> {
  let position = startOffset;
  // The unterminated line begins at the file offset `end`, and `pendingBytes` of it are in `buffer`.
  let end = startOffset;
  let pendingBytes = 0;
  for (;;) {
    const { bytesRead } = await file.read(buffer, pendingBytes, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    const data = buffer.subarray(0, pendingBytes + bytesRead);
    const dataOffset = position - pendingBytes;
    const lines: LineBatch['lines'] = [];
    let start = 0;
    for (let index = data.indexOf(LINE_FEED, pendingBytes); index >= 0; index = data.indexOf(LINE_FEED, start)) {
      const isComplete = dataOffset + start === end;
      if (isComplete) lines.push({ bytes: data.subarray(start, index), offset: end });
      start = index + 1;
      end = dataOffset + start;
    }
    position += bytesRead;
    yield { lines, end };
    pendingBytes = position - end > MAX_LINE_BYTES ? 0 : data.length - start;
    if (start > 0) buffer.copyWithin(0, start, start + pendingBytes);
  }
}

/** Yields the messages from `startOffset` onwards, or none if the transcript at `path` has been deleted. */
export async function* readMessages(
  path: string,
  startOffset: number,
  buffer: Buffer,
  signal?: AbortSignal,
): AsyncGenerator<Message> {
  const file = await open(path).catch((error: unknown) => (isNotFoundError(error) ? undefined : Promise.reject(error)));
  if (!file) return;
  try {
    for await (const { lines } of readLines(file, startOffset, buffer)) {
      signal?.throwIfAborted();
      for (const { bytes } of lines) {
        const message = parseMessage(bytes.toString());
        if (message) yield message;
      }
    }
  } finally {
    await file.close();
  }
}
