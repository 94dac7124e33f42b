// Preloaded into the CLI to simulate a file system without hard links, such as FAT or a network share.
require('node:fs').linkSync = () => {
  throw Object.assign(new Error('EISDIR: illegal operation on a directory, link'), { code: 'EISDIR' });
};
