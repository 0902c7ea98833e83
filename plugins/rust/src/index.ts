import { basename, join } from 'node:path';
import { attachBinary, catchBinaries, isExecutable, launchBinary, recordBinaries, recordable } from 'debugmcp-native';
import { definePlugin, fileContains } from 'debugmcp-plugin-api';
import { dialect } from './dialect.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { prepare } from './prepare.ts';
import { routineOutput } from './routine-output.ts';
import { findBuilders, resolveToolchain, type RustToolchain } from './toolchain.ts';

/** The standard library's paths, in the messages of its panics. They outlast stripping. */
const RUST_MARKERS = ['/library/core/src/', '\\library\\core\\src\\'];

export default definePlugin<Options, RustToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,

  async launch(request, toolchain, context) {
    const prepared = { ...request, ...(await prepare(request, toolchain, context)) };
    return launchBinary(prepared, toolchain.engine, context, dialect);
  },

  attach: (request, { engine }, context) => attachBinary(request, engine, context, dialect),

  catchProcesses: (request, context) =>
    catchBinaries(request, context, { language: 'rust', dialect, sources: /\.rs$/ }),

  recorder: {
    async prepare(request, context) {
      const hook = await recordBinaries(request, context, { language: 'rust', rebuild: dialect.rebuild });
      // Hot code backs off in all threads at once, so one test would spend another's budget.
      return request.env.RUST_TEST_THREADS ? hook : { ...hook, set: { ...hook.set, RUST_TEST_THREADS: '1' } };
    },
    async command(request, context) {
      const { program, args, env, cwd } = {
        ...request,
        ...(await prepare(request, await findBuilders(request, context), context)),
      };
      return { argv: [recordable(program), ...args], env, cwd };
    },
  },

  async recognize(path) {
    const manifest = basename(path) === 'Cargo.toml' ? path : join(path, 'Cargo.toml');
    const isRust = isExecutable(path)
      ? fileContains(path, RUST_MARKERS)
      : fileContains(manifest, ['[package', '[workspace']);
    return (await isRust) ? 'certain' : undefined;
  },
});
