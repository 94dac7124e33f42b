// Parses transcript messages, and extracts Claude's reads and writes of notes from their tool calls.
import { asText, isRecord, parseJson, getValueAtPath } from '../../json';
import { isMarkdown } from '../../model/paths';
import { isWithin, getPathModule, type Platform } from '../paths';

export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

/** A transcript line of type `user` or `assistant`. */
export interface Message {
  role: 'user' | 'assistant';
  time: number;
  cwd?: string;
  /** Excludes thinking, tool results, and text that Claude Code injects into a prompt. */
  text: string;
  calls: ToolCall[];
  results: { callId: string; isError: boolean }[];
}

/** Returns undefined for an unrecognized `line`, which is not an error because the format is undocumented. */
export function parseMessage(line: string): Message | undefined {
  const row = parseJson(line);
  if (!isRecord(row) || (row.type !== 'user' && row.type !== 'assistant')) return undefined;
  const time = Date.parse(asText(row.timestamp));
  if (Number.isNaN(time)) return undefined;
  const content = getValueAtPath(row, ['message', 'content']);
  const blocks = Array.isArray(content) ? content.filter(isRecord) : [{ type: 'text', text: content }];
  const textBlocks = row.isMeta || row.isCompactSummary ? [] : blocks.filter(({ type }) => type === 'text');
  const texts = textBlocks.map(({ text }) => asText(text)).filter((text) => !text.startsWith('<system-reminder>'));
  return {
    role: row.type,
    time,
    cwd: asText(row.cwd) || undefined,
    text: texts.join('\n\n').trim(),
    calls: blocks.flatMap(({ type, id, name, input }) =>
      type === 'tool_use' && isRecord(input) ? { id: asText(id), name: asText(name), input } : [],
    ),
    results: blocks.flatMap((block) =>
      block.type === 'tool_result' ? { callId: asText(block.tool_use_id), isError: block.is_error === true } : [],
    ),
  };
}

/** One read or write of a note by Claude. It is stored in the transcript cache. */
export interface FileAccess {
  kind: 'read' | 'write';
  /** Relative to the memory directory. */
  path: string;
  /** The tool call's id. */
  call: string;
  time: number;
}

/** The inputs for recognizing a path inside the memory directory. */
export interface MemoryPaths {
  /** The memory directory's path, real path and former paths. */
  directories: readonly string[];
  home: string;
  platform: Platform;
}

const WRITE_TOOLS = new Set(['Write', 'Edit', 'MultiEdit']);
const SHELL_READERS = new Set(['cat', 'head', 'tail', 'sed', 'grep', 'rg', 'bat', 'nl', 'less']);
const POWERSHELL_READERS = new Set(['get-content', 'gc', 'cat', 'type', 'select-string', 'sls', 'rg']);
const CD_COMMANDS = new Set(['cd', 'set-location', 'sl', 'chdir']);
const HOME_PREFIX = /^(~|\$HOME|\$env:USERPROFILE)(?=[\\/])/i;

export function extractFileAccesses({ calls, cwd, time }: Message, memoryPaths: MemoryPaths): FileAccess[] {
  const { directories, home, platform } = memoryPaths;
  const { resolve, sep } = getPathModule(platform);
  return calls.flatMap((call) => {
    const kind = WRITE_TOOLS.has(call.name) ? 'write' : 'read';
    return [...new Set(listAccessedFiles(call, cwd ?? home, memoryPaths))].flatMap((file): FileAccess[] => {
      const directory = isMarkdown(file) && directories.find((name) => isWithin(file, name, platform));
      if (!directory) return [];
      const path = file.split(sep).slice(resolve(directory).split(sep).length).join('/');
      return [{ kind, path, call: call.id, time }];
    });
  });
}

/** For a script such as `cd memory && cat a.md`, returns the files that it prints. Expands no globs or variables. */
function listAccessedFiles({ name, input }: ToolCall, cwd: string, { home, platform }: MemoryPaths): string[] {
  let directory = cwd;
  const resolvePath = (path: string): string => {
    // Git Bash spells C:\me as /c/me.
    const nativePath = platform === 'win32' ? path.replace(/^\/([a-z])(?=\/)/i, '$1:') : path;
    const expandedPath = nativePath.replace(HOME_PREFIX, () => home);
    return getPathModule(platform).resolve(directory, expandedPath);
  };
  if (name === 'Grep') return [resolvePath(asText(input.path))];
  if (name === 'Read' || WRITE_TOOLS.has(name)) return [resolvePath(asText(input.file_path))];
  if (name !== 'Bash' && name !== 'PowerShell') return [];
  const readers = name === 'Bash' ? SHELL_READERS : POWERSHELL_READERS;
  const commands = asText(input.command).split(/[;&|\n]/);
  return commands.flatMap((command) => {
    const [beforeRedirection = ''] = command.split('>', 1);
    const words = beforeRedirection.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? [];
    const [program = '', ...operands] = words.map((word) => word.replace(/^["']|["']$/g, ''));
    if (CD_COMMANDS.has(program.toLowerCase()))
      directory = resolvePath(operands.find((word) => !word.startsWith('-')) ?? '');
    const editsInPlace = program === 'sed' && operands.some((word) => word.startsWith('-i'));
    return readers.has(program.toLowerCase()) && !editsInPlace ? operands.map(resolvePath) : [];
  });
}

/** Returns the text that a Write, Edit or MultiEdit call inserts. */
export function getWrittenText({ input }: ToolCall): string {
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [input];
  return asText(input.content) || edits.map((edit) => asText(getValueAtPath(edit, ['new_string']))).join('\n');
}
