import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest, publish, type Context } from 'debugmcp-plugin-api';
import type { Dialect } from '../dialect.ts';
import type { Engine } from '../engines/find.ts';

const PACKAGE = 'debugmcp_inspector';

/** What the inspector is told at its start. */
export interface InspectorSettings {
  port: number;
  /** Matches the source paths that are not the user's. */
  foreignCode: string;
  sourceFolders: string[];
  catchers: string[];
  justMyCode: boolean;
  /** Whether the program is behind a gdbserver or its like. */
  isRemote: boolean;
  /** Whether it is a local process that we did not start. */
  isAttached: boolean;
  /** Whether that process is one of a command's, or a fork, so that its output is ours. */
  /** Whether a hot breakpoint may become a jump in the program's code. */
  mayPatch: boolean;
  isHeld: boolean;
  /** The program's working directory. */
  cwd?: string;
  /** Free paths for pipes. Unless the program is interactive, its input is a file there. */
  stdio?: { stdin: string; stdout: string; stderr: string };
}

/** Puts the Python package in the cache, where its bytecode is kept too. Returns the folder to import it from. */
export async function installInspector({ kind }: Engine, dialect: Dialect, context: Context): Promise<string> {
  // Imported late, so that tests can load this library from its source, where nothing reads .py files.
  const { MODULES } = await import('./modules.ts');
  const modules = { ...MODULES[kind], ...dialect.pythonModules, language: dialect.python ?? '', __init__: '' };
  const home = join(await context.cacheDir(), `inspector-${digest(modules)}`);
  if (existsSync(home)) return home;

  await publish(home, (draft) => {
    mkdirSync(join(draft, PACKAGE), { recursive: true });
    for (const [name, text] of Object.entries(modules)) writeFileSync(join(draft, PACKAGE, `${name}.py`), text);
  });
  return home;
}

/** Paths go in hex, which means nothing to either engine's command line. */
export function bootLine(home: string, settings: InspectorSettings, debuggerObject: string): string {
  const data = Buffer.from(JSON.stringify({ ...settings, home })).toString('hex');
  return [
    'import json, sys',
    `given = json.loads(bytes.fromhex("${data}"))`,
    'sys.path.insert(0, given["home"])',
    `import ${PACKAGE}.server`,
    `${PACKAGE}.server.start(given, ${debuggerObject})`,
  ].join('; ');
}
