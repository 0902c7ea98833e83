import {
  customEvent,
  noSuchTest,
  withTopFrames,
  wrapDap,
  type Body,
  type ChildrenPage,
  type CodeKind,
  type Dap,
  type Plan,
  type Variable,
} from 'debugmcp-plugin-api';
import { runtimePath } from './runtime.ts';

/** Installed gems and the standard library. The engine reads the same pattern. */
export const LIBRARY = /\/lib(64)?\/ruby\/|\/share\/ruby\/|\/gems\/[^/]+-(\d+\.[^/]+|[\da-f]{12})\//;
/** What starts a program or a test. */
const STARTERS = [
  /^-e$|\/(exe|bin)\/(rdbg|bundler?|rake|rspec)[\d.]*$/,
  /\/(rspec-(core|support|expectations)|minitest|test-unit|rake|bundler)-\d[^/]*\//,
  /\/ruby\/[\d.]+\/bundler\/(?!gems\/)/,
];

/** A plan for a connection to the engine in the program, launched or attached. */
export function planFor(engine: Dap, config: Record<string, unknown>): Plan {
  // The engine's own requests. It answers `evaluate` with a variable.
  const ask = <T>(command: string, args: object): Promise<T> => engine.request(command, args) as Promise<T>;
  let lastSources: Body<'loadedSources'> | undefined;
  const dap = wrapDap(withTopFrames(engine), {
    requests: {
      evaluate: async (args) => {
        const { value, ...rest } = await ask<Variable>('evaluate', args);
        return { ...rest, result: value };
      },
      loadedSources: (args) =>
        engine.request('loadedSources', args).catch((error: Error) => lastSources ?? Promise.reject(error)),
    },
    event(event, emit) {
      const sources = customEvent<Body<'loadedSources'>>(event, 'lastSources');
      const missing = customEvent<{ name: string; known: string[] }>(event, 'noSuchTest');
      if (sources) lastSources = sources;
      else if (missing) emit({ event: 'failed', body: { error: noSuchTest(missing.name, missing.known) } });
      else emit(event);
    },
  });
  return {
    dap,
    config: { ...config, library: LIBRARY.source },
    exceptionFilters: { uncaught: ['uncaught'], all: ['raised', 'uncaught'] },
    mapVariables: {
      children: ({ parent: { variablesReference }, start, count }) =>
        ask<ChildrenPage>('children', { variablesReference, start, count }),
    },
    classify,
    returnValue: async () => (await engine.request('returnValue', {})).variable,
    conditions: {
      // The line break ends a trailing comment.
      toBoolean: (condition) => `(${condition}\n) ? true : false`,
    },
  };
}

function classify({ path }: { path?: string }): CodeKind {
  if (!path || STARTERS.some((starter) => starter.test(path)) || path === runtimePath('launch')) return 'internal';
  return LIBRARY.test(path) ? 'library' : 'user';
}
