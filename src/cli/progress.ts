// A transient status line on standard error. As in git, it appears only on a terminal and only after a delay.

const INITIAL_DELAY_MS = 500;
const REDRAW_INTERVAL_MS = 100;
const CLEAR_LINE = '\r\u001B[K';

let currentMessage = '';
let timer: NodeJS.Timeout | undefined;
let lastDrawTime = -Infinity;

/** Displays `message` with the elapsed time, until the next output. `message` must contain no text from a file. */
export function showProgress(message: string): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  currentMessage = message;
  timer ??= setInterval(drawProgress, REDRAW_INTERVAL_MS).unref();
  // Synchronous work blocks the timer.
  drawProgress();
}

export function clearProgress(): void {
  clearInterval(timer);
  if (lastDrawTime >= 0) process.stderr.write(CLEAR_LINE);
  [timer, lastDrawTime] = [undefined, -Infinity];
}

function drawProgress(): void {
  const now = performance.now();
  if (now < INITIAL_DELAY_MS || now - lastDrawTime < REDRAW_INTERVAL_MS) return;
  lastDrawTime = now;
  process.stderr.write(`${CLEAR_LINE}${currentMessage} (${Math.floor(now / 1000)} s)`);
}
