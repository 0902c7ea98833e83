import type { Stop } from './stop.ts';
import { isSpecial, readLocals } from './variables/scopes.ts';
import { showVariable, type ShownVariable } from './variables/show.ts';

/** An error that the program survives, such as one that a web framework answers with a 500. */
export interface HandledError {
  text?: string;
  location?: { file?: string; line: number; function: string };
  locals: Pick<ShownVariable, 'name' | 'value'>[];
}

const MAX_KEPT = 3;
const MAX_LOCALS = 12;
const VALUE_LIMIT = 100;

/** Keeps the newest of them for the next stop report, so that the program need not wait for the agent. */
export class HandledErrors {
  #kept: HandledError[] = [];
  #count = 0;

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  async add(stop: Stop): Promise<void> {
    const frame = await stop.location();
    const variables = frame ? (await readLocals(stop, frame)).variables.filter((each) => !isSpecial(each)) : [];
    const locals = variables.slice(0, MAX_LOCALS).map((variable) => {
      const { name, value } = showVariable(variable, stop.engine.redactor, undefined, { limit: VALUE_LIMIT });
      return { name, value };
    });
    const location = frame && { file: frame.raw.source?.path, line: frame.raw.line, function: frame.raw.name };
    this.#kept = [{ text: stop.cause.text, location, locals }, ...this.#kept].slice(0, MAX_KEPT);
    this.#count++;
  }

  take(): { newest: HandledError[]; total: number } {
    const taken = { newest: this.#kept, total: this.#count };
    [this.#kept, this.#count] = [[], 0];
    return taken;
  }
}
