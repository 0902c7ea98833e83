import { mkdtempSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { debians, frames, newest, recordedOldest, tools } from './toolchains.ts';

export const config = { plugins: [fileURLToPath(new URL('..', import.meta.url))] };
export const toolchains = { 'debugpy 1.8': await newest(), 'debugpy 1.6': await debians() };
const withTools = await tools();
const oldest = await recordedOldest();
/** Each finds breakpoints in its own way. Python 3.9 borrows the system's debugpy, as that of 3.13 needs a newer one. */
const others = {
  'Python 3.12': withTools,
  'Python 3.9': {
    ...oldest,
    env: { PATH: [join(oldest.prefix, 'bin'), toolchains['debugpy 1.8'].env.PATH].join(delimiter) },
  },
};

const extras = { pandas: await frames() };

/** The tests of a file share a server for each version. */
const hosts = new Map();
after(() => Promise.all([...hosts.values()].map((host) => host.close())));

/** Runs a test under one version of debugpy. `run` launches a program given by its lines. */
export function on(version, title, body, skip?) {
  const toolchain = toolchains[version] ?? others[version] ?? extras[version];
  test(`${title} (${version})`, { skip: toolchain.skip ?? skip, timeout: 120_000 }, async (t) => {
    if (!hosts.has(version)) hosts.set(version, await TestHost.start({ config, env: toolchain.env }));
    const host = hosts.get(version);
    t.after(() => host.call('close_debug_session', { all: true }));
    const run = (program, args = {}) =>
      host.move('start_debugging', { scriptPath: write(host, 'main.py', lines(...program)), ...args });
    await body({ host, run, toolchain, t });
  });
}

export function onNewest(title, body, skip?) {
  on('debugpy 1.8', title, body, skip);
}

/** With pytest-xdist, uv, tox and the web frameworks. */
export function onTools(title, body) {
  on('Python 3.12', title, body);
}

export function onBoth(title, body, skip?) {
  for (const version of Object.keys(toolchains)) on(version, title, body, skip);
}

export function onAll(title, body) {
  for (const version of Object.keys({ ...toolchains, ...others })) on(version, title, body);
}

export async function logged(host) {
  return (await host.output('console')).trim().split('\n');
}

/** A new folder with these files, each given by its lines. */
export function project(host, files: Record<string, readonly string[]>) {
  const folder = mkdtempSync(join(host.folder, 'project-'));
  for (const [name, text] of Object.entries(files)) write(host, join(basename(folder), name), lines(...text));
  return folder;
}
