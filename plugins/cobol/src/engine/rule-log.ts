// What a logpoint copies out of the program, and how its expressions are evaluated over that copy.
import { messageOf, type LoggedValue } from 'debugmcp-plugin-api';
import { DataError } from '../data/place.ts';
import { Storage, type Memory } from '../data/storage.ts';
import { Evaluator } from '../expressions/evaluator.ts';
import { parseExpression } from '../expressions/parser.ts';
import type { Expression } from '../expressions/syntax.ts';
import { dataOperands } from '../functions/intrinsics.ts';
import { bytesOf, constant, OP, readCaptured, type Captured, type Code } from '../probes/code.ts';
import { attempt, unsupported, type Compiler, type Named } from '../probes/compiler.ts';
import type { Item, Program } from '../program.ts';
import { showWhole, typeOf } from '../variables/view.ts';
import { showValue } from '../expressions/operations.ts';

const MAX_LENGTH = 1024;
/** A pass that would copy more of one item is left to the host. */
const MAX_BYTES = 16_384;

/** A log message in one program. */
export class LogForm {
  readonly key: string;
  readonly code: Code = [];
  readonly #compiler: Compiler;
  readonly #expressions: (Expression | { error: string })[];
  /** The C variable of each capture, by its id. */
  readonly #variables: string[] = [];
  readonly #counters = new Set<Item>();

  constructor(key: string, sources: string[], compiler: Compiler) {
    this.key = key;
    this.#compiler = compiler;
    this.#expressions = sources.map((source) => {
      try {
        return parseExpression(source, compiler.program);
      } catch (error) {
        return { error: messageOf(error) };
      }
    });
    for (const expression of this.#expressions) if ('kind' in expression) this.#copyAll(expression);
  }

  async valuesOf(log: Buffer, start: number, end: number): Promise<LoggedValue[]> {
    const copies: Captured[] = [];
    for (let at = start; at < end; at += bytesOf(copies.at(-1) as Captured)) copies.push(readCaptured(log, at));
    const evaluator = evaluatorOver(this.#compiler.program, copies, this.#variables);
    const values: LoggedValue[] = [];
    for (const expression of this.#expressions) {
      try {
        values.push('kind' in expression ? await evaluate(expression, evaluator) : expression);
      } catch (error) {
        values.push({ error: messageOf(error) });
      }
    }
    return values;
  }

  #copyAll(given: Expression): void {
    const expression = this.#compiler.resolve(given);
    if ('left' in expression) [expression.left, expression.right].forEach((each) => this.#copyAll(each));
    else if (expression.kind === 'part') {
      for (const each of [expression.operand, expression.part.start, expression.part.length])
        if (each) this.#copyAll(each);
    } else if ('operand' in expression) this.#copyAll(expression.operand);
    else if (expression.kind === 'function') {
      // A pass is evaluated later than it happened.
      if (expression.name === 'CURRENT-DATE') unsupported();
      for (const each of dataOperands(expression.name, expression.operands)) this.#copyAll(each);
    } else if (expression.kind === 'reference') {
      const { subscripts, part } = expression;
      for (const each of [...subscripts, part?.start, part?.length]) if (each) this.#copyAll(each);
      // A name that is not defined is the evaluator's to tell of.
      const named = attempt(() => this.#compiler.named(expression));
      if (named) this.#copy(named);
    }
  }

  #copy(named: Named): void {
    const { base, actualSize } = named.item;
    const capture = (variable: string): Code => [OP.CAPTURE, this.#variables.push(variable) - 1, 0, MAX_BYTES];
    this.code.push(...this.#compiler.place(named), ...capture(base));
    if (actualSize)
      this.code.push(
        OP.VARIABLE,
        this.#compiler.indexOf(actualSize),
        ...constant(0),
        ...constant(8),
        ...capture(actualSize),
      );
    let record = named.item;
    while (record.parent) record = record.parent;
    this.#copyCounters(record);
  }

  #copyCounters({ occurs, children }: Item): void {
    const counter = occurs && this.#compiler.counterOf(occurs);
    if (counter && !this.#counters.has(counter.item)) {
      this.#counters.add(counter.item);
      this.#copy(counter);
    }
    for (const child of children) this.#copyCounters(child);
  }
}

async function evaluate(expression: Expression, evaluator: Evaluator): Promise<LoggedValue> {
  const place = await evaluator.placeOf(expression);
  if (!place) return showValue(await evaluator.value(expression), MAX_LENGTH);
  return { value: (await showWhole(place, evaluator, MAX_LENGTH)).value, type: typeOf(place) };
}

function evaluatorOver(program: Program, copies: Captured[], variables: string[]): Evaluator {
  const copyOf = (variable: string): Captured => copies.find(({ id }) => variables[id] === variable) as Captured;
  const memory: Memory = {
    addressOf: async (variable) => BigInt(copyOf(variable).address - copyOf(variable).offset),
    integer: async (variable) => copyOf(variable).bytes.readBigUInt64LE(),
    async read(address, size) {
      const start = Number(address);
      const copy = copies.find((each) => each.address <= start && start + size <= each.address + each.bytes.length);
      return copy?.bytes.subarray(start - copy.address, start - copy.address + size);
    },
    write: () => Promise.reject(new DataError('A log message cannot change an item')),
  };
  return new Evaluator(new Storage(program, memory));
}
