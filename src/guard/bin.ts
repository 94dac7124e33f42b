// The hook's executable. Most writes are outside any memory directory, so it filters those without loading the rest.
// On any error it exits with 0 and no output, so that the session continues unaffected.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { HookInput, runHook } from './hook';

process.on('uncaughtException', () => process.exit(0));

const input = JSON.parse(readFileSync(0, 'utf8')) as HookInput;
if (input.hook_event_name === 'SessionStart' || mayBeMemoryFile(input.tool_input?.file_path ?? '')) {
  process.getBuiltinModule('node:module').enableCompileCache();
  const hook = require(join(__dirname, 'guard-hook.js')) as { runHook: typeof runHook };
  void hook.runHook(input).then((output) => output && process.stdout.write(JSON.stringify(output)));
}

function mayBeMemoryFile(file: string): boolean {
  if (!/\.md$/i.test(file)) return false;
  for (let directory = dirname(file); directory !== dirname(directory); directory = dirname(directory))
    if (/^(agent-)?memory(-local)?$/.test(basename(directory)) || existsSync(join(directory, 'MEMORY.md'))) return true;
  return false;
}
