import type { Debuggee } from '../debuggee.ts';
import { OP } from '../mirrors/bytecode.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import { defineClass, initializeClass, loadClass } from '../mirrors/define-class.ts';
import { OBJECT } from '../mirrors/type-names.ts';
import { filters } from '../wire/events.ts';
import { NULL, type JavaObject, type Value } from '../wire/value.ts';
import { NEW, newClass, type Code, type Label } from './code.ts';
import { GATE } from './placement.ts';

/** Empty methods, each with a breakpoint. They are how a gate calls the engine. */
export const TRAPS = ['prepare', 'stop', 'handOver', 'drain'] as const;
export type Trap = (typeof TRAPS)[number];

const CONSTANTS = `${GATE}.constants:[Ljava/lang/Object;`;
const MAX_CONSTANTS = 4096;

/** Leaves a gate at once in the thread that runs an evaluation, which is no pass of a breakpoint. */
export function unlessMuted(code: Code): Code {
  const other: Label = {};
  const muted = `${GATE}.muted:Ljava/lang/Thread;`;
  code.use(OP.getstatic, muted).jump(OP.ifnull, other);
  code.use(OP.invokestatic, 'java.lang.Thread.currentThread()Ljava/lang/Thread;').use(OP.getstatic, muted);
  return code
    .jump(NEW.acmpeq + 1, other)
    .put(OP.return)
    .mark(other);
}

/** The class that all gates share. Being in java.lang, our classes are seen by every class loader and module. */
export class Runtime {
  readonly #debuggee: Debuggee;
  #type!: ClassType;
  #constants!: JavaObject;
  #constantCount = 0;
  #classCount = 0;

  private constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
  }

  static async install(
    debuggee: Debuggee,
    call: Caller,
    onTrap: (trap: Trap, thread: bigint) => Promise<void>,
  ): Promise<Runtime> {
    const runtime = new Runtime(debuggee);
    const traps = TRAPS.map((name) => ({ name, signature: '()V', write: (code: Code) => code.put(OP.return) }));
    const fields = [
      { name: 'constants', signature: '[Ljava/lang/Object;' },
      { name: 'muted', signature: 'Ljava/lang/Thread;' },
      { name: 'busy', signature: 'Ljava/lang/ThreadLocal;' },
    ];
    const type = (runtime.#type = await runtime.define(newClass(GATE, [...fields, ...traps]), call));
    const listen = async (trap: Trap): Promise<unknown> =>
      debuggee.requests.add('breakpoint', {
        filters: [filters.at((await type.method(trap)).at(0))],
        handle: ({ thread }) => onTrap(trap, thread),
      });
    const [[, muted]] = await Promise.all([type.fields(), ...TRAPS.map(listen)]);
    const { calls, vm } = debuggee;
    calls.onBusy = (thread) => void vm.heap.write(muted as Field, undefined, thread?.object ?? NULL).catch(() => {});
    return runtime;
  }

  newClassName(): string {
    return GATE + ++this.#classCount;
  }

  async define(bytes: Buffer, call: Caller): Promise<ClassType> {
    const { vm } = this.#debuggee;
    return initializeClass(vm, call, await defineClass(vm, call, bytes));
  }

  /** Gives code that pushes the object. */
  async constant(object: JavaObject, type = OBJECT): Promise<(code: Code) => Code> {
    const { classes, heap } = this.#debuggee.vm;
    if (this.#constantCount === MAX_CONSTANTS) throw new RangeError('there is no room for another constant');
    if (this.#constantCount === 0) {
      this.#constants = await heap.newArray(await classes.core(`${OBJECT}[]`), [], MAX_CONSTANTS);
      await heap.write((await this.#type.field('constants')) as Field, undefined, this.#constants);
    }
    const index = this.#constantCount++;
    await heap.writeItems(this.#constants, index, [object]);
    return (code) => code.use(OP.getstatic, CONSTANTS).put(code.pool.int(index), OP.aaload).cast(type);
  }

  /** Once a rule calls methods, which have gates too, each thread has to say whether it is inside a rule. */
  async expectCalls(call: Caller): Promise<void> {
    const { heap } = this.#debuggee.vm;
    const busy = (await this.#type.field('busy')) as Field;
    if ((await heap.read(busy, undefined)).type === 'object') return;
    await heap.write(busy, undefined, await this.construct(call, 'java.lang.ThreadLocal'));
  }

  /** For a class of the JDK's. */
  async construct(call: Caller, name: string): Promise<JavaObject> {
    const type = await loadClass(this.#debuggee.vm, call, name);
    return (await call({ method: await type.method('<init>') })) as JavaObject;
  }

  async invoke(
    call: Caller,
    target: JavaObject,
    name: string,
    signature: string,
    ...args: Value[]
  ): Promise<JavaObject> {
    const method = await (await this.#debuggee.vm.heap.typeOf(target)).method(name, signature);
    return (await call({ method, target, args })) as JavaObject;
  }
}
