import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach } from 'node:test';
import { Target, TestHost } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';

let projects = 0;

/** One server for all tests of a file. Each test takes a project of its own. */
export async function serve() {
  const host = await TestHost.start();
  after(() => host.close());
  afterEach(() => host.call('close_debug_session', { all: true }));

  /** A folder with these files, each given by its lines. `link` gives it packages from another's node_modules. */
  function project(files = {}) {
    const folder = join(host.folder, `naïve ${++projects}`);
    const add = (name, text) => write({ folder }, name, typeof text === 'string' ? text : lines(...text));
    for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) add(name, text);
    const link = (from, ...names) => {
      mkdirSync(join(folder, 'node_modules'), { recursive: true });
      for (const name of names) symlinkSync(join(from, 'node_modules', name), join(folder, 'node_modules', name));
    };
    const path = (name) => join(folder, name);
    const start = (name, args = {}) => host.move('start_debugging', { scriptPath: path(name), ...args });
    const command = (line, args = {}) =>
      host.move('start_debugging', { command: line, cwd: folder, timeout: 30_000, ...args });
    return { folder, add, link, path, start, command };
  }

  const run = (name, program, args = {}) => project({ [name]: program }).start(name, args);

  /** Continues to the end, and gives every stop from this one on, and the end. */
  async function finish(first) {
    const stops = [first];
    while (stops.at(-1).state === 'paused') stops.push(await host.move('continue_execution'));
    return { end: stops.pop(), stops };
  }
  return { host, project, run, finish };
}

/** A Node process that ends with the test. */
export function startTarget(t, args: string[], cwd: string): Target {
  const target = new Target({ command: process.execPath, args }, cwd);
  t.after(() => target.kill());
  return target;
}

/** A stop as `file:line`, without the folder. */
export function at({ location }): string {
  return `${location?.file.replace(/.*\//, '')}:${location?.line}`;
}
