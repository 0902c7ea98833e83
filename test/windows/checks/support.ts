// These files run on Windows, against the installed package.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import { write } from '../../support.ts';

export { byName, where } from '../../support.ts';

const SERVER = join(process.env.DEBUGMCP_INSTALLED ?? '', 'node_modules/debugmcp/host/dist/debugmcp.js');
export const IS_WINE = process.env.WINEPREFIX !== undefined;
/** With a space in TEMP, Wine's cmd.exe cannot read a command's output, as npm's batch file does. */
export const PLAIN_TEMP = IS_WINE ? { TEMP: tmpdir(), TMP: tmpdir() } : {};

// Windows spells it so, and Wine does not.
const { PATH } = process.env;
delete process.env.PATH;
process.env.Path = PATH;

/** A project whose folder, like the server's temporary one, has a name that needs quoting. */
export class Project {
  readonly #top = realpathSync.native(mkdtempSync('check-'));
  readonly folder = join(this.#top, 'My Shop (é)');
  readonly temp = join(this.#top, 'Temp é files');

  /** Each file is given as its lines, and gets the line ends of Windows. */
  constructor(files: Record<string, string[]> = {}) {
    for (const folder of [this.folder, this.temp]) mkdirSync(folder);
    for (const [name, lines] of Object.entries(files)) write(this, name, `${lines.join('\r\n')}\r\n`);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  async serve(t: TestContext, env: Record<string, string | undefined> = {}, flags: string[] = []): Promise<TestHost> {
    const host = await TestHost.start({
      command: [process.execPath, ...flags, SERVER],
      cwd: this.folder,
      env: { TEMP: this.temp, TMP: this.temp, ...env },
    });
    t.after(() => host.close());
    return host;
  }

  cli(...args: string[]): { status: number | null; stdout: string; stderr: string } {
    return spawnSync(process.execPath, [SERVER, ...args], { cwd: this.folder, encoding: 'utf8' });
  }
}

export async function evaluate(host: TestHost, expression: string): Promise<string> {
  return (await host.call('evaluate_expression', { expression })).result;
}

/** Runs to the end, and returns what was printed. */
export async function finish(host: TestHost, exitCode = 0): Promise<string> {
  await host.call('clear_breakpoints');
  const ended = await host.move('continue_execution');
  assert.deepEqual([ended.state, ended.exitCode], ['stopped', exitCode], JSON.stringify(ended));
  const output = await host.output('stdout');
  await host.call('close_debug_session');
  return output;
}

/** A launch that is to run to its end. */
export async function runThrough(host: TestHost, launch: object): Promise<Reply> {
  const ended = await host.move('start_debugging', launch);
  assert.equal(ended.state, 'stopped', JSON.stringify(ended));
  const [stdout, stderr] = [await host.output('stdout'), await host.output('stderr')];
  await host.call('close_debug_session');
  return { ...ended, stdout, stderr };
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** For what the system has no event for. */
export async function eventually(isSo: () => unknown, what: string): Promise<void> {
  for (const deadline = Date.now() + 60_000; !(await isSo()); await setTimeout(50)) {
    assert.ok(Date.now() < deadline, `It never came about that ${what}`);
  }
}
