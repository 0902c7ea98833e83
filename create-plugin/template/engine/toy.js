// Toy, the stand-in's language. A line is one of these, and `#` starts a comment:
//   def NAME(PARAMETERS) … end      while EXPRESSION … end      NAME = call FUNCTION(ARGUMENTS)
//   return EXPRESSION               a JavaScript statement
import { runInNewContext } from 'node:vm';

export class Toy {
  /** The innermost frame comes first. */
  stack = [];
  /** The numbers of the lines that it can stop on. */
  codeLines = [];
  lines;
  /** The recorder's hooks. */
  observer;
  #builtIns;
  #functions = new Map();

  constructor(source, builtIns) {
    this.lines = source.split('\n').map((text) => text.replace(/#.*/s, '').trim());
    const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    this.#builtIns = { env: process.env, sleep, ...builtIns };
    this.codeLines = this.lines.flatMap((text, index) => (/^(def .*|end|)$/.test(text) ? [] : [index + 1]));
  }

  /** Yields before each line. */
  run() {
    return this.#call('main', 1, {});
  }

  evaluate(code, { variables } = this.stack[0]) {
    return runInNewContext(code, variables);
  }

  *#call(name, firstLine, args) {
    const [caller] = this.stack;
    const frame = { name, firstLine, variables: Object.assign(Object.create(this.#builtIns), args) };
    this.stack.unshift(frame);
    this.observer?.call(frame, caller);
    try {
      const { value } = (yield* this.#block(firstLine)) ?? {};
      this.observer?.return(frame, value);
      this.stack.shift();
      return value;
    } catch (error) {
      this.observer?.throw(frame, error, caller);
      throw error;
    }
  }

  *#block(firstLine) {
    const [frame] = this.stack;
    for (let line = firstLine; line <= this.lines.length && this.lines[line - 1] !== 'end'; line++) {
      const text = this.lines[line - 1];
      frame.line = line;
      if (this.codeLines.includes(line)) yield this.observer?.before(frame);
      const returned = yield* this.#statement(text, line);
      if (returned) return returned;
      if (/^(def|while) /.test(text)) line = this.endOf(line);
      else if (text) this.observer?.after(frame);
    }
  }

  *#statement(text, line) {
    const [frame] = this.stack;
    let match;
    if ((match = /^def (\w+)\((.*)\)$/.exec(text))) {
      this.#functions.set(match[1], { line, parameters: match[2].match(/\w+/g) ?? [] });
    } else if ((match = /^while (.*)/.exec(text))) {
      while (this.evaluate(match[1])) {
        const returned = yield* this.#block(line + 1);
        if (returned) return returned;
        frame.line = line;
        yield this.observer?.before(frame);
      }
    } else if ((match = /^(\w+) = call (\w+)\((.*)\)$/.exec(text))) {
      const callee = this.#functions.get(match[2]);
      if (!callee) throw new Error(`${match[2]} is not a function`);
      const values = this.evaluate(`[${match[3]}]`);
      const args = Object.fromEntries(callee.parameters.map((name, index) => [name, values[index]]));
      frame.variables[match[1]] = yield* this.#call(match[2], callee.line + 1, args);
    } else if ((match = /^return (.*)/.exec(text))) return { value: this.evaluate(match[1]) };
    else this.evaluate(text);
  }

  endOf(opening) {
    for (let line = opening + 1; line <= this.lines.length; line++) {
      if (this.lines[line - 1] === 'end') return line;
      if (/^(def|while) /.test(this.lines[line - 1])) line = this.endOf(line);
    }
    throw new Error(`Line ${opening} has no end`);
  }
}
