import { watchClasses } from '../control/class-watch.ts';
import { OUTSIDE_INTERNALS, type Cancel, type Scope } from '../control/requests.ts';
import type { Debuggee } from '../debuggee.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Method } from '../mirrors/method.ts';
import { isInternal } from '../mirrors/type-names.ts';
import { filters } from '../wire/events.ts';
import type { Site } from './arrivals.ts';
import { Binding } from './binding.ts';

/** A breakpoint on every overload of `method`, `Class.method`, `pkg.Class.method` or `Class.<init>`. */
export class FunctionBreakpoint extends Binding {
  /** Settles once it is bound in the classes that are loaded. */
  readonly watching: Promise<Cancel>;
  readonly #debuggee: Debuggee;
  readonly #methodName: string;
  /** With a dot before each part. Empty for a bare method name. */
  readonly #className: string;
  readonly #classes = new Set<ClassType>();

  constructor(debuggee: Debuggee, name: string, scope: Scope) {
    super(debuggee, 'function breakpoint', scope);
    const parts = name.replace(/\(\s*\)$/, '').split(/\.|#|::/);
    this.#debuggee = debuggee;
    this.#methodName = parts.pop() ?? '';
    this.#className = parts.map((part) => `.${part.replaceAll('$', '.')}`).join('');
    this.message = name.endsWith(')')
      ? 'Leave the parameters out: a function breakpoint binds every overload.'
      : `No loaded class of yours has ${name} yet. It binds when one loads. For the JDK's, give the package too.`;
    this.watching = watchClasses(debuggee, {
      filters: this.#className ? [filters.inClasses(`*${this.#className.split('.').at(-1)}`)] : OUTSIDE_INTERNALS,
      isWanted: (each) => this.#mayBeIn(each),
      onClass: (type) => this.#bindIn(type),
    });
  }

  async rebind(swapped: ClassType[]): Promise<void> {
    for (const type of swapped.filter((each) => this.#classes.has(each))) {
      this.unbind(type);
      await this.#bindIn(type);
    }
  }

  override remove(): void {
    super.remove();
    this.watching.then((cancel) => cancel()).catch(() => {});
  }

  /** The JDK is full of classes with names like `Node` and `Entry`, so its own need their whole name. */
  #mayBeIn(className: string): boolean {
    const dotted = `.${className.replaceAll('$', '.')}`;
    const takesInternal = this.#className !== '' && !this.#debuggee.justMyCode;
    return (
      dotted === this.#className || (dotted.endsWith(this.#className) && (takesInternal || !isInternal(className)))
    );
  }

  async #bindIn(type: ClassType): Promise<void> {
    const { sources, justMyCode } = this.#debuggee;
    if (!this.#className && justMyCode && !(await sources.isOwn(type))) return;
    const named = (await type.methods()).filter(({ name, isGenerated }) => name === this.#methodName && !isGenerated);
    const methods = named.filter((method) => method.hasCode && !method.isIntrinsic);
    if (methods.length > 0) this.#classes.add(type);
    else if (named.some(({ isIntrinsic }) => isIntrinsic))
      this.message = `The JVM runs ${type.name}.${this.#methodName} without its bytecode. Break in its caller.`;
    else if (this.#className) this.message = await this.#explain(type, named.length > 0);
    await this.bind(type, await Promise.all(methods.map(entryOf)));
    this.announce();
  }

  async #explain(type: ClassType, isDeclared: boolean): Promise<string> {
    const name = this.#methodName;
    if (isDeclared)
      return `${type.name}.${name} is abstract or native. Give just ${name} to stop in its implementations.`;
    const inherited = await type.method(name, '(').catch(() => undefined);
    if (inherited) return `${type.name} inherits ${name}. Give ${inherited.owner.name}.${name}.`;
    const names = new Set((await type.methods()).filter((each) => !each.is('synthetic')).map((each) => each.name));
    return `${type.name} has no method ${name}. It has: ${[...names].slice(0, 20).join(', ')}.`;
  }
}

/** A method that begins with a loop comes back to its first instruction, which is no new call. */
async function entryOf(method: Method): Promise<Site> {
  const quietFrom = [...(await method.bytecode()).values()].filter(({ successors }) => successors.includes(0));
  return { method, starts: [0], quietFrom };
}
