import { missingToolchain, type Context, type Target, type Toolchain } from 'debugmcp-plugin-api';
import { allInterpreters, chooseInterpreter, type Interpreter } from './interpreters.ts';
import { interpreterOfProcess } from './process.ts';
import type { Options } from '../options.ts';

export interface PythonToolchain extends Toolchain {
  /** Absent for an attach by port, which needs no local Python. */
  python?: string;
  debugpyHome?: string;
}

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<PythonToolchain> {
  const { mode, processId } = target;
  if (mode === 'attach' && !processId) return { description: "The target's own debugpy" };
  const executablePath = (processId && interpreterOfProcess(processId)) || target.executablePath;
  const own = await chooseInterpreter({ ...target, executablePath }, context);
  const others = canServe(own, own) ? [] : await allInterpreters(target, context);
  const { debugpy } = [own, ...byPreference(others, own)].find((lender) => canServe(lender, own)) ?? {};
  // The process may be in a virtualenv that has one.
  if (!debugpy && processId) return { description: "The target's own debugpy" };
  if (!debugpy) {
    throw missingToolchain({
      what: `A debugpy for Python ${own.version.join('.')}`,
      lookedIn: [...new Set([own, ...others].map(({ executable }) => executable))],
      install: `Install it with: ${own.executable} -m pip install debugpy (or python3-debugpy from Debian, or debugpy from conda-forge).`,
    });
  }
  return {
    description: `Python ${own.version.join('.')} (${own.executable}) with debugpy ${debugpy.version} (${debugpy.home})`,
    python: own.executable,
    debugpyHome: debugpy.home,
  };
}

/** debugpy is pure Python at heart, so any interpreter can lend its copy. Python 3.12 needs 1.8. */
function canServe({ debugpy }: Interpreter, borrower: Interpreter): boolean {
  return debugpy !== null && (borrower.version[1] < 12 || compareVersions(debugpy.version, '1.8') >= 0);
}

/** One built for the same Python comes with its compiled speed-ups. After that, the newest. */
function byPreference(lenders: Interpreter[], borrower: Interpreter): Interpreter[] {
  const isSameVersion = ({ version }: Interpreter): number => Number(version[1] === borrower.version[1]);
  return lenders.toSorted(
    (a, b) => isSameVersion(b) - isSameVersion(a) || compareVersions(b.debugpy?.version, a.debugpy?.version),
  );
}

function compareVersions(a = '', b = ''): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
