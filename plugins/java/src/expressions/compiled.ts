import { once } from 'node:events';
import { DebugError } from 'debugmcp-plugin-api';
import type { Snippet, Source } from '../compiler/snippets.ts';
import type { Debuggee } from '../debuggee.ts';
import { Thrown, type Caller } from '../mirrors/calls.ts';
import type { Frame } from '../mirrors/frame.ts';
import { OBJECT } from '../mirrors/type-names.ts';
import { isPrimitiveType, NULL, type JavaObject, type Value } from '../wire/value.ts';
import type { Conversions, Operand } from './conversions.ts';
import { evaluationFailed } from './errors.ts';
import type { Names, Place } from './names.ts';

interface Parts {
  debuggee: Debuggee;
  frame: Frame;
  names: Names;
  conversions: Conversions;
  call: Caller;
  deadline: AbortSignal;
  /** `$exception`, and the variables of the patterns that have matched. */
  bound: Map<string, Operand>;
}

/** Runs in one frame what javac has compiled for it. */
export class CompiledExpressions {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async compile({ source, what }: Source): Promise<Snippet> {
    const { debuggee, frame, deadline, bound } = this.#parts;
    const declarations: string[] = [];
    for (const [name, operand] of bound) {
      if (source.includes(name)) declarations.push(`${await this.#writtenType(operand)} ${name};`);
    }
    const compiling = debuggee.compiler.compile(frame, { source, what, declarations });
    const settled = new AbortController();
    const overdue = deadline.aborted ? [] : once(deadline, 'abort', { signal: settled.signal });
    const snippet = await Promise.race([compiling, overdue]).finally(() => settled.abort());
    if (!Array.isArray(snippet)) return snippet;
    throw new DebugError(
      'timeout',
      'The evaluation ran out of time while javac compiled it, and nothing has run',
      'Try again.',
    );
  }

  async evaluate(source: Source): Promise<Operand> {
    const { debuggee, conversions, call, bound } = this.#parts;
    const { heap, classes } = debuggee.vm;
    const snippet = await this.compile(source);
    const { type, assigned } = snippet;
    for (const name of snippet.variables) if (!bound.has(name)) await this.#variable(name);
    const args: Value[] = [];
    for (const { name, type: typeName } of snippet.parameters.slice(0, -1)) {
      args.push(await conversions.assignable(await this.#valueOf(name), typeName));
    }
    const method = await snippet.load(call);
    const output = assigned.length > 0 && (await heap.newArray(await classes.core(`${OBJECT}[]`), [], assigned.length));
    const result = await call({ method, args: [...args, output || NULL] }).catch((error: unknown) =>
      this.#explain(error),
    );
    for (const [index, value] of (output ? await heap.items(output, 0, assigned.length) : []).entries()) {
      const place = await this.#variable(assigned[index] ?? '');
      await place.write(await conversions.assignable(value, place.declared.name));
    }
    if (type === 'void') return { type };
    return { ...((isPrimitiveType(type) && (await conversions.unbox(result))) || result), declared: { name: type } };
  }

  async #valueOf(name: string): Promise<Operand> {
    const { frame, bound } = this.#parts;
    if (name !== 'this') return bound.get(name) ?? (await this.#variable(name.replace(/^val\$/, ''))).read();
    const self = await frame.self();
    if (self) return self;
    throw evaluationFailed(
      'There is no this here: a lambda keeps it only if it uses it',
      'Evaluate it in the frame that made the lambda.',
    );
  }

  /** javac has found a variable, so a field of that name must not stand in for it. */
  async #variable(name: string): Promise<Place> {
    const place = await this.#parts.names.find(name);
    if (place && (!place.field || place.field.field.isSynthetic)) return place;
    throw evaluationFailed(`The variable ${name} has no value here`);
  }

  /** The nearest class that has a name. */
  async #writtenType(operand: Operand): Promise<string> {
    const type = operand.type === 'object' ? await this.#parts.debuggee.vm.heap.typeOf(operand) : undefined;
    const lineage = ((await type?.lineage()) ?? []).map(({ name }) => name);
    const name = operand.declared?.name ?? lineage.find((each) => !/\$\d/.test(each)) ?? OBJECT;
    return name.replace(/.*\$\d+/, '').replaceAll('$', '.');
  }

  async #explain(error: unknown): Promise<never> {
    const { heap } = this.#parts.debuggee.vm;
    const exception: JavaObject | undefined = error instanceof Thrown ? error.exception : undefined;
    if (exception && (await heap.typeOf(exception)).name === 'java.lang.NoSuchFieldError') {
      const message = (await heap.fields(exception)).link('detailMessage');
      if (message && (await heap.text(message)).includes('this$')) {
        throw evaluationFailed('The object around this one is not here: an inner class keeps it only if it uses it');
      }
    }
    throw error;
  }
}
