import { isExecutable } from 'debugmcp-native';
import { definePlugin, fileContains } from 'debugmcp-plugin-api';
import { catchProcesses } from './command/catch.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { recorder } from './recording/recorder.ts';
import { attach, launch } from './start.ts';
import { resolveToolchain, type CobolToolchain } from './toolchain.ts';

export default definePlugin<Options, CobolToolchain>({
  resolveToolchain,
  translateLaunchEntry,
  launch,
  attach,
  catchProcesses,
  recorder,
  recognize: async (path) =>
    isExecutable(path) && (await fileContains(path, ['cob_module_global_enter'])) ? 'certain' : undefined,
});
