import { REGISTRY, sourceOffset, type RewrittenTexts } from '../script.ts';
import { replace } from './patch.ts';

const KEY = new RegExp(`${REGISTRY.replace('$', '\\$')}\\w*\\.(k[a-z\\d]+)`);

/** `toString()` gives a function as it was written, so it prints the same, and runs wherever it is sent. */
export function restoreFunctionText(prototype: object, scripts: RewrittenTexts): void {
  const texts = new WeakMap<object, string>();
  replace(prototype, 'toString', {
    apply(original, fn: object) {
      if (texts.has(fn)) return texts.get(fn);
      const text = Reflect.apply(original, fn, []) as string;
      const script = scripts.byKey(KEY.exec(text)?.[1] ?? '');
      const start = script?.code.indexOf(text) ?? -1;
      if (!script || start < 0) return text;
      texts.set(fn, script.source.slice(sourceOffset(script, start), sourceOffset(script, start + text.length)));
      return texts.get(fn);
    },
  });
  texts.set(Reflect.get(prototype, 'toString') as object, 'function toString() { [native code] }');
}
