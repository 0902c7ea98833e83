import type { Debuggee } from '../debuggee.ts';
import { OP } from '../mirrors/bytecode.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import { OBJECT, signatureOf } from '../mirrors/type-names.ts';
import { load } from '../rewriter/assembler.ts';
import { ClassEditor, Insertions } from '../rewriter/class-editor.ts';
import { MethodBody } from '../rewriter/method-body.ts';
import { filters } from '../wire/events.ts';
import { int, type JavaObject, type Value } from '../wire/value.ts';
import { classFileOf } from './class-source.ts';
import { NEW, newClass, type Code, type Label } from './code.ts';
import type { Runtime } from './runtime.ts';

const THROWABLE = 'java.lang.Throwable';
const [ANY, LIST] = [signatureOf(OBJECT), signatureOf(`${OBJECT}[]`)];
const MAX_KNOWN = 16;

/**
 * Has Throwable's constructors compare each new exception with some that were caught. One of the same class with the
 * same stack will be caught too. For any other, `onUnknown` runs before it can be thrown.
 */
export class ThrowFilter {
  readonly #debuggee: Debuggee;
  readonly #type: ClassType;
  /** A class and a stack for each. */
  readonly #known: JavaObject;
  readonly #keys = new Set<string>();

  private constructor(debuggee: Debuggee, type: ClassType, known: JavaObject) {
    this.#debuggee = debuggee;
    this.#type = type;
    this.#known = known;
  }

  static async install(
    debuggee: Debuggee,
    runtime: Runtime,
    call: Caller,
    onUnknown: (thread: bigint) => Promise<void>,
  ): Promise<ThrowFilter> {
    const { vm, requests } = debuggee;
    const throwable = await vm.classes.core(THROWABLE);
    const file = await classFileOf(vm, throwable, runtime, call);
    if (!file) throw new Error(`${THROWABLE} has been changed`);
    const name = runtime.newClassName();
    const members = [
      { name: 'known', signature: LIST },
      { name: 'size', signature: 'I' },
      { name: 'matches', signature: 'I' },
      { name: 'unknown', signature: '()V', write: (code: Code) => code.put(OP.return) },
      { name: 'check', signature: `(${ANY}${ANY})V`, write: (code: Code) => writeCheck(code, name) },
    ];
    const type = await runtime.define(newClass(name, members), call);
    const filter = new ThrowFilter(
      debuggee,
      type,
      await vm.heap.newArray(await vm.classes.core(`${OBJECT}[]`), [], 2 * MAX_KNOWN),
    );
    await filter.#set('known', filter.#known);
    const location = (await type.method('unknown')).at(0);
    await requests.add('breakpoint', { filters: [filters.at(location)], handle: ({ thread }) => onUnknown(thread) });

    const editor = new ClassEditor(file);
    for (const method of file.methods.filter((each) => each.name === '<init>')) {
      const [body, insertions] = [new MethodBody(file, method), new Insertions()];
      const stack = editor.pool.member(OP.getfield, THROWABLE, 'backtrace', ANY);
      const check = editor.pool.member(OP.invokestatic, name, 'check', `(${ANY}${ANY})V`);
      insertions.add('before', body.bytes.length - 1, load(OBJECT, 0), [OP.dup], stack, check);
      insertions.extraStack = 2;
      editor.insert(body, insertions);
    }
    await vm.redefine(throwable, editor.toBuffer());
    await requests.restoreBreakpoints(throwable.id);
    return filter;
  }

  /** `key` stands for its class and its stack. False if it cannot be told from others. */
  async learn(exception: JavaObject, key: string): Promise<boolean> {
    const { heap } = this.#debuggee.vm;
    const { size } = this.#keys;
    if (this.#keys.has(key) || size === MAX_KNOWN) return this.#keys.has(key);
    const stack = (await heap.fields(exception)).link('backtrace');
    if (!stack) return false;
    await heap.writeItems(this.#known, 2 * size, [await (await heap.typeOf(exception)).classObject(), stack]);
    this.#keys.add(key);
    return true;
  }

  enable(isOn: boolean): Promise<void> {
    return this.#set('size', int(isOn ? 2 * this.#keys.size : 0));
  }

  /** It changes while known exceptions are being made. */
  async matches(): Promise<unknown> {
    return JSON.stringify(await this.#debuggee.vm.heap.read((await this.#type.field('matches')) as Field, undefined));
  }

  async #set(name: string, value: Value): Promise<void> {
    await this.#debuggee.vm.heap.write((await this.#type.field(name)) as Field, undefined, value);
  }
}

/** Its parameters are the exception and its stack. */
function writeCheck(code: Code, name: string): void {
  const [next, unknown, end]: [Label, Label, Label] = [{}, {}, {}];
  const place = load('int', 2);
  const item = (): Code => code.put(OP.iinc, 2, 0xff).use(OP.getstatic, `${name}.known:${LIST}`).put(place, OP.aaload);
  code
    .use(OP.getstatic, `${name}.size:I`)
    .put(OP.dup, load('int', 2, OP.istore))
    .jump(OP.ifeq, end);
  code.mark(next).put(place).jump(OP.ifeq, unknown);
  item()
    .put(load(OBJECT, 1))
    .use(OP.invokestatic, `java.util.Objects.deepEquals(${ANY}${ANY})Z`)
    .put(load('int', 3, OP.istore));
  item()
    .put(load(OBJECT, 0))
    .call(`${OBJECT}.getClass()Ljava/lang/Class;`)
    .jump(NEW.acmpeq + 1, next);
  code.put(load('int', 3)).jump(OP.ifeq, next);
  code.use(OP.getstatic, `${name}.matches:I`).put(code.pool.int(1), NEW.add).use(OP.putstatic, `${name}.matches:I`);
  code.put(OP.return).mark(unknown).use(OP.invokestatic, `${name}.unknown()V`).mark(end).put(OP.return);
}
