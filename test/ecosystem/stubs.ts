import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import assert from 'node:assert/strict';
import type { TestHost } from 'debugmcp-plugin-api/testing';
import { ROOT, run, scratch, write } from '../packaging/workshop.ts';
import { byName, SERVER } from '../support.ts';

const MOCK = pathToFileURL(join(ROOT, 'plugins/mock/dist/index.js')).href;

export interface Stub {
  version?: string;
  manifest?: object;
  /** The module's text. `mock` is in scope, and is the default. */
  code?: string;
  packageJson?: object;
}

/** Writes a plugin, into the folder `name` under `parent`. Its language is the last word of its name. */
export function stub(parent: string, name: string, given: Stub = {}): string {
  const { version = '1.0.0', manifest, code = 'export default mock;', packageJson } = given;
  const folder = join(parent, name);
  const debugmcp = { api: '^1.0.0', language: name.split('-').at(-1), ...manifest };
  write(join(folder, 'package.json'), { name, version, type: 'module', debugmcp, ...packageJson });
  write(join(folder, 'index.js'), `import mock from ${JSON.stringify(MOCK)};\n${code}\n`);
  return folder;
}

/** Checks that a language whose engine is the mock's really debugs. */
export async function assertDebugs(host: TestHost, language: string): Promise<void> {
  const file = write(join(host.folder, 'sum.mock'), 'let x = 40 + 2\nprint x\n');
  const { sessionId } = await host.call('create_debug_session', { language });
  const stop = await host.move('start_debugging', { sessionId, scriptPath: file, breakpoints: [{ file, line: 2 }] });
  assert.deepEqual(byName(stop.locals), { x: '42' });
  await host.call('close_debug_session', { sessionId });
}

/** A user with a config folder of their own, in a project with nothing in it. */
export class User {
  readonly project = scratch();
  readonly configHome = scratch();
  readonly folder = join(this.configHome, 'debugmcp');
  readonly userModules = join(this.folder, 'plugins/node_modules');
  readonly projectModules = join(this.project, 'node_modules');
  readonly how;
  readonly command;

  constructor(command = [process.execPath, SERVER], env = {}) {
    this.command = command;
    this.how = { cwd: this.project, env: { XDG_CONFIG_HOME: this.configHome, ...env } };
  }

  configure(config: object): string {
    return write(join(this.folder, 'config.json'), config);
  }

  configureProject(config: object): string {
    return write(join(this.project, 'debugmcp.config.json'), config);
  }

  cli(...args: string[]): Promise<string> {
    return run([...this.command, ...args], this.how);
  }

  async rows(...flags: string[]): Promise<Record<string, string>[]> {
    return JSON.parse(await this.cli('plugins', 'list', '--json', ...flags));
  }

  /** One line for each plugin that claims a language. */
  async claims(language: string, ...flags: string[]): Promise<string[]> {
    const rows = (await this.rows(...flags)).filter((row) => row.language === language);
    return rows.map(({ name, version, origin, state }) => {
      return `${name}${origin === 'built-in' ? '' : `@${version}`}, ${origin}, ${state}`;
    });
  }

  async reasonOf(name: string, ...flags: string[]): Promise<string> {
    return (await this.rows(...flags)).find((row) => row.name === name && row.reason)?.reason ?? '';
  }
}
