import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { spawnProgram } from '../../processes/spawn.ts';

const FLAGS = [
  '--ignore-scripts',
  // A plugin's peer is the host, which is here already.
  '--legacy-peer-deps',
  '--save',
  '--no-global',
  '--no-audit',
  '--no-fund',
  '--no-color',
  '--loglevel=error',
];

const CREDENTIALS =
  "The registry refused your credentials. Fix that registry's token in your .npmrc, or run npm login.";
const NEXT_STEPS: Record<string, string> = {
  E401: CREDENTIALS,
  E403: CREDENTIALS,
  ENEEDAUTH: CREDENTIALS,
  E404: 'Check the name, and that your .npmrc gives the registry and the token for its scope.',
  ETARGET: 'Ask for a version that the registry has.',
};

/** Runs the user's own npm on a folder. It reads the user's .npmrc and that folder's, and never a project's. */
export async function npm(action: 'install' | 'uninstall', packages: string[], folder: string): Promise<void> {
  const args = [action, '--prefix', folder, ...FLAGS, '--', ...packages];
  const run = async (): Promise<[string, unknown[]]> => {
    const child = await spawnProgram('npm', args, { cwd: folder });
    child.stdin.end();
    child.stdout.resume();
    return Promise.all([text(child.stderr), once(child, 'close')]);
  };
  const [stderr, [status]] = await run().catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error('npm is not on the PATH. Install it; it comes with Node.js.') : error;
  });
  if (status !== 0) throw new Error(explain(action, stderr));
}

function explain(action: string, stderr: string): string {
  const output = stderr
    .replace(/^npm (error|ERR!) ?/gm, '')
    .replace(/^A complete log of this run.*/ms, '')
    // A registry may quote what it was sent.
    .replace(/(_authToken=|_auth=|_password=|Bearer |Basic )(?!realm)\S+/g, '$1***')
    .replace(/\/\/[^\s/]+@/g, '//***@')
    .trim();
  const next = NEXT_STEPS[/^code (\w+)/m.exec(output)?.[1] ?? ''] ?? 'Fix that, and try again.';
  return `npm ${action} failed:\n${output}\n${next}`;
}
