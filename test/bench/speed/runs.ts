// Each program in fixtures/speed takes a job, a count and a file, and writes there how many milliseconds the job took.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { timed } from '../measure.ts';
import { startOurs, startPeer } from '../servers.ts';
import type { Subject } from '../subjects.ts';

/** Runs a job with a count, and gives its time in milliseconds. */
export type Run = (count: number) => Promise<number>;

const PATIENCE_MS = 170_000;
const ENOUGH_MS = 400;
const LONGEST_MS = 1500;
const MOST_PASSES = 1e9;

const PLAIN = { python: 'python3', javascript: 'node', ruby: 'ruby', dotnet: 'dotnet' };
/** We get the source, as from an agent, so that a rule can be compiled in. */
const SOURCES = { go: 'main.go', cpp: 'main.cpp', rust: 'main.rs', dotnet: 'Program.cs', cobol: 'main.cob' };

/** The count grows until a run is long enough to time, and to outweigh its fixed costs. */
export async function countFor(run: Run, count = 1000, first?: number): Promise<{ count: number; ms: number }> {
  const ms = await run(count);
  const enough = Math.min(Math.max(ENOUGH_MS, 3 * (first ?? ms)), LONGEST_MS);
  if (ms >= enough || count >= MOST_PASSES) return { count, ms };
  const factor = Math.min(100, (1.3 * enough) / Math.max(ms - (first ?? 0), ms / 10, 1));
  return countFor(run, Math.min(MOST_PASSES, Math.ceil(count * factor)), first ?? ms);
}

/** The median of three runs, of which some may be in hand. */
export async function medianOf(run: Run, count: number, times: number[] = []): Promise<number> {
  while (times.length < 3) times.push(await run(count));
  return times.sort((a, b) => a - b)[1];
}

function selfTimed({ sample }: Subject, job: string, start: (args: string[], path: string) => unknown): Run {
  return async (count) => {
    const path = sample.path('took.txt');
    rmSync(path, { force: true });
    await start([job, String(count), path], path);
    return Number(readFileSync(path, 'utf8'));
  };
}

export function plainly(subject: Subject, job: string): Run {
  const { language, launch, sample, env } = subject;
  const [command, ...rest] =
    language === 'java'
      ? [`${env.JAVA_HOME}/bin/java`, '-cp', sample.folder, 'Main']
      : [PLAIN[language] ?? [], launch.scriptPath].flat();
  return selfTimed(subject, job, (args) =>
    execFileSync(command, [...rest, ...args], { env: { ...process.env, ...env } }),
  );
}

/** With `isLate`, the breakpoint is set at a stop in the function that has it, and the time is from there to the end. */
export function underOurs(subject: Subject, job: string, breakpoint: object, isLate = false): Run {
  const { language, launch, sample, env } = subject;
  const source = SOURCES[language] && { scriptPath: sample.path(SOURCES[language]) };
  let lateMs: number;
  const run = selfTimed(subject, job, async (args) => {
    const host = await startOurs(env);
    try {
      const breakpoints = [isLate ? sample.at('before') : breakpoint];
      const start = { language, ...launch, ...source, args, breakpoints, timeout: PATIENCE_MS };
      let end = await host.call('start_debugging', start);
      if (isLate) {
        await host.call('clear_breakpoints');
        await host.call('set_breakpoint', breakpoint);
        [lateMs, end] = await timed(() => host.call('continue_execution', { timeout: PATIENCE_MS }));
      }
      assert.deepEqual([end.state, end.exitCode], ['stopped', 0], JSON.stringify(end));
      if ('condition' in breakpoint) assert.equal(end.missedBreakpoints[0].reason, 'condition never true');
      if ('logMessage' in breakpoint) assert.ok(end.output.endsWith(`i is ${Number(args[1]) - 1}\n`), end.output);
    } finally {
      await host.close();
    }
  });
  return async (count) => run(count).then((ms) => (isLate ? lateMs : ms));
}

/** A logpoint's cost is not over until the host has its lines, so this is the whole call less that of one pass. */
export async function logpointMilliseconds(subject: Subject): Promise<number> {
  const run = underOurs(subject, 'loop', { ...subject.sample.at('hot'), logMessage: 'i is {i}' });
  const { count } = await countFor(run);
  const least = async (passes: number) =>
    Math.min((await timed(() => run(passes)))[0], (await timed(() => run(passes)))[0]);
  return ((await least(count)) - (await least(1))) / count;
}

export function underPeer(subject: Subject, job: string, breakpoint: object): Run {
  const { language, launch, env, peer } = subject;
  return selfTimed(subject, job, async (args, path) => {
    const host = await startPeer(env);
    const call = async (name: string, given: object): Promise<Reply> =>
      JSON.parse((await host.client.callTool({ name, arguments: given })).content[0].text);
    try {
      const { sessionId } = await call('create_debug_session', { language });
      await call('set_breakpoint', { sessionId, ...breakpoint });
      await call('start_debugging', { sessionId, scriptPath: launch.scriptPath, args, ...peer });
      const isWritten = () => existsSync(path) && readFileSync(path, 'utf8') !== '';
      for (const deadline = Date.now() + 60_000; !isWritten() && Date.now() < deadline;) await setTimeout(50);
      await call('close_debug_session', { sessionId });
    } finally {
      await host.close();
    }
  });
}
