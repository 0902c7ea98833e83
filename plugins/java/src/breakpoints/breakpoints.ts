import type { Handlers, PathMapping } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { reconcile } from './binding.ts';
import { FunctionBreakpoint } from './functions.ts';
import { FileBreakpoints } from './lines.ts';
import { targetOf } from './source-target.ts';
import { Watchpoints } from './watchpoints.ts';

/** The breakpoints of all three kinds. */
export class Breakpoints {
  readonly watchpoints: Watchpoints;
  readonly #debuggee: Debuggee;
  readonly #mappings: PathMapping[];
  readonly #files = new Map<string, FileBreakpoints>();
  readonly #functions = new Map<string, FunctionBreakpoint>();

  constructor(debuggee: Debuggee, mappings: PathMapping[]) {
    this.#debuggee = debuggee;
    this.#mappings = mappings;
    this.watchpoints = new Watchpoints(debuggee);
  }

  get handlers(): Handlers {
    const debuggee = this.#debuggee;
    return {
      setBreakpoints: async (args) => {
        const { path = '' } = args.source;
        const open = (): FileBreakpoints =>
          new FileBreakpoints(debuggee, targetOf(path, debuggee.sources, this.#mappings));
        const breakpoints = await remember(this.#files, path, open).set(args);
        await debuggee.gates.settle();
        return { breakpoints };
      },
      setFunctionBreakpoints: async ({ breakpoints }) => {
        const all = reconcile(
          this.#functions,
          breakpoints.map(({ name, suspendPolicy = 'all' }) => ({ name, suspendPolicy })),
          ({ name, suspendPolicy }) => new FunctionBreakpoint(debuggee, name, suspendPolicy),
        );
        all.forEach((each, place) => each.setRule(breakpoints[place]?.rule));
        await Promise.all(all.map(({ watching }) => watching));
        await debuggee.gates.settle();
        return { breakpoints: all.map((each) => each.report()) };
      },
      setDataBreakpoints: async (args) => ({ breakpoints: await this.watchpoints.set(args) }),
    };
  }

  /** Of the files that have had a breakpoint. This is still known when the JVM has ended. */
  get loadedFiles(): string[] {
    return [...this.#files].filter(([, { isLoaded }]) => isLoaded).map(([path]) => path);
  }

  async rebind(swapped: ClassType[]): Promise<void> {
    await Promise.all([...this.#files.values(), ...this.#functions.values()].map((each) => each.rebind(swapped)));
  }
}
