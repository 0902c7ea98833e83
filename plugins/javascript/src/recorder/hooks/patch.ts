type Callable = (...args: unknown[]) => unknown;

/** Puts a proxy in a function's place, which keeps its name, its length and its members. */
export function replace(owner: object, key: string, handler: ProxyHandler<Callable>): void {
  const original = Reflect.get(owner, key) as Callable | undefined;
  if (original) Reflect.set(owner, key, new Proxy(original, handler));
}

/** Looks at each call of a method first. What goes wrong in looking stays out of the program. */
export function before<This>(owner: object, key: string, look: (self: This, args: unknown[]) => unknown): void {
  replace(owner, key, {
    apply(original, self: This, args: unknown[]) {
      quietly(() => look(self, args));
      return Reflect.apply(original, self, args);
    },
  });
}

/** Like `before`, without the arguments, and with no frame of ours on the stack while the method runs. */
export function onLookup<This>(owner: object, key: string, look: (self: This) => unknown): void {
  const method: unknown = Reflect.get(owner, key);
  Object.defineProperty(owner, key, {
    get(this: This) {
      quietly(() => look(this));
      return method;
    },
    set(this: object, value: unknown) {
      Object.defineProperty(this, key, { value, writable: true, configurable: true });
    },
  });
}

export function quietly<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
