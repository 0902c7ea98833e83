import { DebugError } from 'debugmcp-plugin-api';

/** Numbers every frame and variable of one client. It only rises, so an old number never names a new value. */
export class HandleCounter {
  #last = 0;

  next(): number {
    return ++this.#last;
  }

  /** The error for a number that the current stop does not hold as that kind. */
  reject(id: number, kind: HandleKind, ofOtherKind: Pick<Handles<unknown>, 'get'> | undefined): DebugError {
    if (ofOtherKind?.get(id)) {
      const cause = `${id} is ${kind === 'frame' ? 'a variable reference' : 'a frame id'}, not a ${kind}`;
      const advice = 'A frame id goes in `frameId`, and a variable reference in `scope` of get_variables.';
      return new DebugError('invalid_reference', cause, advice);
    }
    const source = kind === 'frame' ? 'get_stack_trace' : 'get_local_variables, get_scopes or evaluate_expression';
    if (id < 1 || id > this.#last) {
      return new DebugError('invalid_reference', `No reply has given the ${kind} ${id}`, `Take one from ${source}.`);
    }
    const cause = `The ${kind} ${id} is not from this session's current stop: the program has moved`;
    return new DebugError('stale_reference', cause, `While it is paused, take a new one from ${source}.`);
  }
}

type HandleKind = 'frame' | 'variable reference';

/** The numbers given out for one stop. They go when it goes. */
export class Handles<T> {
  readonly #counter: HandleCounter;
  readonly #values = new Map<number, T>();
  readonly #ids = new Map<T, number>();

  constructor(counter: HandleCounter) {
    this.#counter = counter;
  }

  idOf(value: T): number {
    const id = this.#ids.get(value) ?? this.#counter.next();
    this.#ids.set(value, id);
    this.#values.set(id, value);
    return id;
  }

  get(id: number): T | undefined {
    return this.#values.get(id);
  }
}
