// The plugin's generated files, and the status messages that the editor and the command line share.
import { t } from '@vscode/l10n';
import { engines, version } from '../../../package.json';
import { OPERATIONS_GUIDE, TIDYING_ADVICE } from '../planners/plan/schema';
import { GUARD_NAME } from './command';

export const MANIFEST_PATH = '.claude-plugin/plugin.json';
export const HOOKS_PATH = 'hooks/hooks.json';

/** Returns the contents by relative path. The hooks come last, to be written after everything that they run. */
export function buildPluginFiles(program: string, cliCommand: string, isRecording: boolean): Record<string, string> {
  const args = ['${CLAUDE_PLUGIN_ROOT}/dist/guard.js', ...(isRecording ? [] : ['--no-recording'])];
  const createHooks = (timeout: number): object[] => [{ type: 'command', command: program, args, timeout }];
  const description = 'Keeps MEMORY.md whole, and records every change to the memory. Installed by Memory Explorer.';
  const events = {
    SessionStart: [{ hooks: createHooks(20) }],
    PostToolUse: [{ matcher: 'Write|Edit|MultiEdit', hooks: createHooks(10) }],
  };
  const manifest = { name: GUARD_NAME, version, description, author: { name: 'Memory Explorer' } };
  return {
    [MANIFEST_PATH]: JSON.stringify(manifest, null, 2),
    'skills/tidy-memory/SKILL.md': buildSkill(cliCommand),
    [HOOKS_PATH]: JSON.stringify({ hooks: events }, null, 2),
  };
}

function buildSkill(cliCommand: string): string {
  return `---
name: tidy-memory
description: Shrink, compact or tidy the auto memory (MEMORY.md and its topic files) without losing text. Use it when MEMORY.md is near or over its limit, when told to compact the index, or when the user asks to tidy the memory.
---

Do not rewrite MEMORY.md, and drop no entry. Write a plan, and a program moves the text verbatim.

1. Run \`${cliCommand} blocks\`. For another memory than this project's, such as a subagent's, add its folder to each command.
2. Write the plan to a temporary file outside the memory: \`{"version":1,"state":"<as printed>","steps":[…]}\`.
3. Run \`${cliCommand} apply FILE\`. If it refuses, nothing was written: correct the steps that it names. If the index is still cut off, start again from 1.
4. Tell the user what moved. \`${cliCommand} undo\` takes it back.

## Steps

${OPERATIONS_GUIDE}

## What to move

${TIDYING_ADVICE}
`;
}

export const MIN_GUARD_NODE_MAJOR = Number(engines.node.replace('>=', ''));

export interface GuardStatus {
  state: 'active' | 'not-installed' | 'disabled' | 'missing-files' | 'missing-node';
  path: string;
  version?: string;
}

export function describeGuardStatus({ state, path, version = '' }: GuardStatus): string {
  if (state === 'not-installed') return t('The guard is not installed.');
  const summary = t('The guard {0} is installed in {1}.', version, path);
  const problems = {
    disabled: t('Your Claude Code settings turn it off.'),
    'missing-files': t('Some of its files are missing. Install it again.'),
    'missing-node': describeMissingNode(),
  };
  return state === 'active' ? summary : `${summary} ${problems[state]}`;
}

export function describeMissingNode(): string {
  return t('The guard requires Node.js {0} or later, which was not found on PATH.', MIN_GUARD_NODE_MAJOR);
}

export function describeGuardInstallation(path: string): string {
  return t('The guard is in {0}. It works from Claude Code’s next start.', path);
}

export function describeGuardRemoval(isRemoved: boolean): string {
  if (!isRemoved) return t('The guard is not installed.');
  return t('Removed the guard. Your memory and its history are as they were.');
}
