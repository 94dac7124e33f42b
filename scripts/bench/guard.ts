// Measures the guard's hooks as complete processes, against Node running an empty script.
import { join } from 'node:path';
import { REPOSITORY_ROOT } from '../programs';
import { createScratch, removeScratch, writeFiles } from '../vscode/scratch';
import { generateTopics } from './fixtures';
import { createProcessTimer, waitForStableMtimes } from './process-timer';
import { roundMetric } from './statistics';

const scratch = createScratch();
const { runNode, measureInterleaved } = createProcessTimer(scratch);
const CLI_PATH = join(REPOSITORY_ROOT, 'dist/cli.js');
const GUARD_PATH = join(scratch.config, 'skills/memory-guard/dist/guard.js');
const buildHookCommand = (event: object) => ({
  args: [GUARD_PATH],
  input: JSON.stringify({ cwd: scratch.project, ...event }),
});
const buildWriteHookCommand = (path: string) =>
  buildHookCommand({ hook_event_name: 'PostToolUse', tool_name: 'Write', tool_input: { file_path: path } });

try {
  const files = generateTopics(200);
  writeFiles(scratch.memory, files);
  writeFiles(scratch.root, { 'empty.js': '' });
  runNode([CLI_PATH, 'guard', 'install']);
  runNode([CLI_PATH, 'fix']);
  waitForStableMtimes();
  const commands = {
    'Node alone': [join(scratch.root, 'empty.js')],
    'session start': buildHookCommand({ hook_event_name: 'SessionStart' }),
    'write outside memory': buildWriteHookCommand(join(scratch.project, 'docs/notes.md')),
    'write to a topic': buildWriteHookCommand(join(scratch.memory, Object.keys(files)[0])),
  };
  const durations = measureInterleaved(...Object.values(commands));
  const rows = Object.keys(commands).map((name, index) => [
    name,
    { duration: roundMetric(durations[index]), overhead: roundMetric(durations[index] - durations[0]) },
  ]);
  console.table(Object.fromEntries(rows));
} finally {
  removeScratch(scratch);
}
