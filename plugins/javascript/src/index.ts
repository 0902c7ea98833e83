import { definePlugin } from 'debugmcp-plugin-api';
import { attach } from './attach/attach.ts';
import { catchProcesses } from './command/catch-processes.ts';
import { findSource } from './find-source.ts';
import { launch } from './launch/launch.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import type { Options } from './options.ts';
import { recorder } from './recorder/recorder.ts';
import { routineOutput } from './routine-output.ts';
import { resolveToolchain, type NodeToolchain } from './toolchain.ts';

export default definePlugin<Options, NodeToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  launch,
  attach: (request, _toolchain, context) => attach(request, context),
  catchProcesses,
  findSource,
  recorder,
});
