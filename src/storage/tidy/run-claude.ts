import { execFile, type ExecFileException } from 'node:child_process';
import { join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { t } from '@vscode/l10n';
import { UserError } from '../../core/errors';
import { asText, isRecord, parseJson } from '../../core/json';
import type { ClaudeClient } from '../../core/planners/tidy/tidy';
import { truncateText } from '../../core/text/truncate';
import { listFileNames, tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { findProgram, splitSearchPath } from '../programs';

export interface ClaudeCommand {
  program: string;
  /** The settings of this directory select the provider and the model. */
  cwd: string;
  env: HostEnvironment['env'];
}

const TIMEOUT_MS = 15 * 60_000;
const MAX_DETAIL_LENGTH = 300;
const EDITOR_DIRECTORIES = ['.vscode', '.vscode-insiders', '.vscode-server', '.cursor', '.local/share/code-server'];
/** Disables tools, MCP servers, hooks, memory and the transcript, so that the process can only respond. */
const ISOLATION_FLAGS = ['--tools', '', '--no-session-persistence', '--safe-mode', '--strict-mcp-config'];

export function createClaudeClient({ program, cwd, env }: ClaudeCommand, signal?: AbortSignal): ClaudeClient {
  // Without this variable, an `@file` in a memory would attach that file.
  const childEnv = { ...env, CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' };
  const options = { cwd, env: childEnv, signal, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26, windowsHide: true };
  return async ({ system, text, schema }) => {
    const jsonSchema = JSON.stringify({ ...toJsonSchema(schema), $schema: undefined });
    const args = ['-p', '--output-format', 'json', ...ISOLATION_FLAGS, '--json-schema', jsonSchema];
    const [error, stdout, stderr] = await new Promise<[ExecFileException | null, string, string]>((resolve) => {
      const child = execFile(program, [...args, '--system-prompt', system], options, (...outcome) => resolve(outcome));
      // Ignores EPIPE: a process that exits before reading its input reports the cause in its output.
      child.stdin?.on('error', () => undefined).end(text);
    });
    signal?.throwIfAborted();
    // With `verbose` in the user's settings, the result is the last element of an array of messages.
    const lastMessage = [parseJson(stdout)].flat().at(-1);
    const result = isRecord(lastMessage) ? lastMessage : undefined;
    if (!error && result && !result.is_error) return result.structured_output;
    if (error?.killed)
      throw new UserError('claude-failed', t('Timed out after {0} ms waiting for {1}.', TIMEOUT_MS, program));
    const detail =
      asText(result?.result) || asText(result?.subtype) || stderr.trim() || stdout.trim() || String(error?.code ?? '');
    throw new UserError('claude-failed', describeFailure(program, truncateText(detail, MAX_DETAIL_LENGTH)));
  };
}

function describeFailure(program: string, detail: string): string {
  if (/log ?in|logged|api key|authenticat/i.test(detail))
    return t('Claude Code is not logged in. Run “claude”, log in, and try again. Output: {0}', detail);
  if (/unknown option/i.test(detail))
    return t('This version of Claude Code is too old. Run “claude update”. Output: {0}', detail);
  return t('Claude Code ({0}) failed: {1}', program, detail);
}

/** Returns the path of the user's `claude`. `extensionPath` is the directory of Claude Code's VS Code extension. */
export function findClaude(host: HostEnvironment, extensionPath?: string): string {
  const { home, platform, env } = host;
  const fileName = platform === 'win32' ? 'claude.exe' : 'claude';
  const extensionPaths = EDITOR_DIRECTORIES.map((name) => join(home, name, 'extensions')).flatMap((directory) =>
    listFileNames(directory)
      .filter((name) => name.startsWith('anthropic.claude-code-'))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(directory, name)),
  );
  if (extensionPath) extensionPaths.unshift(extensionPath);
  const fallbackPaths = [
    join(home, '.local', 'bin', fileName),
    // On Windows, npm puts only a script on the PATH, which would require a shell.
    ...splitSearchPath(env).map((path) => join(path, 'node_modules/@anthropic-ai/claude-code/bin/claude.exe')),
    ...extensionPaths.map((path) => join(path, 'resources', 'native-binary', fileName)),
  ];
  const program = findProgram(host, 'claude') ?? fallbackPaths.find((path) => tryStat(path)?.isFile());
  if (program) return program;
  const message = t(
    'Claude Code was not found, on the PATH or in its VS Code extension. Install it, or use Make It Fit, which needs no model.',
  );
  throw new UserError('missing-program', message);
}
