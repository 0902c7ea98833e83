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

export function quietly<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
