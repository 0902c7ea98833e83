import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Bench, Checks } from '../bench.ts';
import type { Declaration } from '../declaration.ts';
import type { Reply, TestHost } from '../host.ts';
import { assertGone, descendantsOf, killOutright } from '../processes.ts';
import { hasEnded, Scene, type Entry, type Victim } from '../scene.ts';

const LONG_WAIT = { timeout: 60_000 };
/** An engine, its helper and the program. Further down are only the commands of some shell script. */
const GENERATIONS = 3;

const SERVER_ENDS: Record<string, (host: TestHost) => unknown> = {
  'gets SIGKILL': ({ pid }) => process.kill(pid, 'SIGKILL'),
  'gets SIGTERM': ({ pid }) => process.kill(pid, 'SIGTERM'),
  'loses its stdin': (host) => host.close(),
};

type Moment = 'at a stop' | 'in a step' | 'in an evaluation';

/** Each brings a paused session there, and gives the call that waits on it. */
const MOMENTS: Record<Moment, (bench: Bench) => Promise<{ waiting?: Promise<Reply> }>> = {
  'at a stop': async () => ({}),
  async 'in a step'({ host }) {
    await host.call('clear_breakpoints');
    assert.equal((await host.call('step_out', { timeout: 0 })).state, 'running');
    return { waiting: host.attempt('wait_for_stop', LONG_WAIT) };
  },
  async 'in an evaluation'({ host, expected }) {
    return { waiting: host.attempt('evaluate_expression', { expression: expected.endless ?? '1', ...LONG_WAIT }) };
  },
};

export function faultChecks({ cannot, expected }: Declaration): Checks {
  const checks: Checks = {};
  const entries: [Entry, string][] = [['launch', 'launched']];
  if (!cannot.includes('attachByPort')) entries.push(['port', 'attached by port']);
  if (!cannot.includes('attachByPid')) entries.push(['pid', 'attached by process id']);
  for (const [entry, title] of entries) {
    for (const [how, end] of Object.entries(SERVER_ENDS)) {
      checks[`${title}, the server ${how}`] = (bench) =>
        bench.withAnother({}, (other) => Scene.play(other, entry, (scene) => endServer(scene, end)));
    }
    checks[`${title}, a process is killed at the start`] = (bench) => killAtTheStart(bench, entry);
    for (const moment of Object.keys(MOMENTS) as Moment[]) {
      checks[`${title}, a process is killed ${moment}`] = (bench) => killEachAt(moment, bench, entry);
    }
    if (!expected?.endless) continue;
    checks[`${title}, an evaluation never ends`] = (bench) => Scene.play(bench, entry, evaluateForEver);
  }
  return checks;
}

async function endServer(scene: Scene, end: (host: TestHost) => unknown): Promise<void> {
  const { host } = scene.bench;
  await scene.arrive();
  const all = [host.pid, ...descendantsOf(host.pid)];
  await end(host);
  await assertGone(all);
  await scene.target?.runsOn();
}

/** Kills the program, and in another session the engine, if that is a process of its own. */
async function killEachAt(moment: Moment, bench: Bench, entry: Entry): Promise<void> {
  const victims: Victim[] = ['program'];
  for (const victim of victims) {
    await Scene.play(bench, entry, async (scene) => {
      await scene.arrive();
      if (victim === 'program' && (await scene.processesOf('engine')).length > 0) victims.push('engine');
      const started = descendantsOf(bench.host.pid);
      const { waiting } = await MOMENTS[moment](bench);
      await scene.kill(victim);

      const answer = await waiting;
      const end = await scene.ending();
      const seen = `With the ${victim} killed: ${JSON.stringify({ answer, end })}`;
      assert.ok([undefined, 'engine_lost', 'wrong_state'].includes(answer?.code), seen);
      if (victim === 'engine') assert.equal(end.code, 'engine_lost', seen);
      else if (!scene.target) assert.equal(end.signal, 'SIGKILL', seen);
      // From afar, a dead program may be no more than a lost connection, or an end with no status.
      else assert.ok(end.signal === 'SIGKILL' || end.code === 'engine_lost' || isBareEnd(end), seen);
      await assertGone(started);
      if (!scene.target) await assertRestarts(bench);
    });
    await bench.clear();
  }
}

function isBareEnd({ state, exitCode, signal }: Reply): boolean {
  return state === 'stopped' && exitCode === undefined && signal === undefined;
}

/** Kills the first process that a start makes as soon as it shows, in another start the second, and so on. */
async function killAtTheStart(bench: Bench, entry: Entry): Promise<void> {
  const { host } = bench;
  for (let place = 0, isLast = false; !isLast; place++) {
    await Scene.play(bench, entry, async (scene) => {
      const starting = scene.begin();
      const victim = await processNumber(place, host, starting);
      isLast = victim === undefined;
      if (victim) killOutright(victim);
      const reply = await starting;
      if (victim) await assertEndsOrWorks(scene, reply);
    });
    await bench.clear();
  }
  if (entry === 'launch') return;
  await Scene.play(bench, entry, async (scene) => {
    const [reply] = await Promise.all([scene.begin(), scene.kill('program')]);
    if (reply.success) await scene.ending();
    else assert.match(reply.code, /^(attach_failed|engine_lost)$/, JSON.stringify(reply));
  });
}

/** The system has no event for a new process, so this polls. */
async function processNumber(place: number, host: TestHost, until: Promise<unknown>): Promise<number | undefined> {
  const seen = new Set<number>();
  const over = until.then(() => true);
  do for (const pid of descendantsOf(host.pid, GENERATIONS)) seen.add(pid);
  while (seen.size <= place && !(await Promise.race([over, setTimeout(1, false)])));
  return [...seen][place];
}

/** The victim may have been a helper that had done its work. Then the session must be sound. */
async function assertEndsOrWorks(scene: Scene, first: Reply): Promise<void> {
  const { host, sample } = scene.bench;
  assert.ok(!['internal_error', 'plugin_error', 'timeout'].includes(first.code), JSON.stringify(first));
  if (!hasEnded(first)) {
    await host.attempt('continue_execution', { timeout: 0 });
    const next = await host.attempt('wait_for_stop', LONG_WAIT);
    if (next.location) return sample.assertAt(next, 'spin');
    await scene.ending();
  }
  if (!scene.target) await assertRestarts(scene.bench);
}

async function assertRestarts({ host, sample }: Bench): Promise<void> {
  await host.call('clear_breakpoints');
  await host.call('set_breakpoint', sample.at('spin'));
  sample.assertAt(await host.move('restart_debugging'), 'spin');
}

async function evaluateForEver(scene: Scene): Promise<void> {
  const { host, sample, expected } = scene.bench;
  await scene.arrive();
  await host.refuse('evaluate_expression', { expression: expected.endless, timeout: 300 }, 'timeout');
  // An engine that cannot interrupt it must not call the program paused.
  if ((await host.call('list_debug_sessions')).sessions[0].state === 'running') return;
  sample.assertAt(await host.move('continue_execution'), 'spin');
  await scene.bench.clear();
  await scene.target?.runsOn();
}
