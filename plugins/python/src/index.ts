import { definePlugin } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { recorder } from './recorder/recorder.ts';
import { attach } from './start/attach.ts';
import { catchProcesses } from './start/command.ts';
import { launch } from './start/launch.ts';
import { resolveToolchain, type PythonToolchain } from './toolchain/toolchain.ts';

export default definePlugin<Options, PythonToolchain>({ resolveToolchain, launch, attach, catchProcesses, recorder });
