import type { Caller } from '../mirrors/calls.ts';
import type { Field } from '../mirrors/class-type.ts';
import type { Vm } from '../mirrors/vm.ts';
import { int, type JavaObject, type Value } from '../wire/value.ts';

/** Gradle keeps what a test prints for its report. */
const KEEPER = 'org.gradle.';
const MAX_BYTES = 100_000;

/** Catches what an evaluation prints where a test runner would take it. */
export class Printed {
  readonly #vm: Vm;
  #ours: { stream: JavaObject; buffer: JavaObject } | undefined;
  /** A runner takes the streams before any test starts, so one look is enough. */
  #isNeeded = true;
  #replaced: [Field, JavaObject][] = [];

  constructor(vm: Vm) {
    this.#vm = vm;
  }

  /** From its first call until `take`, `System.out` and `System.err` are ours. The call's target was read before that. */
  catching(call: Caller): Caller {
    return async (each) => {
      await this.#divert(call);
      const isReplaced = this.#replaced.some(([, old]) => old.id === each.target?.id);
      if (!isReplaced || !this.#ours) return call(each);
      const { name, signature } = each.method;
      const { stream } = this.#ours;
      return call({
        ...each,
        target: stream,
        method: await (await this.#vm.heap.typeOf(stream)).method(name, signature),
      });
    };
  }

  async #divert(call: Caller): Promise<void> {
    if (!this.#isNeeded || this.#replaced.length > 0) return;
    const { classes, heap } = this.#vm;
    const system = await classes.core('java.lang.System');
    const fields = (await system.fields()).filter(({ name }) => name === 'out' || name === 'err');
    const values = await system.staticValues(fields);
    for (const [index, value] of values.entries()) {
      if (value.type !== 'object' || !(await heap.typeOf(value)).name.startsWith(KEEPER)) continue;
      const { stream } = (this.#ours ??= await this.#create(call));
      this.#replaced.push([fields[index] as Field, value]);
      await heap.write(fields[index] as Field, undefined, stream);
    }
    this.#isNeeded = this.#replaced.length > 0;
  }

  /** The JVM may collect our stream once the program moves. */
  forget(): void {
    this.#ours = undefined;
  }

  async take(): Promise<string | undefined> {
    const { heap } = this.#vm;
    const replaced = this.#replaced.splice(0);
    if (!this.#ours || replaced.length === 0) return undefined;
    const { buffer } = this.#ours;
    await Promise.all(replaced.map(([field, value]) => heap.write(field, undefined, value)));
    const fields = await heap.fields(buffer);
    const start = Math.max(0, fields.number('count') - MAX_BYTES);
    const bytes = await heap.raw(fields.object('buf'), start, fields.number('count') - start);
    await heap.write((await (await heap.typeOf(buffer)).field('count')) as Field, buffer, int(0));
    return bytes.toString() || undefined;
  }

  async #create(call: Caller): Promise<{ stream: JavaObject; buffer: JavaObject }> {
    const { classes, heap } = this.#vm;
    const construct = async (name: string, signature: string, ...args: Value[]): Promise<JavaObject> =>
      (await call({ method: await (await classes.core(name)).method('<init>', signature), args })) as JavaObject;
    const buffer = await construct('java.io.ByteArrayOutputStream', '()');
    const args: Value[] = [buffer, { type: 'boolean', value: true }, await heap.newString('UTF-8')];
    const stream = await construct('java.io.PrintStream', '(Ljava/io/OutputStream;ZLjava/lang/String;)', ...args);
    return { stream, buffer };
  }
}
