import type { Arguments, Body, Dap, DebugProtocol } from 'debugmcp-plugin-api';
import type { CodeLines, Helper } from './helper.ts';

/** Clear of the ids of line breakpoints. */
const FIRST_FUNCTION_ID = 1_000_000_000;

/** pydevd moves a breakpoint on an empty line up, and knows a function by its bare name only. */
export class Breakpoints {
  readonly #dap: Dap;
  readonly #helper: Helper;
  readonly #bound = new Map<string, DebugProtocol.Breakpoint[]>();
  #functions: string[] = [];
  #nextId = 1;

  constructor(dap: Dap, helper: Helper) {
    this.#dap = dap;
    this.#helper = helper;
  }

  async setLines({ source, breakpoints = [] }: Arguments<'setBreakpoints'>): Promise<Body<'setBreakpoints'>> {
    const path = source.path ?? '';
    // Asked each time, since the program may have reloaded the file.
    const isKnowable = breakpoints.length > 0 && this.#helper.isReady;
    const { lines: codeLines, problem }: CodeLines = isKnowable ? await this.#helper.call('code_lines', [path]) : {};
    const moved = breakpoints.map((wanted) => {
      const line = codeLines ? codeLines.find((candidate) => candidate >= wanted.line) : wanted.line;
      return line === undefined ? undefined : { ...wanted, line };
    });
    const sent = moved.filter((breakpoint) => breakpoint !== undefined);
    const taken = (await this.#dap.request('setBreakpoints', { source, breakpoints: sent })).breakpoints;
    // pydevd calls a breakpoint in any file verified.
    const answers = taken.map((answer) => ({
      ...answer,
      id: this.#nextId++,
      ...(problem && answer.verified && { verified: false, message: problem }),
    }));
    this.#bound.set(path, answers);
    const noCode = { verified: false, message: 'There is no code on or after this line.' };
    let answered = 0;
    return { breakpoints: moved.map((breakpoint) => (breakpoint && answers[answered++]) ?? noCode) };
  }

  async setFunctions({ breakpoints }: Arguments<'setFunctionBreakpoints'>): Promise<Body<'setFunctionBreakpoints'>> {
    this.#functions = breakpoints.map(({ name }) => name);
    const bare = new Set(this.#functions.map((name) => name.slice(name.lastIndexOf('.') + 1)));
    const sent = this.#helper.isReady ? breakpoints : [...bare].map((name) => ({ name }));
    await this.#dap.request('setFunctionBreakpoints', { breakpoints: sent });
    // pydevd calls any name verified.
    const message = 'It is armed, and binds when a function of this name is called.';
    return {
      breakpoints: breakpoints.map((_, index) => ({ id: FIRST_FUNCTION_ID + index, verified: false, message })),
    };
  }

  /** Those whose dotted name fits the function that was just entered. */
  async functionIdsAt(frame: DebugProtocol.StackFrame): Promise<number[] | undefined> {
    if (!this.#helper.isReady) return undefined;
    const qualified = `.${await this.#helper.call('qualified_name', [], { frameId: frame.id })}`;
    return this.#functions.flatMap((name, index) =>
      qualified.endsWith(`.${name}`) ? [FIRST_FUNCTION_ID + index] : [],
    );
  }

  lineIdsAt({ source, line }: DebugProtocol.StackFrame): number[] {
    const inFile = this.#bound.get(source?.path ?? '') ?? [];
    return inFile.flatMap((breakpoint) => (breakpoint.line === line ? (breakpoint.id ?? []) : []));
  }
}
