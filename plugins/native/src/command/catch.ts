import { basename, dirname } from 'node:path';
import { messageOf, type CatchRequest, type Context, type EnvironmentHook, type Plan } from 'debugmcp-plugin-api';
import type { Dialect } from '../dialect.ts';
import { findEngine, type Engine } from '../engines/find.ts';
import type { NativeOptions } from '../shared-options.ts';
import { Elf } from './elf.ts';
import { hold } from './hold.ts';
import { serveHook, type Answer, type Question } from './hook.ts';
import {
  hasOwnLeakCheck,
  isInScope,
  languageOf,
  NO_LEAK_CHECK,
  ownershipOf,
  REBUILD,
  withoutLeakCheck,
  type Language,
  type Ownership,
} from './ownership.ts';
import { examine, type WaitingProcess } from './processes.ts';

/** What becomes of a process. Nothing, if it is not the user's. */
export type Verdict =
  | { skip: string }
  | { restart: NonNullable<Answer['restart']> }
  | { wrap: (plan: Plan, stopOnEntry: boolean, isFork: boolean) => Plan }
  | 'debug'
  | undefined;

export interface CaughtLanguage {
  language: Language;
  dialect: Dialect;
  /** Matches the names of its source files. */
  sources: RegExp;
  /** Decides in place of the ownership of the binary. */
  judge?(process: WaitingProcess, ownership: Ownership): Promise<Verdict>;
}

/** A plugin's `catchProcesses`: offers each of the user's binaries in this language before its `main`, and their forks. */
export async function catchBinaries(
  request: CatchRequest,
  context: Context<NativeOptions>,
  caught: CaughtLanguage,
): Promise<EnvironmentHook> {
  const catcher = new Catcher(request, context, caught);
  const hook = await serveHook(caught.language, (question) => catcher.answer(question), context);
  if (hook) return { set: hook.variables, prepend: [{ name: 'LD_PRELOAD', value: hook.library, separator: ':' }] };
  if (request.breakpointFiles().some((file) => caught.sources.test(file)))
    context.warn('A binary under a command is debugged only on Linux with a C compiler (cc). Give it as `scriptPath`.');
  return {};
}

class Catcher {
  readonly #request: CatchRequest;
  readonly #context: Context<NativeOptions>;
  readonly #caught: CaughtLanguage;
  readonly #offered = new Set<number>();
  #engine: Promise<Engine> | undefined;

  constructor(request: CatchRequest, context: Context<NativeOptions>, caught: CaughtLanguage) {
    this.#request = request;
    this.#context = context;
    this.#caught = caught;
  }

  async answer({ kind, pid, executable }: Question): Promise<Answer> {
    const skip = (name: string, reason: string): Answer => (this.#request.skip({ name, pid, reason }), {});
    if (kind !== 'fork' && languageOf(new Elf(executable)) !== this.#caught.language) return {};
    if (kind === 'static') {
      const isUsers = isInScope(executable, this.#request);
      return isUsers ? skip(basename(executable), 'it is linked statically; give it as `scriptPath`') : {};
    }
    const process = examine(pid);
    const name = basename(process.executable);
    try {
      const verdict = await this.#judge(process);
      if (!verdict) return {};
      if (verdict !== 'debug' && 'skip' in verdict) return skip(name, verdict.skip);
      // An engine of ours follows its process through an exec.
      if (process.isTraced)
        return this.#offered.has(pid) ? { isDebugged: true } : skip(name, 'another debugger has it');
      if (verdict !== 'debug' && 'restart' in verdict) return verdict;
      return await this.#offer(process, kind === 'fork', verdict === 'debug' ? undefined : verdict.wrap);
    } catch (error) {
      return skip(name, `the debugger could not start: ${messageOf(error)}`);
    }
  }

  async #judge(process: WaitingProcess): Promise<Verdict> {
    const { executable, env, pid } = process;
    const { language, dialect } = this.#caught;
    const elf = new Elf(executable);
    const ownership = ownershipOf(elf, language, this.#request, pid);
    if (this.#caught.judge) return this.#caught.judge(process, ownership);
    if (ownership === 'foreign') return undefined;
    if (ownership === 'build tool') return { skip: 'it is a part of the build' };
    if (ownership === 'no debug information') {
      // Once, and not beside each of a suite's binaries.
      this.#context.warn(`A binary without debug information is not debugged. ${dialect.rebuild ?? REBUILD}`);
      return { skip: 'it has no debug information' };
    }
    if (env.LSAN_OPTIONS?.endsWith('detect_leaks=0') || !hasOwnLeakCheck(elf)) return 'debug';
    this.#context.warn(NO_LEAK_CHECK);
    return { restart: { executable, env: withoutLeakCheck(env.LSAN_OPTIONS) } };
  }

  async #offer(
    { pid, executable, cwd }: WaitingProcess,
    isFork: boolean,
    wrap: ((plan: Plan, stopOnEntry: boolean, isFork: boolean) => Plan) | undefined,
  ): Promise<Answer> {
    const request = this.#request;
    const { justMyCode } = request;
    const engine = await (this.#engine ??= findEngine(request, this.#context));
    const stopOnEntry = request.stopOnEntry && !isFork;
    const sourceFolders = [cwd, dirname(executable), request.cwd, ...request.roots];
    const { plan, attached } = await hold(
      { pid, engine, dialect: this.#caught.dialect, stopOnEntry: stopOnEntry && !wrap, justMyCode, sourceFolders },
      this.#context,
    );
    this.#offered.add(pid);
    request.offer({ name: basename(executable), pid, isFork, plan: wrap?.(plan, stopOnEntry, isFork) ?? plan });
    return { isDebugged: await attached, isUnbuffered: request.interactive };
  }
}
