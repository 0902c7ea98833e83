import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, it } from 'node:test';
import type { Environment } from '../context.ts';
import { folderOf } from './bench.ts';
import type { Setting } from './declaration.ts';
import { TestHost, type Reply } from './host.ts';
import type { Command } from './processes.ts';
import { Sample } from './sample.ts';

/** Correct programs that would notice a debugger which runs their code, holds their objects or takes their locks. */
export interface Differential {
  /** The folder of the plugin's package, built. */
  plugin: string | URL;
  /** The folder of the programs. The kit works on a copy. */
  sample: string | URL;
  /** Source files to launch, relative to that folder. Each must print something, and the same in every run. */
  programs: string[];
  /** The command that runs a program with no debugger, in the program's folder. It may build the program first. */
  plain: (how: { program: string; folder: string; env: Environment }) => Command | Promise<Command>;
  /** How often each line stops before its breakpoint is removed. Two by default. */
  stopsPerLine?: number;
}

interface Result {
  stdout: string;
  stderr: string;
  exitCode?: number;
  signal?: string;
}

const TIMEOUT_MS = 300_000;
const EXPANDED = { depth: 4, count: 200 };

/** Registers tests that run each program plainly, and with a stop and a full expansion on every line. Both must agree. */
export function differential(declaration: Differential, setting: Setting = {}): void {
  void describe(`differential: ${setting.title ?? 'plain and debugged runs'}`, { skip: setting.skip }, () => {
    let host: TestHost;
    before(async () => {
      const config = { plugins: [{ package: folderOf(declaration), options: setting.options }] };
      host = await TestHost.start({ config, env: setting.env });
    });
    after(() => host?.close());

    for (const name of declaration.programs) {
      void it(`${name} prints and ends as in a plain run`, { timeout: TIMEOUT_MS }, async (t) => {
        t.after(() => host.call('close_debug_session', { all: true }));
        const { folder } = new Sample(declaration.sample, host.folder, 'differential-');
        const program = `${folder}/${name}`;
        const env = { ...process.env, NODE_TEST_CONTEXT: undefined, ...setting.env };
        const expected = await runPlainly(await declaration.plain({ program, folder, env }), dirname(program), env);
        assert.notEqual(expected.stdout, '', `The plain run printed nothing: ${JSON.stringify(expected)}`);
        assert.deepEqual(await runDebugged(host, program, declaration.stopsPerLine ?? 2), expected);
      });
    }
  });
}

async function runPlainly({ command, args, env: own }: Command, cwd: string, env: Environment): Promise<Result> {
  const child = spawn(command, args, { cwd, env: { ...env, ...own }, timeout: TIMEOUT_MS });
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, exitCode: child.exitCode ?? undefined, signal: child.signalCode ?? undefined };
}

async function runDebugged(host: TestHost, program: string, stopsPerLine: number): Promise<Result> {
  const lines = readFileSync(program, 'utf8').split('\n');
  const breakpoints = lines.flatMap((content, index) => (content.trim() ? [{ line: index + 1 }] : []));
  const hits = new Map<string, number>();
  let stop = await host.move('start_debugging', { scriptPath: program, cwd: dirname(program), breakpoints });
  const root = stop.parentSessionId ?? stop.sessionId;
  while (stop.state !== 'stopped') {
    assert.equal(
      stop.lastStop?.reason,
      'breakpoint',
      `A correct program stops only at a breakpoint: ${JSON.stringify(stop)}`,
    );
    await lookAtEverything(host, stop);
    for (const breakpointId of stop.lastStop.breakpointIds as string[]) {
      hits.set(breakpointId, (hits.get(breakpointId) ?? 0) + 1);
      if (hits.get(breakpointId) === stopsPerLine) await host.call('remove_breakpoint', { breakpointId });
    }
    stop = await host.call('continue_execution', { timeout: 0 });
    // A child may be paused already, which only a wait reports.
    if (stop.state === 'running') stop = await host.move('wait_for_stop');
  }
  assert.ok(hits.size > 0, 'The program never stopped.');
  const [stdout, stderr] = [await host.output('stdout', root), await host.output('stderr', root)];
  return { stdout, stderr, exitCode: stop.exitCode, signal: stop.signal };
}

async function lookAtEverything(host: TestHost, { sessionId, stack }: Reply): Promise<void> {
  await host.call('list_threads', { sessionId });
  await host.call('get_stack_trace', { sessionId });
  await host.call('get_local_variables', { sessionId, ...EXPANDED });
  const { scopes } = await host.call('get_scopes', { sessionId });
  for (const { variablesReference: scope } of scopes.filter(({ expensive }: Reply) => !expensive)) {
    await host.call('get_variables', { sessionId, scope, depth: 2 });
  }
  const caller = stack?.find((frame: Reply) => !frame.async);
  if (caller) await host.call('get_local_variables', { sessionId, frameId: caller.id, depth: 2 });
}
