import { existsSync } from 'node:fs';
import { readFile, readlink } from 'node:fs/promises';
import { DebugError, procPath, type Environment } from 'debugmcp-plugin-api';

/** What Linux says of a running process. */
export interface RunningProcess {
  /** What goes before one of its own paths for us to read that file. Empty unless it has other mounts, as in a container. */
  root: string;
  /** As the process sees it. */
  cwd: string;
  env: Environment;
  executable: string;
  libraries: string[];
}

export async function examine(pid: number): Promise<RunningProcess> {
  const at = (name: string): string => procPath(pid, name);
  try {
    const [executable, cwd, mounts, ownMounts, variables, maps] = await Promise.all([
      readlink(at('exe')),
      readlink(at('cwd')),
      readlink(at('ns/mnt')),
      readlink(procPath('self', 'ns/mnt')),
      readFile(at('environ'), 'utf8'),
      readFile(at('maps'), 'utf8'),
    ]);
    const root = mounts === ownMounts ? '' : at('root');
    return {
      root,
      cwd,
      env: { COB_LIBRARY_PATH: /(?:^|\0)COB_LIBRARY_PATH=([^\0]*)/.exec(variables)?.[1] },
      // An executable that has been rebuilt since is still there for the process.
      executable: existsSync(root + executable) ? root + executable : at('exe'),
      libraries: (maps.match(/\/.*\.so$/gm) ?? []).map((path) => root + path),
    };
  } catch {
    const why =
      process.platform === 'linux'
        ? 'Run the server as the same user'
        : 'Attaching to COBOL needs Linux, so launch the program';
    throw new DebugError('attach_failed', `The executable of process ${pid} cannot be read`, `${why}.`);
  }
}

/** A path as its process sees it. */
export function withoutRoot(path: string): string {
  return path.replace(/^\/proc\/\d+\/root(\/|$)/, '/');
}
