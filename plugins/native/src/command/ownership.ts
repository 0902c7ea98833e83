import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { readProc, type CatchRequest } from 'debugmcp-plugin-api';
import { Elf } from './elf.ts';

export type Language = 'cpp' | 'rust' | 'cobol';
export type Scope = Pick<CatchRequest, 'roots' | 'breakpointFiles'>;

/** Whose program a binary is. Only the user's with debug information can be debugged. */
export type Ownership = 'foreign' | 'build tool' | 'no debug information' | 'debuggable';

const DEPENDENCIES = /\/(node_modules|site-packages|\.venv|\.tox|\.cargo|\.rustup|vcpkg_installed|\.conan2?)\//;
/** Cargo's build scripts, and the probes of Autoconf, CMake and Meson. */
const BUILD_TOOL = /\/(build[-_]script[-_][^/]*|conftest|cmTC_\w+|meson-private\/.*)$/;
const SOURCE_NAMES = ['.debug_line_str', '.debug_str'];

/** Nothing for a binary of Go or .NET, which have plugins of their own. */
export function languageOf(elf: Elf): Language | undefined {
  if (elf.has('.note.go.buildid') || elf.has('.go.buildinfo') || existsSync(`${elf.path}.runtimeconfig.json`))
    return undefined;
  if (elf.holds(['.dynstr'], ['libcob.so'])) return 'cobol';
  // A C program may link a library of Rust's, but only Rust's own `main` calls this.
  const isRust =
    elf.holds(['.comment'], ['rustc version']) && (!elf.has('.strtab') || elf.holds(['.strtab'], ['2rt10lang_start']));
  return isRust ? 'rust' : 'cpp';
}

export function isInScope(path: string, { roots }: Pick<Scope, 'roots'>): boolean {
  return roots.some((root) => path.startsWith(asFolder(root)) && !DEPENDENCIES.test(path.slice(root.length)));
}

/** `pid` is of a process that runs the binary, if there is one to look at. */
export function ownershipOf(elf: Elf, language: Language, scope: Scope, pid?: number): Ownership {
  const files = scope.breakpointFiles();
  if (BUILD_TOOL.test(elf.path) && !files.some((file) => basename(file) === 'build.rs')) return 'build tool';
  const places = [...scope.roots.flatMap((root) => [asFolder(root), `${root}\0`]), ...files];
  const isHere = isInScope(elf.path, scope);
  // Rust's standard library brings debug information into every program. This name comes only with the program's own.
  const hasOwn = (): boolean => language !== 'rust' || elf.holds(['.debug_str'], ['lang_start<']);
  const isBuiltHere = (): boolean => !DEPENDENCIES.test(elf.path) && elf.holds(SOURCE_NAMES, places);
  if (hasDebugInformation(elf) && ((isHere && hasOwn()) || isBuiltHere())) return 'debuggable';
  if (librariesOf(pid).some((path) => isInScope(path, scope) && hasDebugInformation(new Elf(path))))
    return 'debuggable';
  return isHere ? 'no debug information' : 'foreign';
}

/** A sanitizer that is linked in checks for leaks before the hook can, and that fails under a debugger. */
export function hasOwnLeakCheck(elf: Elf): boolean {
  return !elf.holds(['.dynstr'], ['libasan.so', 'liblsan.so']) && elf.holds(['.strtab'], ['__lsan_do_leak_check']);
}

export function withoutLeakCheck(options: string | undefined): Record<string, string> {
  return { LSAN_OPTIONS: [options, 'detect_leaks=0'].filter(Boolean).join(':') };
}

export const REBUILD = 'Build it with -g -O0: `make -B CFLAGS=-g CXXFLAGS=-g`, or `cmake -DCMAKE_BUILD_TYPE=Debug`.';
export const NO_LEAK_CHECK = 'Leaks are not checked under the debugger, since the sanitizer is linked statically.';

function hasDebugInformation(elf: Elf): boolean {
  return elf.has('.debug_info');
}

function librariesOf(pid: number | undefined): string[] {
  return pid ? [...new Set(readProc(pid, 'maps')?.match(/\/.*\.so[.\d]*$/gm))] : [];
}

function asFolder(path: string): string {
  return path.endsWith('/') ? path : `${path}/`;
}
