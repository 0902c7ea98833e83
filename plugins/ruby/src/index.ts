import { definePlugin } from 'debugmcp-plugin-api';
import { attach } from './attach.ts';
import { catchProcesses } from './catch.ts';
import { launch } from './launch.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { recorder } from './recorder.ts';
import { routineOutput } from './routine-output.ts';
import { resolveToolchain, type RubyToolchain } from './toolchain.ts';

export default definePlugin<Options, RubyToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  launch,
  attach,
  catchProcesses,
  recorder,
});
