import { definePlugin } from 'debugmcp-plugin-api';
import { attach } from './attach/attach.ts';
import { catchProcesses } from './command/catch.ts';
import { launch } from './launch/launch.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { recognize } from './recognize.ts';
import { recorder } from './recording/recorder.ts';
import { routineOutput } from './routine-output.ts';
import { resolveToolchain, type GoToolchain } from './toolchain.ts';

export default definePlugin<Options, GoToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  launch,
  attach,
  catchProcesses,
  recognize,
  recorder,
});
