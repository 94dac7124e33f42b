// `npm run bench` runs every benchmark. `npm run bench -- cli 200` runs one, on the fixtures whose names match.
// `cli` also accepts the path of a memory directory, and measures a copy of it.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { buildExtension } from '../package';
import { runProgram } from '../programs';

const BENCHMARKS = ['cli', 'editor', 'all-memory', 'transcripts', 'history', 'guard'];

const [selectedName, ...args] = process.argv.slice(2);
buildExtension();
console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.version}. Times are in ms.`);
for (const name of selectedName ? [selectedName] : BENCHMARKS) {
  console.log(`\n${name}`);
  runProgram(process.execPath, require.resolve('tsx/cli'), join(__dirname, `${name}.ts`), ...args);
}
