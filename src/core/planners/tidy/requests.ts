// Splits the input of Tidy into requests that fit the context window of any model.
import { t } from '@vscode/l10n';
import { sum } from '../../collections';
import { formatShortList, formatNumber } from '../../format';
import type { InstructionDocument } from '../../instructions/model';
import type { Memory } from '../../model/memory';
import type { Note } from '../../model/note';
import { computeReachability } from '../../model/reachability';
import { maskSecrets } from '../../secrets/detect';
import { splitLines } from '../../text/lines';
import { truncateWithMarker, formatBlock, formatIndexSize, formatTopicLine, getIndexBlocks } from '../plan/blocks';
import type { PlanStep } from '../plan/schema';

export interface TidyInput {
  memory: Memory;
  /** Claude sees each document under its `note.path`. */
  instructions: InstructionDocument[];
  /** By topic path, the messages that preceded its write. Empty unless the user opted in. */
  conversations: ReadonlyMap<string, string>;
}

/** About 70,000 tokens, in English and in Japanese. */
const MAX_REQUEST_BYTES = 240_000;
const MAX_REQUESTS = 6;
const MAX_LENGTH = { block: 3000, topic: 12_000, instructions: 30_000, conversation: 3000 };
const REACHABILITY_RANK = { loaded: 0, 'past-cutoff': 0, indirect: 1, orphan: 2 };

/** `topicCount` is the number of topics that `texts` include. */
export function buildRequests(input: TidyInput): { texts: string[]; topicCount: number } {
  const { memory, instructions, conversations } = input;
  const maxDocumentLength = MAX_LENGTH.instructions / Math.max(1, instructions.length);
  const documents = instructions
    .map(({ note }) => `\nINSTRUCTION FILE ${note.path}\n${maskAndTruncate(note.text, maxDocumentLength)}`)
    .join('\n');
  const blocks = getIndexBlocks(memory).map((block) => formatBlock(memory, block, MAX_LENGTH.block));
  const topics = sortTopics(memory).map((note) => formatTopic(memory, note, conversations.get(note.path)));
  const capacity = MAX_REQUEST_BYTES - Buffer.byteLength(documents);
  const chunks = chunkBySize([...blocks, ...topics], capacity).slice(0, MAX_REQUESTS);
  let itemCount = 0;
  const texts = chunks.map((chunk, index) => {
    const hasBlocks = itemCount < blocks.length;
    itemCount += chunk.length;
    const summary = hasBlocks ? formatIndexSize(memory) : 'The index is tidied in another part.';
    const part = `This is part ${index + 1} of ${chunks.length} of the folder. Plan only for what is in this part.`;
    const header = chunks.length > 1 ? [summary, part] : [summary];
    return [...header, hasBlocks ? '\nBLOCKS OF MEMORY.md' : '', ...chunk, documents].join('\n');
  });
  return { texts, topicCount: Math.max(0, itemCount - blocks.length) };
}

/** Builds a request with the blocks that `steps` do not modify. `after`, their result, is still truncated. */
export function buildFollowUpRequest(memory: Memory, steps: readonly PlanStep[], after: Memory): string {
  const remainingLines = new Set(splitLines(after.index.text));
  const editedLineIndexes = new Set(steps.flatMap((step) => ('block' in step ? step.block - 1 : [])));
  const blocks = getIndexBlocks(memory)
    .filter(({ start }) => remainingLines.has(memory.index.lines.getLine(start)) && !editedLineIndexes.has(start))
    .map((block) => formatBlock(memory, block, MAX_LENGTH.block));
  return [
    `Earlier steps were not enough. After them: ${formatIndexSize(after)}`,
    'Give further steps for the blocks that are left, and no findings.',
    '\nBLOCKS OF MEMORY.md',
    ...(chunkBySize(blocks, MAX_REQUEST_BYTES)[0] ?? []),
  ].join('\n');
}

/** Returns the disclosure that a front end displays before `input` is sent. */
export function describeRequests(input: TidyInput): string[] {
  const { memory, instructions, conversations } = input;
  const { texts, topicCount } = buildRequests(input);
  const kilobytes = formatNumber(Math.ceil(sum(texts, (text) => Buffer.byteLength(text)) / 1000));
  const items = [
    t('MEMORY.md, and {0} of {1} topics', formatNumber(topicCount), formatNumber(memory.topics.length)),
    formatShortList(instructions.map(({ note }) => note.path)),
    conversations.size > 0 && t('What was said just before {0} topics were written', conversations.size),
  ];
  return [
    t('Your own Claude Code will send this to its model, at the cost of your usual plan:'),
    ...items.filter(Boolean).map((item) => `• ${item}`),
    t(
      'That is {0} KB, with the secrets that were found masked. Requests: {1}, and up to two more if the index does not fit yet.',
      kilobytes,
      texts.length,
    ),
  ];
}

function maskAndTruncate(text: string, maxLength: number): string {
  return truncateWithMarker(maskSecrets(text), maxLength);
}

function formatTopic(memory: Memory, note: Note, conversation: string | undefined): string {
  const body = truncateWithMarker(maskSecrets(note.body).trim(), MAX_LENGTH.topic);
  const text = `\nTOPIC ${formatTopicLine(memory, note)}\n${body}\n`;
  if (!conversation) return text;
  return `${text}\nCONVERSATION that wrote ${note.path}\n${maskAndTruncate(conversation, MAX_LENGTH.conversation)}\n`;
}

/** Returns the readable topics by reachability, then newest first. */
function sortTopics(memory: Memory): Note[] {
  const getRank = ({ path }: Note): number => REACHABILITY_RANK[computeReachability(memory).get(path) ?? 'orphan'];
  return memory.topics
    .filter(({ file }) => !file.problem && !file.isOutside)
    .sort((a, b) => getRank(a) - getRank(b) || b.modified - a.modified);
}

function chunkBySize(texts: readonly string[], maxBytes: number): string[][] {
  const chunks: string[][] = [];
  let capacity = 0;
  for (const text of texts) {
    const size = Buffer.byteLength(text) + 1;
    if (size > capacity) {
      chunks.push([]);
      capacity = maxBytes;
    }
    chunks.at(-1)?.push(text);
    capacity -= size;
  }
  return chunks;
}
