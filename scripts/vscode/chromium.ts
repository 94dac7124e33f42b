import { existsSync } from 'node:fs';
import { chromium, type Browser } from 'playwright-core';
import { canUseApt, findOnPath, installWithApt } from '../programs';

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: ensureChromium(), args: ['--disable-gpu', '--disable-quic'] });
}

/** Returns the path of Chromium, installing Debian's package if none is found. */
export function ensureChromium(): string {
  const executable = findChromium();
  if (executable) return executable;
  if (!canUseApt()) {
    throw new Error(
      'Tests in code-server require Chromium. Install it (Debian: sudo apt-get install chromium), ' +
        'or set CHROME_PATH to a Chrome or Chromium executable.',
    );
  }
  installWithApt('chromium');
  return '/usr/bin/chromium';
}

function findChromium(): string | undefined {
  return [
    process.env.CHROME_PATH,
    ...['chromium', 'chromium-browser', 'google-chrome'].map(findOnPath),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ].find((path) => path && existsSync(path));
}
