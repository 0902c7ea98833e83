import { definePlugin, requireAddress, whileAlive } from 'debugmcp-plugin-api';
import { catchProcesses } from './command/catch-processes.ts';
import { JavaEngine } from './engine.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import { agentOption } from './launch/agent.ts';
import { programFor } from './launch/program.ts';
import { STREAM_ARGS, withUtf8 } from './launch/build-context.ts';
import type { Options } from './options.ts';
import { recorder } from './recorder/recorder.ts';
import { routineOutput } from './routine-output.ts';
import { findSource } from './sources/find-source.ts';
import { Sources } from './sources/sources.ts';
import { resolveToolchain, type Jdk } from './toolchain.ts';
import { Connection } from './wire/connection.ts';

export default definePlugin<Options, Jdk>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  findSource,
  catchProcesses,
  recorder,

  async launch(request, jdk, context) {
    const { cwd, pathMappings } = request;
    const [program, { port, connection }] = await Promise.all([programFor(request, jdk, context), context.listen()]);
    const args = [agentOption(port), ...STREAM_ARGS, ...program.args];
    const launched = await context.spawn(jdk.java, args, { cwd, env: withUtf8(request.env) });
    const wire = await whileAlive(
      launched,
      connection.then((socket) => Connection.open(socket)),
    );
    const folders = [...program.sourceFolders, ...pathMappings.map(({ localRoot }) => localRoot)];
    const sources = new Sources(folders, program.sourceFiles);
    const { testMethods, isSourceMode } = program;
    const options = {
      sources,
      launched,
      testMethods,
      isSourceMode,
      jdk: { cwd, env: request.env, executablePath: jdk.java },
    };
    return new JavaEngine(wire, { ...request, ...options }, context).plan;
  },

  async attach(request, { cwd, search }, context) {
    const wire = await Connection.open(await context.connect(requireAddress(request)));
    const { sourcePaths, pathMappings } = request;
    const given = [
      ...sourcePaths,
      ...(context.options.sourcePaths ?? []),
      ...pathMappings.map(({ localRoot }) => localRoot),
    ];
    const sources = new Sources(given.length > 0 ? given : [cwd]);
    return new JavaEngine(wire, { ...request, sources, cwd, jdk: search }, context).plan;
  },
});
