import { basename, join } from 'node:path';
import { attachBinary, catchBinaries, isExecutable, launchBinary } from 'debugmcp-native';
import { definePlugin, fileContains } from 'debugmcp-plugin-api';
import { dialect } from './dialect.ts';
import type { Options } from './options.ts';
import { prepare } from './prepare.ts';
import { resolveToolchain, type RustToolchain } from './toolchain.ts';

/** The standard library's paths, in the messages of its panics. They outlast stripping. */
const RUST_MARKERS = ['/library/core/src/', '\\library\\core\\src\\'];

export default definePlugin<Options, RustToolchain>({
  resolveToolchain,

  async launch(request, toolchain, context) {
    const prepared = { ...request, ...(await prepare(request, toolchain, context)) };
    return launchBinary(prepared, toolchain.engine, context, dialect);
  },

  attach: (request, { engine }, context) => attachBinary(request, engine, context, dialect),

  catchProcesses: (request, context) =>
    catchBinaries(request, context, { language: 'rust', dialect, sources: /\.rs$/ }),

  async recognize(path) {
    const manifest = basename(path) === 'Cargo.toml' ? path : join(path, 'Cargo.toml');
    const isRust = isExecutable(path)
      ? fileContains(path, RUST_MARKERS)
      : fileContains(manifest, ['[package', '[workspace']);
    return (await isRust) ? 'certain' : undefined;
  },
});
