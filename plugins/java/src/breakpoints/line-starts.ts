import { lazy, remember } from '../lazy.ts';
import { handlersIn, OP, reachable, type Bytecode, type Instruction } from '../mirrors/bytecode.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { LineEntry, Method } from '../mirrors/method.ts';
import { stacksOf, type Stack } from '../mirrors/operand-stack.ts';
import type { Site } from './arrivals.ts';

/**
 * Finds the instructions at which a pass of a line begins. A line's code comes in pieces: some go on with a pass, as
 * after arguments on other lines, and some begin one, as in a loop's head or a copy of a `finally` block.
 */
export class LineStarts {
  readonly #method: Method;
  readonly #code: Bytecode;
  readonly #stacks: () => Promise<Map<number, Stack>>;
  readonly #handlers: Set<number>;
  /** For each line, where other lines or an exception lead into it. */
  readonly #entries = new Map<number, number[]>();
  /** For an instruction in the middle of a piece, the one before it. */
  readonly #previous = new Map<number, Instruction>();

  constructor(type: ClassType, method: Method, code: Bytecode, table: LineEntry[]) {
    this.#method = method;
    this.#code = code;
    this.#stacks = lazy(async () => stacksOf(code, await type.constantPool()));
    this.#handlers = new Set(handlersIn(code));
    const firsts = new Map(table.map(({ index, line }) => [index, line]));
    const lineOf = new Map<number, number>();
    let line = 0;
    for (const index of code.keys()) lineOf.set(index, (line = firsts.get(index) ?? line));

    const entries = new Set([table[0]?.index ?? 0]);
    // A handler behind its `try` block's code on the same line belongs to that pass.
    let followsTry = false;
    for (const instruction of code.values()) {
      const { index, end, opcode, successors } = instruction;
      for (const next of successors) if (lineOf.get(next) !== lineOf.get(index)) entries.add(next);
      if (firsts.has(index)) followsTry = opcode !== OP.goto && !this.#handlers.has(index);
      if (this.#handlers.has(index) && !followsTry) entries.add(index);
      if (lineOf.get(end) === lineOf.get(index)) this.#previous.set(end, instruction);
    }
    for (const index of [...entries].sort((a, b) => a - b)) {
      remember(this.#entries, lineOf.get(index) ?? 0, () => []).push(index);
    }
  }

  /** `handlesExceptions` says whether the line may lie in a `catch` or a `finally`. It is asked only if that matters. */
  async siteOf(line: number, handlesExceptions: () => Promise<boolean>): Promise<Site> {
    const entries = await this.#entriesOf(line);
    const fromHandlers = entries.length > 1 && this.#handlers.size > 0 && (await handlesExceptions());
    const starts = entries.length > 1 ? this.#withoutContinuations(entries, fromHandlers) : entries;
    // The head of a for-each loop is also reached from the code that sets it up.
    const quietFrom = starts
      .flatMap((index) => this.#previous.get(index) ?? [])
      .filter(({ end, opcode, successors }) => opcode !== OP.goto && successors.includes(end));
    return { method: this.#method, starts, quietFrom };
  }

  async #entriesOf(line: number): Promise<number[]> {
    const entries: number[] = [];
    for (const index of this.#entries.get(line) ?? []) {
      // Where the branches of an expression meet counts as the last branch's line.
      const isInside = this.#previous.has(index) && !this.#handlers.has(index);
      if (!isInside || (await this.#stacks()).get(index)?.length === 0) entries.push(index);
    }
    // The jump over a `catch` block counts as the line on which that ends.
    const real = entries.filter(
      (index) => !this.#handlers.has(this.#code.get(index)?.end ?? 0) || !this.#isJump(index),
    );
    return real.length > 0 ? real : entries;
  }

  /** An entry begins a pass if it can be reached, or reached again, without passing an earlier one that does. */
  #withoutContinuations(entries: number[], fromHandlers: boolean): number[] {
    const starts = new Set<number>();
    const onward = (index: number): number[] => {
      const { successors = [], end = 0 } = this.#code.get(index) ?? {};
      // A handler follows the code that it guards.
      return this.#handlers.has(end) && !fromHandlers ? [...successors, end] : successors;
    };
    const avoidingStarts = (index: number): number[] => (starts.has(index) ? [] : onward(index));
    for (const entry of entries) {
      const origins = [0, ...(fromHandlers ? this.#handlers : []), ...onward(entry)];
      if (reachable(origins, avoidingStarts).has(entry)) starts.add(entry);
    }
    return [...starts];
  }

  #isJump(index: number): boolean {
    return this.#code.get(index)?.opcode === OP.goto;
  }
}
