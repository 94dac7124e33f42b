// Observes what Claude Code loads by running the published CLI against a mock API and parsing its request.
// Uses no account, no model and no file of the real home directory.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startMockApi, type ApiRequest, type ContentBlock, type ToolCall } from './mock-api';

export interface ObserveOptions {
  cwd: string;
  /** A temporary directory to use as HOME. */
  home: string;
  env?: Record<string, string>;
  args?: string[];
  /** Tool calls that the mock API returns, one per turn. Claude Code records them in transcripts under `home`. */
  tools?: ToolCall[];
}

export interface LoadedFile {
  path: string;
  label: string;
  text: string;
}

export interface Observation {
  /** Null when auto memory is off. */
  memoryDirectory: string | null;
  /** The loaded text of MEMORY.md, and Claude Code's truncation notice if any. Null if nothing was loaded. */
  index: { text: string; notice: string | null } | null;
  /** Each CLAUDE.md, rule and import, in load order. */
  instructions: LoadedFile[];
  /** The system prompt, which contains a subagent's memory (`args: ['--agent', name]`). */
  system: string;
  requests: ApiRequest[];
}

export async function observeClaude({
  cwd,
  home,
  env = {},
  args = [],
  tools = [],
}: ObserveOptions): Promise<Observation> {
  const binary = process.env.CLAUDE_CODE_BIN;
  if (!binary) throw new Error('CLAUDE_CODE_BIN is not set. Run these tests with `npm run test:conformance`.');
  const api = await startMockApi(tools);
  const child = spawn(binary, ['-p', 'hi', ...args], {
    cwd,
    stdio: 'ignore',
    timeout: 60_000,
    env: {
      PATH: '/usr/bin:/bin',
      HOME: home,
      ANTHROPIC_API_KEY: 'placeholder',
      ANTHROPIC_BASE_URL: api.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...env,
    },
  });
  const [status] = await once(child, 'exit').finally(api.close);
  const [firstRequest] = api.requests;
  if (!firstRequest) throw new Error(`Claude Code sent no request (exit status ${status}).`);

  const system = extractTexts(firstRequest.system).join('\n');
  const files = getMessageTexts(firstRequest).flatMap(parseLoadedFiles);
  const index = files.find((file) => file.label.includes('auto-memory'));
  return {
    memoryDirectory: /file-based memory[^`]*`([^`]+?)\/?`/.exec(system)?.[1] ?? null,
    index: index ? splitNotice(stripBlockquote(index.text)) : null,
    instructions: files.filter((file) => file !== index),
    system,
    requests: api.requests,
  };
}

/** Returns every text block of `request.messages`, including tool results. */
export function getMessageTexts(request: ApiRequest): string[] {
  return request.messages.flatMap(({ content }) => extractTexts(content));
}

function extractTexts(content: string | ContentBlock[]): string[] {
  return typeof content === 'string'
    ? [content]
    : content.flatMap((block) => block.text ?? extractTexts(block.content ?? []));
}

function parseLoadedFiles(text: string): LoadedFile[] {
  const [, ...parts] = text
    .replace(/\n<\/system-reminder>\s*$/, '')
    .split(/\n\nContents of (\/.*) \(([^()\n]+)\):\n\n/);
  return Array.from({ length: parts.length / 3 }, (_, index) => {
    const [path, label, content] = parts.slice(index * 3);
    return { path, label, text: content };
  });
}

/** Claude Code sends the index as a blockquote, preceded by an explanatory sentence. */
function stripBlockquote(text: string): string {
  return text.replace(/^Each line's.*\n\n/, '').replace(/^> ?/gm, '');
}

function splitNotice(text: string) {
  const offset = text.lastIndexOf('\n\nWARNING: MEMORY.md is ');
  return offset < 0 ? { text, notice: null } : { text: text.slice(0, offset), notice: text.slice(offset + 2) };
}
