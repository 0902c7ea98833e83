import { messageOf, wrapDap, type Dap, type DebugProtocol } from 'debugmcp-plugin-api';

/** Outside a frame, pydevd runs statements and gives no result, so the answer comes as an error. */
const ASK = "import os; raise Exception('cwd=' + os.fsencode(os.getcwd()).hex())";

/** Learns the target's working folder, before the host sets any breakpoint. */
export function askWorkingFolder(connection: Dap): { connection: Dap; folder: () => string | undefined } {
  let folder: string | undefined;
  const asking = wrapDap(connection, {
    async event(event, emit) {
      if (event.event === 'initialized') {
        const answer = await connection.request('evaluate', { expression: ASK }).then(() => '', messageOf);
        const hex = /cwd=([\da-f]+)/.exec(answer)?.[1];
        folder = hex && Buffer.from(hex, 'hex').toString().replaceAll('\\', '/').replace(/\/?$/, '/');
      }
      emit(event);
    },
  });
  return { connection: asking, folder: () => folder };
}

/** A `remoteRoot` of "." is that folder, so the host gets and gives the paths in it as `./name`. */
export function relativeTo(folderOf: () => string | undefined, dap: Dap): Dap {
  const outward = (source: DebugProtocol.Source): DebugProtocol.Source =>
    source.path?.startsWith('./') ? { ...source, path: (folderOf() ?? './') + source.path.slice(2) } : source;
  const relative = (path: string): string => {
    const [folder, plain] = [folderOf(), path.replaceAll('\\', '/')];
    return folder && plain.startsWith(folder) ? `./${plain.slice(folder.length)}` : path;
  };
  const inward = (source: DebugProtocol.Source): DebugProtocol.Source =>
    source.path ? { ...source, path: relative(source.path) } : source;
  return wrapDap(dap, {
    event(event, emit) {
      if (event.event !== 'traced') return emit(event);
      const events = event.body.events.map((each) =>
        each.kind === 'entry' && each.file ? { ...each, file: relative(each.file) } : each,
      );
      emit({ ...event, body: { events } });
    },
    requests: {
      setBreakpoints: (args) => dap.request('setBreakpoints', { ...args, source: outward(args.source) }),
      source: ({ source }) => dap.request('source', { source: outward(source) }),
      loadedSources: async (args) => ({ sources: (await dap.request('loadedSources', args)).sources.map(inward) }),
      stackTrace: async (args) => {
        const body = await dap.request('stackTrace', args);
        const stackFrames = body.stackFrames.map((each) => ({ ...each, source: each.source && inward(each.source) }));
        return { ...body, stackFrames };
      },
    },
  });
}
