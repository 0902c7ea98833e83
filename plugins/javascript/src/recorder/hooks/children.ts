import { subscribe } from 'node:diagnostics_channel';
import threads from 'node:worker_threads';
import { SETTINGS_VARIABLE, type Settings } from '../settings.ts';
import { before, replace } from './patch.ts';

type Variables = Record<string, string | undefined>;

/** Hands the recorder on to a child or a worker that is given an environment without it. */
export function followChildren(settings: Settings): void {
  const withRecorder = (env: Variables): Variables => {
    const { NODE_OPTIONS = '' } = env;
    const options = NODE_OPTIONS.includes(settings.flag) ? NODE_OPTIONS : `${settings.flag} ${NODE_OPTIONS}`.trim();
    return { [SETTINGS_VARIABLE]: JSON.stringify(settings), ...env, NODE_OPTIONS: options };
  };
  const amend = (_self: unknown, [given]: unknown[]): void => {
    const options = given as { envPairs: string[] };
    const env = Object.fromEntries(options.envPairs.map((pair) => pair.split(/(?<=^[^=]+)=/) as [string, string]));
    options.envPairs = Object.entries(withRecorder(env)).map((pair) => pair.join('='));
  };

  let hasPatched = false;
  subscribe('child_process', (message) => {
    if (!hasPatched) before(Reflect.getPrototypeOf((message as { process: object }).process)!, 'spawn', amend);
    hasPatched = true;
  });
  before(syncBinding(), 'spawn', amend);
  replace(threads, 'Worker', {
    construct(original, [file, options, ...rest]: [unknown, { env?: unknown }?], target) {
      const env = typeof options?.env === 'object' && options.env && withRecorder(options.env as Variables);
      return Reflect.construct(original, [file, env ? { ...options, env } : options, ...rest], target) as object;
    },
  });
}

/** `spawnSync` and `execSync` publish nothing, and end up here. */
function syncBinding(): object {
  const internals = process as unknown as { binding(name: string): object; noDeprecation?: boolean };
  const isMuted = internals.noDeprecation;
  if (!isMuted) internals.noDeprecation = true;
  try {
    return internals.binding('spawn_sync');
  } finally {
    if (!isMuted) delete internals.noDeprecation;
  }
}
