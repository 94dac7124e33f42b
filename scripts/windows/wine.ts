// Runs Windows' Node on Linux under Wine. Vitest requires Wine 10, so Wine is installed in a Debian 13 chroot.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CACHE_DIRECTORY,
  canUseApt,
  findOnPath,
  installFromConda,
  installWithApt,
  REPOSITORY_ROOT,
  runProgram,
} from '../programs';

/** The newest win-64 build on conda-forge. test/support/override-node-version.cjs lets the CLI start on it. */
const NODE_VERSION = '22.22.2';
const WINE_CRASH_EXIT_CODE = 75;
const MAX_ATTEMPTS = 4;
const CHECKOUT_PATHS = [
  'dist',
  'docs',
  'media',
  'scripts',
  'src',
  'test',
  '.oxlintrc.json',
  'package.json',
  'package.nls.json',
  'package.nls.ja.json',
  'tsconfig.json',
  'vitest.config.mts',
];

const CHROOT_DIRECTORY = join(CACHE_DIRECTORY, 'debian-wine');
const DRIVE_C = join(CHROOT_DIRECTORY, 'wine/drive_c');

/** Installs Wine, Node and the npm packages if missing, and copies the checkout with its last build to `C:\checkout`. */
export function prepareWine(): void {
  if (!canUseApt()) throw new Error('The Windows tests require root on Debian or Ubuntu to create and enter a chroot.');
  if (!existsSync(join(DRIVE_C, 'node.exe'))) installWine();
  const checkout = join(DRIVE_C, 'checkout');
  for (const name of CHECKOUT_PATHS) {
    rmSync(join(checkout, name), { recursive: true, force: true });
    cpSync(join(REPOSITORY_ROOT, name), join(checkout, name), { recursive: true });
  }
  mapDrive();
  const lockfile = readFileSync(join(REPOSITORY_ROOT, 'package-lock.json'), 'utf8');
  const installedLockfilePath = join(checkout, 'node_modules/installed-lock.json');
  if (existsSync(installedLockfilePath) && readFileSync(installedLockfilePath, 'utf8') === lockfile) return;
  writeFileSync(join(checkout, 'package-lock.json'), lockfile);
  runProgram(
    'npm',
    'ci',
    '--prefix',
    checkout,
    '--ignore-scripts',
    '--os=win32',
    '--cpu=x64',
    '--no-audit',
    '--no-fund',
  );
  writeFileSync(installedLockfilePath, lockfile);
}

/** Runs `node.exe` in `C:\checkout`, streams its output, and returns its exit code. */
export function runWindowsNode(...args: string[]): number {
  // Windows programs cannot write to a Unix pipe, so the output is redirected to a file.
  const script = `cd /wine/drive_c/checkout; : >/tmp/output
    wine 'C:\\node.exe' "$@" </dev/null >/tmp/output 2>&1 & node=$!
    tail -n +1 -f --pid=$node /tmp/output & tail=$!
    while kill -0 $tail 2>/dev/null; do grep -q 'wineserver crashed' /tmp/output && exit ${WINE_CRASH_EXIT_CODE}; sleep 1; done
    wait $node`;
  for (let attempt = 1; ; attempt++) {
    const status = runInChroot(script, args);
    // Retry only after a wineserver crash, which is unrelated to the product. Test failures are never retried.
    if (status !== WINE_CRASH_EXIT_CODE || attempt === MAX_ATTEMPTS) return status;
    console.log('wineserver crashed. Retrying this group.');
  }
}

function installWine(): void {
  if (!findOnPath('debootstrap')) installWithApt('debootstrap');
  console.log(`Installing Debian 13 with Wine into ${CHROOT_DIRECTORY}`);
  rmSync(CHROOT_DIRECTORY, { recursive: true, force: true });
  mkdirSync(CHROOT_DIRECTORY, { recursive: true });
  // The mount namespace ensures that an interrupted debootstrap leaves no mounts in the chroot.
  const command = ['debootstrap', '--variant=minbase', '--include=wine,wine64,iproute2', 'trixie', CHROOT_DIRECTORY];
  const { status, stdout } = spawnSync('unshare', ['--mount', ...command], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`debootstrap failed:\n${stdout.slice(-2000)}`);
  if (runInChroot('wineboot --init && wine winecfg -v win10 && wineserver --wait') !== 0)
    throw new Error(`Failed to initialize the Wine prefix in ${CHROOT_DIRECTORY}.`);
  cpSync(join(installFromConda('nodejs', NODE_VERSION, 'win-64'), 'node.exe'), join(DRIVE_C, 'node.exe'));
}

/** Maps `L:` and `M:` to one directory, so that `M:` resolves to `L:` as a mapped drive resolves to its target. */
function mapDrive(): void {
  mkdirSync(join(DRIVE_C, 'share/mapped'), { recursive: true });
  for (const drive of ['l:', 'm:'].map((letter) => join(CHROOT_DIRECTORY, 'wine/dosdevices', letter)))
    if (!existsSync(drive)) symlinkSync('../drive_c/share', drive);
}

/** Runs `script` with loopback networking only. The PID namespace kills all Wine processes when it exits. */
function runInChroot(script: string, args: string[] = []): number {
  const enterChroot = `mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" sh -c "$@"`;
  const namespaceArgs = ['--net', '--mount', '--pid', '--fork', '--kill-child'];
  const env = {
    PATH: '/usr/sbin:/usr/bin:/sbin:/bin',
    HOME: '/root',
    LC_ALL: 'C.UTF-8',
    NO_COLOR: '1',
    XDG_RUNTIME_DIR: '/tmp',
    WINEPREFIX: '/wine',
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree=;mshtml=',
  };
  const command = [
    ...namespaceArgs,
    'sh',
    '-c',
    enterChroot,
    CHROOT_DIRECTORY,
    `ip link set lo up; ${script}`,
    'sh',
    ...args,
  ];
  const timeoutOptions = { timeout: 30 * 60_000, killSignal: 'SIGKILL' } as const;
  return spawnSync('unshare', command, { env, stdio: ['ignore', 'inherit', 'inherit'], ...timeoutOptions }).status ?? 1;
}
