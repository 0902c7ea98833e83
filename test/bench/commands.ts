import { spawnSync } from 'node:child_process';
import assert from 'node:assert/strict';
import { Sample } from 'debugmcp-plugin-api/testing';
import { round, spreadOf, timed } from './measure.ts';
import { startOurs } from './servers.ts';
import type { Subject } from './subjects.ts';

export const COMMAND_COLUMNS = ['ms', 'Plain', 'Under the debugger', 'Debugged processes', 'Goal'];

/** The conformance kit's command for a language, with a breakpoint that is never hit. */
export async function commandCost({ language, env }: Subject, rounds: number, scratch: string): Promise<string[]> {
  const { declaration } = await import(`../../plugins/${language}/test/declaration.ts`);
  const { command } = declaration;
  const sample = new Sample(declaration.sample, scratch, 'plain');
  const how = { cwd: sample.folder, env: { ...process.env, ...env, KIT_GREETING: 'hi' }, input: 'hello\n' };
  const args = { command, cwd: sample.folder, stdin: how.input, breakpoints: [sample.at('spin')], timeout: 170_000 };
  const host = await startOurs({ ...env, KIT_GREETING: 'hi' });
  const [plain, debugged] = [[], []];
  let processes = 0;
  try {
    // The first round fills the caches.
    for (let each = 0; each <= rounds; each++) {
      const [plainMs, { status }] = await timed(async () => spawnSync('bash', ['-c', command], how));
      const [ms, end] = await timed(() => host.call('start_debugging', args));
      assert.deepEqual([end.state, end.exitCode], ['stopped', status], JSON.stringify(end));
      processes = end.processes.reduce((sum, { debugged: is, count = 1 }) => sum + (is ? count : 0), 0);
      await host.call('close_debug_session');
      if (each === 0) continue;
      plain.push(plainMs);
      debugged.push(ms);
    }
  } finally {
    await host.close();
  }
  const [before, after] = [spreadOf(plain).median, spreadOf(debugged).median];
  const goal = 1.3 * before + 300 * processes;
  return [
    language,
    round(before),
    round(after),
    String(processes),
    `${round(goal)}, ${after <= goal ? 'met' : '**missed**'}`,
  ];
}
