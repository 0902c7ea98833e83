import { causeOf, DebugError, type Dap } from 'debugmcp-plugin-api';
import { literal, runtimeNames, runtimeText } from '../runtime.ts';

export interface HelperVariable {
  name: string;
  value: string;
  type: string;
  truncated: boolean;
  handle?: number;
  identity?: string;
  special?: boolean;
  isArgument?: boolean;
  thrown?: boolean;
  digest?: string;
}

export interface HelperPage {
  variables: HelperVariable[];
  total: number;
}

/** A file's lines with code, if they are known, and any reason why a breakpoint there may never stop. */
export interface CodeLines {
  lines?: number[];
  problem?: string;
}

/** Arguments and result, by the names in runtime/helper/main.py. */
interface Commands {
  scope: [[which: 'locals' | 'globals', start: number, count: number], HelperPage];
  children: [[handle: number, start: number, count: number], HelperPage];
  evaluate: [[source: string, room: number | null], HelperVariable & { printed: string }];
  assign: [[target: string, source: string], HelperVariable];
  return_value: [[], HelperVariable | null];
  code_lines: [[path: string], CodeLines];
  loaded_files: [[], string[]];
  qualified_name: [[], string];
}

interface Installation {
  justMyCode: boolean;
  /** Where reports wait for their batch. */
  journal: string;
  /** The session reads the process's stdout and stderr. */
  hasPipes: boolean;
}

const DEFAULT_TIMEOUT_MS = 10_000;
let modules: string | undefined;

/** Our Python code inside the program's process. It leans on pydevd's internals, so callers have a stock route too. */
export class Helper {
  readonly #dap: Dap;
  isReady = false;

  constructor(dap: Dap) {
    this.#dap = dap;
  }

  /** Resolves to why it could not be installed, if so. */
  async install(installation: Installation): Promise<string | undefined> {
    try {
      await this.#dap.request('evaluate', { expression: installingCode(installation) });
      this.isReady = true;
      return undefined;
    } catch (error) {
      return causeOf(error).trim().split('\n').at(-1)?.slice(0, 200);
    }
  }

  async call<Name extends keyof Commands>(
    name: Name,
    args: Commands[Name][0],
    { frameId, timeout = DEFAULT_TIMEOUT_MS }: { frameId?: number; timeout?: number } = {},
  ): Promise<Commands[Name][1]> {
    const call = { debugmcp: name, args, frameId, seconds: timeout / 1000 };
    const { result, timedOut } = (await this.#dap.request('debugmcp', call)) as { result: unknown; timedOut?: true };
    if (!timedOut) return result as Commands[Name][1];
    const advice = 'The program is still paused. Evaluate less, or raise `timeout`.';
    throw new DebugError('timeout', `The evaluation was interrupted after ${timeout} ms`, advice);
  }
}

function installingCode({ justMyCode, journal, hasPipes }: Installation): string {
  const textOf = (name: string): string => literal(runtimeText(`helper/${name}`));
  modules ??= runtimeNames('helper')
    .map((name) => `${literal(name)}: ${textOf(name)}`)
    .join(', ');
  const flags = `JUST_MY_CODE=${justMyCode ? 'True' : 'False'}, HAS_PIPES=${hasPipes ? 'True' : 'False'}`;
  return `exec(${textOf('install')}, dict(MODULES={${modules}}, JOURNAL=${literal(journal)}, ${flags}))`;
}
