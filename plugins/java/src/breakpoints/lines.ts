import type { Arguments, DebugProtocol } from 'debugmcp-plugin-api';
import pLimit from 'p-limit';
import { watchClasses } from '../control/class-watch.ts';
import type { Scope } from '../control/requests.ts';
import type { Debuggee } from '../debuggee.ts';
import { lazy, remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { enclosingNamesOf } from '../mirrors/type-names.ts';
import { onJdwpError } from '../wire/protocol.ts';
import { Binding, reconcile } from './binding.ts';
import { LineStarts } from './line-starts.ts';
import type { SourceTarget } from './source-target.ts';

const NOT_LOADED = 'Its class is not loaded yet. It binds when that happens.';
const NO_CODE = 'No loaded class has code on this line. If it lies in a nested class, it binds when that loads.';
const NO_LINES = 'Its class was compiled without line numbers. Compile with javac -g, or give `function`.';
const INTRINSIC = 'The JVM runs this method without its bytecode. Break in its caller.';

class LineBinding extends Binding {
  readonly asked: number;

  constructor(debuggee: Debuggee, line: number, scope: Scope) {
    super(debuggee, 'breakpoint', scope);
    this.asked = this.line = line;
  }
}

/** For each line, a class's methods that have code there. None where the JVM never runs that code. */
type Code = Map<number, (() => Promise<LineStarts>)[]>;

/** The line breakpoints of one source file, in all the classes that come from it. */
export class FileBreakpoints {
  readonly #debuggee: Debuggee;
  readonly #target: SourceTarget;
  readonly #bindings = new Map<string, LineBinding>();
  readonly #classes = new Set<ClassType>();
  readonly #enqueue = pLimit(1);

  constructor(debuggee: Debuggee, target: SourceTarget) {
    this.#debuggee = debuggee;
    this.#target = target;
  }

  get isLoaded(): boolean {
    return this.#classes.size > 0;
  }

  async set({ breakpoints = [] }: Arguments<'setBreakpoints'>): Promise<DebugProtocol.Breakpoint[]> {
    const wanted = breakpoints.map(({ line, suspendPolicy = 'all' }) => ({ line, suspendPolicy }));
    await this.#watch();
    return this.#enqueue(async () => {
      const known = new Set(this.#bindings.values());
      const all = reconcile(
        this.#bindings,
        wanted,
        (each) => new LineBinding(this.#debuggee, each.line, each.suspendPolicy),
      );
      all.forEach((binding, place) => binding.setRule(breakpoints[place]?.rule));
      const added = all.filter((binding) => !known.has(binding));
      await this.#bind(added, [...this.#classes]);
      return all.map((binding) => binding.report());
    });
  }

  /** A hot swap clears a class's breakpoints, and may have moved its lines. */
  rebind(swapped: ClassType[]): Promise<void> {
    return this.#enqueue(async () => {
      const types = swapped.filter((type) => this.#classes.has(type));
      const bindings = [...this.#bindings.values()];
      for (const binding of bindings) for (const type of types) binding.unbind(type);
      await this.#bind(bindings, types);
    });
  }

  readonly #watch = lazy(() =>
    watchClasses(this.#debuggee, {
      ...this.#target,
      onClass: async (type) => {
        if (!(await this.#target.includes(type))) return;
        await this.#enqueue(() => {
          this.#classes.add(type);
          return this.#bind([...this.#bindings.values()], [type]);
        });
      },
    }),
  );

  async #bind(bindings: LineBinding[], types: ClassType[]): Promise<void> {
    if (bindings.length === 0) return;
    const read = async (type: ClassType): Promise<[ClassType, Code | undefined]> => [
      type,
      await codeOf(type).catch(onJdwpError(undefined)),
    ];
    const classes = await Promise.all(types.map(read));
    const hasNoLines = classes.every(([, code]) => !code?.size) && classes.some(([, code]) => code);
    const bindOne = async (binding: LineBinding): Promise<void> => {
      if (!binding.isBound) binding.line = await this.#resolveLine(binding.asked, classes);
      await Promise.all(classes.map(([type, code]) => this.#bindIn(type, binding, code).catch(onJdwpError(undefined))));
      const lacksLines = hasNoLines && binding.message !== NO_CODE;
      binding.message = this.#target.problem ?? (this.isLoaded ? (lacksLines ? NO_LINES : NO_CODE) : NOT_LOADED);
      if (classes.some(([, code]) => code?.get(binding.line ?? 0)?.length === 0)) binding.message = INTRINSIC;
      binding.announce();
    };
    await Promise.all(bindings.map(bindOne));
  }

  /** The line itself, or else the next with code. Only the source can tell that no class is still to come for it. */
  async #resolveLine(asked: number, classes: [ClassType, Code | undefined][]): Promise<number> {
    const [first] = classes;
    if (!first || classes.some(([, code]) => code?.has(asked))) return asked;
    const outline = await this.#debuggee.sources.outlineOf(first[0]);
    const depth = outline?.classDepthAt(asked);
    const lines = classes
      .flatMap(([{ name }, code]) => (enclosingNamesOf(name).length === depth ? [...(code?.keys() ?? [])] : []))
      .filter((line) => line > asked);
    const next = Math.min(...lines);
    return lines.length > 0 && outline?.mayMove(asked, next) ? next : asked;
  }

  async #bindIn(type: ClassType, binding: LineBinding, code: Code | undefined): Promise<void> {
    const { line = 0 } = binding;
    const handlesExceptions = async (): Promise<boolean> =>
      (await this.#debuggee.sources.outlineOf(type))?.handlesExceptions(line) ?? true;
    const sites = (code?.get(line) ?? []).map(async (starts) => (await starts()).siteOf(line, handlesExceptions));
    await binding.bind(type, await Promise.all(sites));
  }
}

/** Nothing for a class without any. */
async function codeOf(type: ClassType): Promise<Code | undefined> {
  const methods = (await type.methods()).filter((method) => method.hasCode && !method.isGenerated);
  const tables = await Promise.all(methods.map(async (method) => ({ method, entries: await method.lines() })));
  const isAnonymous = /\$\d+$/.test(type.name);
  const code: Code = new Map();
  for (const { method, entries } of tables) {
    const starts = lazy(async () => new LineStarts(type, method, await method.bytecode(), entries));
    const lines = new Set(entries.map(({ line }) => line));
    // An anonymous class's constructor starts on the line of its `new`, which has had its stop.
    if (isAnonymous && method.name === '<init>') lines.delete(entries[0]?.line ?? 0);
    for (const line of lines) remember(code, line, () => []).push(...(method.isIntrinsic ? [] : [starts]));
  }
  return methods.length > 0 ? code : undefined;
}
