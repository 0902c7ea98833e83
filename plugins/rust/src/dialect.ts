import type { Dialect } from 'debugmcp-native';
import { MODULES } from './inspector/modules.ts';
import { explain } from './panics.ts';
import python from './library_types.py';
import panics from './panics.py';
import returns from './returns.py';

export const dialect: Dialect = {
  python,
  pythonModules: { panics, returns, ...MODULES },
  evaluatesCalls: true,
  explain,
  followsForks: true,
  // A breakpoint in `rust_panic` would have gdb read all of the standard library's debug information at every start.
  traps: { uncaught: [process.platform === 'win32' ? '_CxxThrowException' : '_Unwind_RaiseException'] },
  catchers: ['__rustc::__rust_panic_cleanup', '__rust_panic_cleanup'],
  internalCode:
    /^\/(rustc|rust\/deps)\/|\/rustlib\/src\/|^\/usr\/src\/rustc-|^(.*\/rustc-[\d.]+\S*\/)?library\/\w+\/src\//,
  libraryCode: /\/(registry\/src|git\/checkouts|share\/cargo\/registry|vendor\/[^/]+\/src)\//,
  rebuild: 'Build it with cargo build and without --release, with `debug = true` in its profile, or with rustc -g.',
};
