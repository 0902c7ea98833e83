import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { missingToolchain, type Context, type Target, type Toolchain } from 'debugmcp-plugin-api';
import { allInterpreters, chooseInterpreter, usesShebang, type Interpreter } from './interpreters.ts';
import { interpreterOfProcess } from './process.ts';
import type { Options } from '../options.ts';

export interface PythonToolchain extends Toolchain {
  /** Absent for an attach by port, which needs no local Python. */
  python?: string;
  /** From the program's `#!` line. */
  flags?: string[];
  debugpyHome?: string;
}

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<PythonToolchain> {
  const { mode, processId } = target;
  if (mode === 'attach' && !processId) return { description: "The target's own debugpy" };
  const executablePath = (processId && interpreterOfProcess(processId)) || target.executablePath;
  const own = await chooseInterpreter({ ...target, executablePath }, context);
  const others = debugpyFor(own.version[1], [own]) ? [] : await allInterpreters(target, context);
  const debugpy = debugpyFor(own.version[1], [own, ...byPreference(others, own.version[1])]);
  // The process may be in a virtualenv that has one.
  if (!debugpy && processId) return { description: "The target's own debugpy" };
  if (!debugpy) {
    throw missingToolchain({
      what: `A debugpy for Python ${own.version.join('.')}`,
      lookedIn: [
        ...new Set(
          [own, ...others].map(({ executable, debugpy: unfit }) =>
            unfit ? `${executable} (debugpy ${unfit.version}, which does not support it)` : executable,
          ),
        ),
      ],
      install: `Install it with: ${own.executable} -m pip install --upgrade debugpy (or ${own.executable.startsWith('/usr/bin/') ? 'python3-debugpy from Debian' : 'debugpy from conda-forge'}).`,
    });
  }
  return {
    description: `Python ${own.version.join('.')} (${own.executable}) with debugpy ${debugpy.version} (${debugpy.home})`,
    python: own.executable,
    flags: usesShebang(target, context.options) ? target.shebang?.slice(1) : undefined,
    debugpyHome: debugpy.home,
  };
}

/** The first debugpy for each Python whose frames or tracing changed, by debugpy's own history. */
const FIRST_DEBUGPY: [minor: number, version: string][] = [
  [11, '1.6.1'],
  [12, '1.8.1'],
  [13, '1.8.7'],
  [14, '1.8.17'],
];

/** debugpy is pure Python at heart, so an interpreter can lend its copy to any Python that the copy supports. */
function debugpyFor(minor: number, lenders: Interpreter[]): Interpreter['debugpy'] | undefined {
  return lenders.find(({ debugpy, version: [, own] }) => {
    if (!debugpy) return false;
    const [since = minor, needs] = FIRST_DEBUGPY.findLast(([first]) => first <= minor) ?? [];
    // For a Python that is newer than the table, only a copy that was installed for it will do.
    if (since < minor && own < minor) return false;
    if (needs && compareVersions(debugpy.version, needs) < 0) return false;
    return minor >= own || minor >= (oldestPython(debugpy.home) ?? own);
  })?.debugpy;
}

/** The minor version in the package's `Requires-Python`. */
function oldestPython(home: string): number | undefined {
  try {
    const info = readdirSync(home).find((name) => /^debugpy-.*\.dist-info$/.test(name)) ?? '';
    const minor = /^Requires-Python:.*>= *3\.(\d+)/m.exec(readFileSync(join(home, info, 'METADATA'), 'utf8'))?.[1];
    return minor ? Number(minor) : undefined;
  } catch {
    // A copy that no installer put there has none.
    return undefined;
  }
}

/** The folder of a debugpy that Python 3.`minor` can use. */
export async function borrowDebugpy(minor: number, target: Target, context: Context): Promise<string | undefined> {
  return debugpyFor(minor, byPreference(await allInterpreters(target, context), minor))?.home;
}

/** One built for the same Python comes with its compiled speed-ups. After that, the newest. */
function byPreference(lenders: Interpreter[], minor: number): Interpreter[] {
  const isSameVersion = ({ version }: Interpreter): number => Number(version[1] === minor);
  return lenders.toSorted(
    (a, b) => isSameVersion(b) - isSameVersion(a) || compareVersions(b.debugpy?.version, a.debugpy?.version),
  );
}

function compareVersions(a = '', b = ''): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
