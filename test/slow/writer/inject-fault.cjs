// Preloaded into the CLI. Counts its file system calls, and injects `action` at call `callNumber`.
const fs = require('node:fs');

const { callNumber, action, file, text } = JSON.parse(process.env.INJECTED_FAULT);
const WRITE_FUNCTIONS = [
  'writeFileSync',
  'writeSync',
  'appendFileSync',
  'renameSync',
  'unlinkSync',
  'chmodSync',
  'fsyncSync',
];
// A concurrent write can also race with a read.
const READ_FUNCTIONS = ['openSync', 'readSync', 'fstatSync', 'closeSync', 'linkSync'];
const isFailure = action === 'kill' || action === 'disk-full';
let callCount = 0;
let depth = 0;

function injectFault(name, original, [target, data, options]) {
  if (action === 'append') return fs.appendFileSync(file, text);
  if (action === 'rewrite') return fs.writeFileSync(file, text + fs.readFileSync(file, 'utf8'));
  if (name === 'writeFileSync') original(target, data.slice(0, data.length >> 1), options);
  if (action === 'kill') process.kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
}

for (const name of isFailure ? WRITE_FUNCTIONS : [...WRITE_FUNCTIONS, ...READ_FUNCTIONS]) {
  const original = fs[name];
  fs[name] = (...args) => {
    const isOutermost = depth++ === 0;
    try {
      if (isOutermost) callCount++;
      // After ENOSPC, every later write fails too, but unlinks succeed.
      if (
        isOutermost &&
        (callCount === callNumber || (action === 'disk-full' && callCount > callNumber && /write|append/.test(name)))
      )
        injectFault(name, original, args);
      return original(...args);
    } finally {
      depth--;
    }
  };
}

process.on('exit', () => callCount < callNumber && process.stderr.write('NOT REACHED'));
