import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { judged, show } from './compare.ts';
import { round, spreadOf, timed } from './measure.ts';
import { startOurs } from './servers.ts';
import type { Subject } from './subjects.ts';

const TRACE_GOALS = { python: 8900, javascript: 3140, ruby: 3140 };
const ITERATIONS = '1000000';

/** Rows of what is measured in one language only: its name, the figure, and the goal. */
export async function ownGoals(subject: Subject, rounds: number): Promise<string[][]> {
  const { language } = subject;
  if (language === 'cobol') return [await performRow(subject, rounds)];
  if (!TRACE_GOALS[language]) return [];
  const rates = await repeat(subject, rounds, async (host) => {
    await host.move('start_debugging', { ...subject.launch, stopOnEntry: true });
    const [ms, { calls }] = await timed(() => host.move('trace_calls', { function: 'add', maxCalls: 100 }));
    assert.equal(calls[99].returnValue, '101');
    return (calls.flatMap(({ lines }) => lines).length / ms) * 1000;
  });
  const rate = spreadOf(rates);
  return [
    [
      `Traced lines a second, ${language}`,
      show(rate),
      judged(String(TRACE_GOALS[language]), rate.median >= TRACE_GOALS[language]),
    ],
  ];
}

async function performRow(subject: Subject, rounds: number): Promise<string[]> {
  const { launch, sample, env } = subject;
  const runs = await repeat(subject, rounds, async (host) => {
    const stepOver = async (count: string): Promise<number> => {
      await host.move('start_debugging', { ...launch, args: ['perform', count], breakpoints: [sample.at('perform')] });
      const [ms, { state }] = await timed(() => host.move('step_over'));
      assert.equal(state, 'paused');
      await host.call('close_debug_session');
      return ms;
    };
    const [plain] = await timed(async () =>
      execFileSync(launch.scriptPath, ['perform', ITERATIONS], { env: { ...process.env, ...env } }),
    );
    return { limit: 3 * plain + (await stepOver('1')), over: await stepOver(ITERATIONS) };
  });
  const [over, limit] = [spreadOf(runs.map((each) => each.over)), spreadOf(runs.map((each) => each.limit)).median];
  return [
    'A step over a million PERFORMs, ms',
    show(over),
    judged(`${round(limit)} (3 plain runs and a step)`, over.median < limit),
  ];
}

async function repeat<T>({ env }: Subject, rounds: number, work: (host) => Promise<T>): Promise<T[]> {
  const results = [];
  for (let count = 0; count < rounds; count++) {
    const host = await startOurs(env);
    results.push(await work(host).finally(() => host.close()));
  }
  return results;
}
