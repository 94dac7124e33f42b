import { computeProjectKey } from '../../src/core/claude/keys';

let callCount = 0;

export const toTimestamp = (date: number) => Date.UTC(2026, 10, date);

const serializeLine = (type: string, content: unknown, date: number, extraFields: object) =>
  JSON.stringify({
    type,
    message: { role: type, content },
    timestamp: new Date(toTimestamp(date)).toISOString(),
    ...extraFields,
  }) + '\n';

// These build lines in the format that test/conformance/transcripts.test.ts verifies. `date` is a day of the month.
export const createPromptLine = (text: string, cwd: string, date = 1, extraFields = {}) =>
  serializeLine('user', text, date, { cwd, ...extraFields });
export const createReplyLine = (text: string, date = 1) =>
  serializeLine('assistant', [{ type: 'text', text }], date, {});
export const createToolCallLine = (name: string, input: object, date = 1) =>
  serializeLine('assistant', [{ type: 'tool_use', id: `toolu_${++callCount}`, name, input }], date, {});
export const createToolResultLine = (content: string, isError = false) =>
  serializeLine(
    'user',
    [{ type: 'tool_result', tool_use_id: `toolu_${callCount}`, content, is_error: isError }],
    1,
    {},
  );
export const createReadLine = (path: string, date = 1) => createToolCallLine('Read', { file_path: path }, date);

/** Returns the transcript path of a session started in `start`, relative to the scratch host's root. */
export const getTranscriptPath = (start: string, name: string) =>
  `home/.claude/projects/${computeProjectKey(start)}/${name}.jsonl`;
