// Decides which processes are recorded, and what each is told.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { digest, EVENT_FORMAT, readProc, stampOf, type Context, type RecordRequest } from 'debugmcp-plugin-api';
import { Elf } from '../command/elf.ts';
import type { Answer } from '../command/hook.ts';
import { isInScope, languageOf, ownershipOf, REBUILD } from '../command/ownership.ts';
import type { RecordedLanguage } from './index.ts';

/** All that it takes to record the processes of one executable. */
interface Prepared {
  library: string;
  planFile: string;
  paths: string[];
}

export class ProcessRecorder {
  readonly #request: RecordRequest;
  readonly #context: Context;
  readonly #recorded: RecordedLanguage;
  readonly #prepared = new Map<string, Promise<Prepared | undefined>>();

  constructor(request: RecordRequest, context: Context, recorded: RecordedLanguage) {
    this.#request = request;
    this.#context = context;
    this.#recorded = recorded;
  }

  async answer(pid: number, executable: string): Promise<Answer> {
    const starts = imagesOf(pid);
    const paths = [...new Set([executable, ...starts.keys()])];
    const key = digest(paths, paths.map(stampOf));
    if (!this.#prepared.has(key)) this.#prepared.set(key, this.#prepare(pid, paths, key));
    const prepared = await this.#prepared.get(key);
    if (!prepared) return {};
    const name = basename(executable);
    if (/^TracerPid:\s*[1-9]/m.test(readProc(pid, 'status') ?? '')) throw new Error('a debugger has it');
    const { folder, maxBytes, watch } = this.#request;
    const facts = { language: this.#recorded.language, name, wakeSignal: 'SIGURG' };
    const header = JSON.stringify(['recording', EVENT_FORMAT, facts]).slice(0, -2);
    const bases = prepared.paths.map((path) => (new Elf(path).isFixed ? 0 : starts.get(path)));
    const watched = watch?.process === name ? watch.storage : '';
    return {
      load: {
        library: prepared.library,
        args: [prepared.planFile, folder, header, String(maxBytes), bases.join(' '), watched],
      },
    };
  }

  async #prepare(pid: number, paths: string[], key: string): Promise<Prepared | undefined> {
    const [request, context] = [this.#request, this.#context];
    const { language, rebuild = REBUILD } = this.#recorded;
    const elf = new Elf(paths[0] ?? '');
    // Build tools are many and large, and have no debug information.
    const mayBeUsers = elf.has('.debug_info') || paths.some((path) => isInScope(path, request));
    if (!mayBeUsers || languageOf(elf) !== language) return undefined;
    const ownership = ownershipOf(elf, language, { ...request, breakpointFiles: () => [] }, pid);
    if (ownership === 'no debug information') throw new Error(`it has no debug information. ${rebuild}`);
    if (ownership === 'build tool' || (ownership === 'foreign' && request.include.length === 0)) return undefined;
    if (process.arch !== 'x64') throw new Error('machine code is recorded only on x86-64. Use start_debugging.');

    const [{ makePlan }, { UserCode }, { buildRuntime }] = await Promise.all([
      import('./plan/plan.ts'),
      import('./plan/user-code.ts'),
      import('./runtime/build.ts'),
    ]);
    const plan = makePlan(paths, new UserCode(request));
    for (const notice of plan.notices) context.warn(notice);
    if (!plan.bytes) return undefined;
    const planFile = join(await context.tempDir(), `${key}.plan`);
    await writeFile(planFile, plan.bytes, { mode: 0o600 });
    const library = await buildRuntime(context);
    return library ? { library, planFile, paths: plan.paths } : undefined;
  }
}

/** Where each file with code in it begins in a process's memory. */
function imagesOf(pid: number): Map<string, number> {
  const mappings = [...(readProc(pid, 'maps') ?? '').matchAll(/^(\w+)-\w+ ..(.). \w+ \S+ \d+ +(\/.*)$/gm)];
  const startOf = (path: string): number => parseInt(mappings.find((each) => each[3] === path)?.[1] ?? '', 16);
  return new Map(mappings.flatMap(([, , execute, path = '']) => (execute === 'x' ? [[path, startOf(path)]] : [])));
}
