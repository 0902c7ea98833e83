import { wrapDap, type Dap, type DebugProtocol, type PathMapping } from 'debugmcp-plugin-api';

/** Gives the engine the target's paths, and the host its own. */
export function mapPaths(dap: Dap, mappings: PathMapping[]): Dap {
  if (mappings.length === 0) return dap;
  const outward = mappings.map(({ localRoot, remoteRoot }): Roots => [localRoot, remoteRoot]);
  const inward = mappings.map(({ localRoot, remoteRoot }): Roots => [remoteRoot, localRoot]);
  const move = (source: DebugProtocol.Source, roots: Roots[]): DebugProtocol.Source =>
    source.path ? { ...source, path: rebase(source.path, roots) } : source;
  return wrapDap(dap, {
    event(event, emit) {
      if (event.event === 'traced') {
        const events = event.body.events.map((each) =>
          each.kind === 'entry' && each.file ? { ...each, file: rebase(each.file, inward) } : each,
        );
        return emit({ ...event, body: { events } });
      }
      if (event.event !== 'stopped' || !event.body.accessedAt) return emit(event);
      const { file, line } = event.body.accessedAt;
      emit({ ...event, body: { ...event.body, accessedAt: { file: rebase(file, inward), line } } });
    },
    requests: {
      setBreakpoints: (args) => dap.request('setBreakpoints', { ...args, source: move(args.source, outward) }),
      source: ({ source }) => dap.request('source', { source: move(source, outward) }),
      stackTrace: async (args) => {
        const body = await dap.request('stackTrace', args);
        const stackFrames = body.stackFrames.map((each) => ({
          ...each,
          source: each.source && move(each.source, inward),
        }));
        return { ...body, stackFrames };
      },
      loadedSources: async (args) => {
        const { sources } = await dap.request('loadedSources', args);
        return { sources: sources.map((source) => move(source, inward)) };
      },
    },
  });
}

type Roots = [from: string, to: string];

/** Moves a path from the longest root that holds it. Either side may be a Windows path. */
export function rebase(path: string, roots: Roots[]): string {
  const parts = segments(path);
  for (const [from, to] of roots.toSorted(([a], [b]) => b.length - a.length)) {
    const prefix = segments(from);
    const fold = (part = ''): string => (isWindows(from) ? part.toLowerCase() : part);
    if (prefix.some((part, index) => fold(part) !== fold(parts[index]))) continue;
    const separator = isWindows(to) ? '\\' : '/';
    return [to.replace(/[\\/]+$/, ''), ...parts.slice(prefix.length)].join(separator) || separator;
  }
  return path;
}

function isWindows(path: string): boolean {
  return /^([a-z]:|\\\\)/i.test(path);
}

function segments(path: string): string[] {
  return isWindows(path) ? path.replace(/[\\/]+$/, '').split(/[\\/]/) : path.replace(/\/+$/, '').split('/');
}
