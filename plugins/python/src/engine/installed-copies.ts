import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { wrapDap, type Dap } from 'debugmcp-plugin-api';

/**
 * tox and `pip install .` run a copy of the project. A file of it that is the same as its source, byte for byte, gets
 * the source's breakpoints and is shown as the source.
 */
export function withInstalledCopies(dap: Dap, roots: string[], libraries: string[]): Dap {
  const sources = roots.flatMap((root) => [join(root, 'src'), join(root, 'lib'), root]);
  const sourceOf = twinFinder(libraries, sources);
  const copyOf = twinFinder(sources, libraries);
  return wrapDap(dap, {
    event(event, emit) {
      if (event.event !== 'traced') return emit(event);
      const events = event.body.events.map((each) =>
        each.kind === 'entry' ? { ...each, file: sourceOf(each.file ?? '') ?? each.file } : each,
      );
      emit({ ...event, body: { events } });
    },
    requests: {
      async setBreakpoints(args) {
        const path = copyOf(args.source.path ?? '');
        if (path) await dap.request('setBreakpoints', { ...args, source: { path } });
        return dap.request('setBreakpoints', args);
      },
      async stackTrace(args) {
        const body = await dap.request('stackTrace', args);
        const stackFrames = body.stackFrames.map((frame) => {
          const path = sourceOf(frame.source?.path ?? '');
          return path ? { ...frame, source: { path } } : frame;
        });
        return { ...body, stackFrames };
      },
    },
  });
}

/** Finds a file at the same place under one of the other folders. The answer is kept, as the source may be edited. */
function twinFinder(from: string[], to: string[]): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return (path) => {
    if (!known.has(path)) {
      const names = from.filter((folder) => path.startsWith(folder + sep)).map((folder) => path.slice(folder.length));
      const candidates = names.flatMap((name) => to.map((folder) => join(folder, name)));
      known.set(
        path,
        candidates.find((other) => other !== path && isSame(other, path)),
      );
    }
    return known.get(path);
  };
}

function isSame(a: string, b: string): boolean {
  try {
    return readFileSync(a).equals(readFileSync(b));
  } catch {
    return false;
  }
}
