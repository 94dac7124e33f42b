export const COMMON_OPTIONS = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning', metafile: true };

/** The target is VS Code's embedded Node.js, which runs the extension and the libraries. */
export const NODE_OPTIONS = { ...COMMON_OPTIONS, platform: 'node', target: 'node22', mainFields: ['module', 'main'] };
