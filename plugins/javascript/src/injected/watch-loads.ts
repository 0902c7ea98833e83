import fs from 'node:fs';
import Module from 'node:module';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';
import { observeCalls } from './patch.ts';

const COMPILERS = ['compileFunction', 'runInThisContext', 'runInContext', 'runInNewContext', 'Script'];

/**
 * Calls `onFound` once, just before the first wanted file is compiled. It gets no file if loader hooks are about to
 * hide what is loaded. Nothing of this is on the stack while a module runs, and all of it is gone afterwards.
 */
export function watchLoads(isWanted: (file: string) => boolean, onFound: (file?: string) => void): void {
  let isOver = false;
  const found = (file?: string): void => {
    if (isOver) return;
    isOver = true;
    for (const undo of undos) undo();
    onFound(file);
  };
  const check = (name: unknown): void => {
    if (isOver || typeof name !== 'string') return;
    const file = name.startsWith('file:///') ? fileURLToPath(name) : name;
    if (isWanted(file)) found(file);
  };
  const checkOptions = (args: unknown[]): void => {
    const last = args.at(-1) as string | { filename?: unknown; identifier?: unknown } | undefined;
    if (args.length > 1) check(typeof last === 'string' ? last : (last?.filename ?? last?.identifier));
  };
  // Node's loader of ES modules reads by URL, and tools that only read source do so by path.
  const checkUrl = ([url]: unknown[]): void => {
    if (url instanceof URL && /\.[cm]?[jt]sx?$/.test(url.pathname)) check(url.href);
  };
  const undos = [
    watchCommonJs(check),
    ...[...COMPILERS, 'SourceTextModule'].map((name) => observeCalls(vm, name, checkOptions)),
    observeCalls(fs, 'openSync', checkUrl),
    observeCalls(fs.promises, 'readFile', checkUrl),
    observeCalls(Module, 'register', () => found()),
  ];
}

function watchCommonJs(check: (file: unknown) => void): () => void {
  const { prototype } = Module;
  const plain = { configurable: true, enumerable: true, writable: true };
  let compile: unknown = Reflect.get(prototype, '_compile');
  Object.defineProperty(prototype, '_compile', {
    configurable: true,
    get(this: Module): unknown {
      check(this.filename);
      return compile;
    },
    set(this: Module, value: unknown) {
      if (this === prototype) compile = value;
      else Object.defineProperty(this, '_compile', { ...plain, value });
    },
  });
  return () => void Object.defineProperty(prototype, '_compile', { ...plain, value: compile });
}
