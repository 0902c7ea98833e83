import { existsSync, readdirSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import spawn from 'cross-spawn';
import host from '../../package.json' with { type: 'json' };
import api from '../../plugin-api/package.json' with { type: 'json' };

/** Where the new plugin gets debugmcp's own packages. */
export interface Supply {
  devDependencies: Record<string, string>;
  /** For its .npmrc, when npm would not remember it. */
  registry?: string;
}

const PACK = 'In a clone of debugmcp, run: npm pack --workspaces --include-workspace-root --pack-destination DIR';

/** Nothing while npm is set to the public registry, where anyone could hold our names. */
export function fromRegistry(): Supply | undefined {
  const forThisRun = process.env.npm_config_registry;
  const registry = new URL(forThisRun ?? configuredRegistry());
  if (/\b(npmjs|yarnpkg)\b/.test(registry.hostname)) return undefined;
  return {
    devDependencies: { [host.name]: `^${host.version}`, [api.name]: `^${api.version}` },
    // Built from its parts, which leaves out any password.
    registry: forThisRun && registry.origin + registry.pathname,
  };
}

export function fromTarballs(tarballs: string, pluginFolder: string): Supply {
  if (!tarballs) throw new Error(`debugmcp is not on the public registry yet, so give --tarballs DIR. ${PACK}`);
  const files = existsSync(tarballs) ? readdirSync(tarballs) : [];
  const newestFirst = files.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const specOf = (name: string): string => {
    const file = newestFirst.find((each) => new RegExp(`^${name}-\\d.*\\.tgz$`).test(each));
    if (!file) throw new Error(`${resolve(tarballs)} has no ${name}-VERSION.tgz. ${PACK}`);
    return `file:${relative(pluginFolder, resolve(tarballs, file)).replaceAll(sep, '/')}`;
  };
  return { devDependencies: { [host.name]: specOf(host.name), [api.name]: specOf(api.name) } };
}

function configuredRegistry(): string {
  const { status, stdout } = spawn.sync('npm', ['config', 'get', 'registry', '--no-workspaces'], { encoding: 'utf8' });
  if (status !== 0) throw new Error('`npm config get registry` failed. Fix that, or give --tarballs DIR.');
  return stdout;
}
