import type { Environment } from '../context.ts';
import type { Command } from './processes.ts';

/** What a plugin may lack, with the words for it. All else is required. */
export const FEATURES = {
  functionBreakpoints: 'Function breakpoints',
  setVariable: 'Set a variable',
  returnValues: 'Return values',
  sources: 'List loaded sources',
  attachByPort: 'Attach by port',
  attachByPid: 'Attach by process id',
  tests: 'One test by name',
  watchpoints: 'Watchpoints',
  memory: 'Read memory',
  disassembly: 'Disassemble',
  instructionSteps: 'Step by instruction',
  rawCommand: "The engine's console",
} as const;

export type Feature = keyof typeof FEATURES;

/**
 * A plugin, and a sample program for it. A line is marked by a comment on it that has `@name`.
 *
 *     function add(a, b):
 *       sum = a + b                                  @add
 *       return sum                                   @return
 *
 *     with the argument "crash": raise an error that nothing catches, with the message "boom",
 *       in a function that has the variable a = 7    @crash
 *     with the argument "spin": for ever,
 *       print "tick", flushed                        @spin
 *       and sleep for 10 ms
 *     otherwise:
 *       items = the 100 numbers 0, 10, 20 … 990
 *       total = 0
 *       for i from 1 to 5:
 *         total = add(total, i)                      @call
 *         any statement that prints nothing          @after
 *       print "total 15"                             @print
 *       print "got " and a line of stdin
 *       print "env " and the variable KIT_GREETING
 *       print "warned" to stderr
 *       exit with code 3
 */
export interface Declaration {
  /** The folder of the plugin's package, built. */
  plugin: string | URL;
  /** The folder of the sample. The kit works on a copy. */
  sample: string | URL;
  /** What to launch, relative to the sample's folder. */
  program: string;
  /** Other programs for these, in a language that takes no arguments. */
  crashProgram?: string;
  spinProgram?: string;
  /** The kit checks that each of these is answered `unsupported`. */
  cannot: Feature[];
  names?: Partial<Names>;
  expected?: Partial<Expected>;
  /** The command that spins with no debugger, for an attach. Required unless the plugin cannot attach. */
  target?: (how: { way: 'port' | 'pid'; port: number; folder: string; env: Environment }) => Command | Promise<Command>;
  /** A test with a line marked `@test`, and another test with one marked `@other`. Required unless it cannot run tests. */
  test?: { program: string; name: string };
  /** For a plugin that sends `child` events: a program whose child runs a line marked `@child`. Both end with code 0. */
  child?: { program: string };
  /** For a plugin with `catchProcesses`: a shell line that runs the sample in its folder, and builds it first if need be. */
  command?: string;
  /** Set if its previews have the format that `ValueFacts` describes. */
  hasCommonPreviews?: boolean;
  /** Set if the plugin serves an `interactive` launch. */
  interactive?: boolean;
  /** What makes the toolchain go missing. By default, an `executablePath` that does not exist. */
  withoutToolchain?: Pick<Setting, 'executablePath' | 'options' | 'env'> | 'it needs none';
}

/** The sample's own words. */
export interface Names {
  /** For a function breakpoint. A frame of that function must have it in its name. */
  add: string;
  a: string;
  b: string;
  sum: string;
  i: string;
  total: string;
  items: string;
  /** A variable that goes from 0 to 1 on the first pass of the loop, for a watchpoint. */
  watched: string;
}

export interface Expected {
  /** At `@add`: true when `b` is 3. */
  condition: string;
  /** At `@spin`: a condition that is always false. */
  never?: string;
  /** At `@add`: one that fails to evaluate. */
  brokenCondition: string;
  /** At `@add`: `a` times 10, plus `b`. */
  expression: string;
  /** At `@spin`: one that never ends, for `faults`. Leave it out only if no expression of the language can do that. */
  endless?: string;
  /** The exception's text at `@crash`. */
  crash: RegExp;
  /** A command for the engine's console, and what it prints at `@add` when `b` is 1. */
  rawCommand: { command: string; output: RegExp };
  /** At `@print`: an expression for the address of the second item, and the first bytes there. */
  memory: { address: string; hex: string };
}

/** One way to run the kit, such as one engine or one version of the toolchain. */
export interface Setting {
  title?: string;
  /** Why it cannot run here. */
  skip?: string;
  /** The plugin's options. */
  options?: Record<string, unknown>;
  /** Changes to the server's environment. */
  env?: Environment;
  executablePath?: string;
}

export function namesOf({ names = {} }: Declaration): Names {
  const { total = 'total' } = names;
  return { add: 'add', a: 'a', b: 'b', sum: 'sum', i: 'i', total, items: 'items', watched: total, ...names };
}

export function expectedOf(declaration: Declaration): Expected {
  const { a, b, items } = namesOf(declaration);
  return {
    condition: `${b} == 3`,
    never: '1 > 2',
    brokenCondition: 'nosuchname > 1',
    expression: `${a} * 10 + ${b}`,
    crash: /boom/,
    rawCommand: { command: `print ${b}`, output: /\b1\b/ },
    memory: { address: `&${items}[1]`, hex: '0a000000' },
    ...declaration.expected,
  };
}
