/** Has `before` see each call of a function, or each `new` of a class. Returns what takes that back. */
export function observeCalls(owner: object, name: string, before: (args: unknown[]) => void): () => void {
  return replace(owner, name, {
    apply(target, self, args: unknown[]): unknown {
      before(args);
      return Reflect.apply(target, self, args);
    },
    construct(target, args: unknown[], newTarget) {
      before(args);
      return Reflect.construct(target, args, newTarget) as object;
    },
  });
}

/** A proxy keeps the function's name, length and members. Returns what puts the original back. */
export function replace(owner: object, name: string, traps: ProxyHandler<(...args: unknown[]) => unknown>): () => void {
  const original = Reflect.get(owner, name) as ((...args: unknown[]) => unknown) | undefined;
  if (!original) return () => {};
  const isOwn = Object.hasOwn(owner, name);
  const proxy = new Proxy(original, traps);
  Reflect.set(owner, name, proxy);
  return () => {
    // A library may have put its own on top.
    if (Reflect.get(owner, name) !== proxy) return;
    if (isOwn) Reflect.set(owner, name, original);
    else Reflect.deleteProperty(owner, name);
  };
}
