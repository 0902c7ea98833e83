import vm from 'node:vm';
import { before, replace } from './patch.ts';
import type { Placement, RewriteRequest } from '../script.ts';
import type { Scripts } from './scripts.ts';

interface Options extends Placement {
  filename?: string;
  identifier?: string;
  parsingContext?: object;
  context?: object;
}

/**
 * Vitest and Jest compile a file, cache that, and run it through `vm`. `enter` readies the context in which rewritten
 * code is about to run, which is the main one if none is given.
 */
export function hookVm(scripts: Scripts, enter: (context?: object) => void): void {
  /** Swaps the code, which is the first argument, and says whether it did. */
  const swap = (args: unknown[], given: unknown, form: RewriteRequest['form']): boolean => {
    const [source] = args;
    const options = (typeof given === 'string' ? { filename: given } : (given ?? {})) as Options;
    if (typeof source !== 'string') return false;
    args[0] = scripts.prepare(options.filename ?? options.identifier, source, form, options);
    return args[0] !== source;
  };
  before(vm, 'runInThisContext', (_self, args) => swap(args, args[1], 'script') && enter());
  before(vm, 'runInContext', (_self, args) => swap(args, args[2], 'script') && enter(args[1] as object));
  before(
    vm,
    'compileFunction',
    (_self, args) => swap(args, args[2], 'module') && enter((args[2] as Options).parsingContext),
  );
  replace(vm, 'SourceTextModule', {
    construct(original, args, target) {
      if (swap(args, args[1], 'module')) enter((args[1] as Options).context);
      return Reflect.construct(original, args, target) as object;
    },
  });

  const rewritten = new WeakSet<object>();
  before<object>(
    vm.Script.prototype,
    'runInContext',
    (self, [context]) => rewritten.has(self) && enter(context as object),
  );
  replace(vm, 'Script', {
    construct(original, args, target) {
      const isRewritten = swap(args, args[1], 'script');
      const script = Reflect.construct(original, args, target) as object;
      if (isRewritten) rewritten.add(script);
      return script;
    },
  });
}
