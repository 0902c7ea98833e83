import { definePlugin } from 'debugmcp-plugin-api';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { recorder } from './recorder/recorder.ts';
import { routineOutput } from './routine-output.ts';
import { attach } from './start/attach.ts';
import { catchProcesses } from './start/command.ts';
import { launch } from './start/launch.ts';
import { resolveToolchain, type PythonToolchain } from './toolchain/toolchain.ts';

export default definePlugin<Options, PythonToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  launch,
  attach,
  catchProcesses,
  recorder,
});
