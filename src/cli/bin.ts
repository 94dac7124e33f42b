// The executable. It is compiled for old versions of Node, so that they reach the version check.
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { engines } from '../../package.json';

const MIN_NODE_MAJOR = Number(engines.node.replace('>=', ''));
const EXIT_CODE_ERROR = 2;

if (Number.parseInt(process.versions.node) < MIN_NODE_MAJOR) {
  process.stderr.write(
    `memory-explorer requires Node.js ${MIN_NODE_MAJOR} or later, but this is Node.js ${process.versions.node}.\n`,
  );
  process.exitCode = EXIT_CODE_ERROR;
} else {
  // Node exits with 1 after a crash, but 1 means that problems were found.
  process.on('uncaughtException', (error) => {
    process.stderr.write(`${error.stack ?? String(error)}\n`);
    process.exit(EXIT_CODE_ERROR);
  });
  enableCompileCache();
  // check.js is the same program without the other commands' handlers, so it loads faster.
  require(join(__dirname, 'cli', process.argv[2] === 'check' ? 'check.js' : 'main.js'));
}
