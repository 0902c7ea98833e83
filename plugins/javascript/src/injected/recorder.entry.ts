// Runs first in each Node process and worker of a recorded command. It loads the recorder into a context of its own,
// whose built-in objects the program can neither patch nor fake.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { resolve } from 'node:path';
import { compileFunction, constants, createContext } from 'node:vm';
import { createHotPath } from '../recorder/runtime/hot-path.ts';
import { SETTINGS_VARIABLE } from '../recorder/settings.ts';
import { forgetOwnModules } from './forget.ts';

function main(): void {
  const settings = process.env[SETTINGS_VARIABLE];
  const { moduleLoadList } = process as unknown as { moduleLoadList: string[] };
  const isHooksThread = moduleLoadList.includes('NativeModule internal/modules/esm/worker');
  if (!settings || isHooksThread) return;

  const parsingContext = createContext(constants.DONT_CONTEXTIFY);
  const loaded = new Map<string, object>();
  const read = readFileSync;
  const shared = { require: load, __dirname, process, Buffer, URL, TextDecoder };
  function load(name: string): unknown {
    if (isBuiltin(name)) return process.getBuiltinModule(name);
    const filename = resolve(__dirname, name);
    if (loaded.has(filename)) return loaded.get(filename);
    const exports = {};
    loaded.set(filename, exports);
    const params = ['exports', ...Object.keys(shared)];
    compileFunction(read(filename, 'utf8'), params, { filename, parsingContext })(exports, ...Object.values(shared));
    return exports;
  }
  (load('recorder-runtime.cjs') as typeof import('../recorder/install.ts')).install(
    settings,
    globalThis,
    createHotPath,
  );
}

try {
  main();
} catch {
  // A process that cannot be recorded must still run.
}
forgetOwnModules();
