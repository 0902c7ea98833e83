import fs from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MessageChannel } from 'node:worker_threads';
import type { Recording } from '../runtime/recording.ts';
import type { LoaderData } from './loader-thread.ts';
import { quietly, replace } from './patch.ts';
import { decode, stripTypes, wantedPath } from './prepare.ts';
import type { Scripts } from './scripts.ts';

export interface Loaded {
  format?: string | null;
  source?: string | ArrayBuffer | Uint8Array | null;
}

type Load = (url: string, context: { conditions?: Iterable<string> }, next: (...args: unknown[]) => Loaded) => Loaded;
type RegisterHooks = (hooks: { load: Load }) => { deregister(): void };

const { registerHooks } = Module as { registerHooks?: RegisterHooks };
const register = Module.register.bind(Module);
const { readFileSync } = fs;

/** Rewrites ES modules after every other hook has had its turn. Those that are registered last see the result. */
export function hookModules(recording: Recording, scripts: Scripts): void {
  if (hasSoundHooks()) return hookInThread(registerHooks!, recording, scripts);
  hookFileReads(recording, scripts);
  let turn = 0;
  const goLast = (): void => {
    const { port1, port2 } = new MessageChannel();
    scripts.ports.push(port1);
    const data: LoaderData = { settings: recording.settings, port: port2, hasRunner: recording.tests.hasRunner };
    const url = `${pathToFileURL(join(__dirname, 'recorder-loader.cjs')).href}?${++turn}`;
    register(url, { data, transferList: [port2] });
  };
  afterEachCall('register', goLast);
  if (/--(experimental-)?loader\b/.test(`${process.execArgv.join()} ${process.env.NODE_OPTIONS}`)) goLast();
}

/** Before these versions, hooks in the program's thread broke CommonJS files when there were others off it. */
function hasSoundHooks(): boolean {
  const [major = 0, minor = 0, patch = 0] = process.versions.node.split('.').map(Number);
  return major === 22 ? minor * 100 + patch >= 2203 : major > 24 || (major === 24 && minor >= 12);
}

function afterEachCall(name: string, action: () => void): void {
  replace(Module, name, {
    apply(original, self, args) {
      const result: unknown = Reflect.apply(original, self, args);
      quietly(action);
      return result;
    },
  });
}

function hookInThread(add: RegisterHooks, { filter }: Recording, scripts: Scripts): void {
  const load: Load = (url, context, next) => {
    const loaded = next(url, context);
    // What is required goes on to be compiled, and is rewritten then.
    if (!wantedPath(url, filter) || [...(context.conditions ?? [])].includes('require')) return loaded;
    const source = codeOf(url, loaded);
    return source === undefined ? loaded : { ...loaded, source: scripts.prepare(url, source, 'module') };
  };
  let hooks = add({ load });
  afterEachCall('registerHooks', () => {
    hooks.deregister();
    hooks = add({ load });
  });
}

/** The JavaScript that a load hook's result will run as. Nothing, if that is left to `require`. */
export function codeOf(url: string, { format, source }: Loaded): string | undefined {
  if (!source) return undefined;
  if (format === 'module-typescript') return stripTypes(decode(source));
  const isCompiled = format === 'commonjs' && /\.([cm]?ts|[jt]sx)($|\?)/.test(url);
  return format === 'module' || isCompiled ? decode(source) : undefined;
}

/** With no other hooks, this spares a thread. It also reaches the imports of a required ES module, which hooks do not. */
function hookFileReads({ filter }: Recording, scripts: Scripts): void {
  const read = (args: unknown[]): Buffer | undefined => {
    const [url] = args;
    const isWanted = args.length === 1 && url instanceof URL && wantedPath(url.href, filter);
    if (!isWanted || !isCalledByLoader()) return undefined;
    return quietly(() => {
      const text = decode(readFileSync(url));
      const source = /\.[cm]?ts$/.test(url.pathname) ? stripTypes(text) : text;
      return source === undefined ? undefined : Buffer.from(scripts.prepare(url.href, source, 'module'));
    });
  };
  replace(fs.promises, 'readFile', {
    apply: (original, self, args) => read(args) ?? Reflect.apply(original, self, args),
  });

  // The loader takes its own reference to this function when it is first needed, which is made to be now.
  replace(fs, 'readFileSync', { apply: (original, self, args) => read(args) ?? Reflect.apply(original, self, args) });
  if ((process.features as { require_module?: boolean }).require_module && process.versions.node.startsWith('20.')) {
    const path = join(__dirname, 'recorder-loader.mjs');
    const module = new Module(path) as unknown as { _compile(source: string, path: string, format: string): void };
    quietly(() => module._compile('import "node:path"', path, 'module'));
    fs.readFileSync = readFileSync;
  }
}

function isCalledByLoader(): boolean {
  const holder: { stack?: NodeJS.CallSite[] } = {};
  // This is the recorder's own `Error`. With no hook here, Node would call the program's.
  Error.prepareStackTrace = (_error, sites): unknown => sites;
  Error.captureStackTrace(holder);
  const callers = holder.stack ?? [];
  Reflect.deleteProperty(Error, 'prepareStackTrace');
  const names = Array.from({ length: callers.length }, (_, index) => callers[index]?.getFileName());
  return names.find((name) => !name?.startsWith(__dirname)) === 'node:internal/modules/esm/load';
}
