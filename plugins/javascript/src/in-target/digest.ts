import type { Reflection } from './reflection.ts';

/** Makes a hash of the first values inside a value, nearest first. Private fields cannot be read from here. */
export function createDigester(reflection: Reflection): (value: unknown) => string {
  const { types, isObject, isList, own, sizeOf, itemsOf } = reflection;
  const [MAX_VALUES, MAX_CHARACTERS, MANY_KEYS] = [1000, 20_000, 10_000];
  /** Listing a huge dictionary at each step would slow the step. */
  const huge = new WeakSet<object>();

  return (root) => {
    const queue = [root];
    const seen = new Set<unknown>();
    let [hash, characters] = [0, 0];
    const add = (text: string): void => {
      const end = Math.min(text.length, Math.max(MAX_CHARACTERS - characters, 64));
      characters += end;
      hash = Math.imul(hash ^ text.length, 16_777_619);
      for (let index = 0; index < end; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16_777_619);
    };
    const open = (value: object): void => {
      if (types.isDate(value)) return add(String(Date.prototype.getTime.call(value)));
      const size = sizeOf(value);
      add(String(size));
      for (const [key, item] of size > 0 ? itemsOf(value, 0) : []) {
        if (queue.length >= MAX_VALUES) return;
        if (types.isMap(value)) queue.push(key);
        queue.push(item);
      }
      if (queue.length >= MAX_VALUES || isList(value) || huge.has(value)) return;
      const keys = Object.keys(value);
      if (keys.length > MANY_KEYS) return void huge.add(value);
      add(String(keys.length));
      for (const key of keys.slice(0, MAX_VALUES - queue.length)) {
        add(key);
        queue.push(own(value, key));
      }
    };
    for (const value of queue) {
      if (!isObject(value)) add(typeof value === 'string' ? value : `\0${String(value)}`);
      else if (typeof value === 'function' || types.isProxy(value) || seen.has(value)) add('object');
      else {
        seen.add(value);
        try {
          open(value);
        } catch {
          // A module's namespace has no keys to give before its code has run.
        }
      }
    }
    return hash.toString(36);
  };
}
