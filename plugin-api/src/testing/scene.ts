import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Bench, Way } from './bench.ts';
import type { Reply } from './host.ts';
import { childrenOf, isGuard, killOutright, type Target } from './processes.ts';

export type Entry = 'launch' | Way;
export type Victim = 'engine' | 'program';

const LONG_WAIT = { timeout: 60_000 };
const NOTICED_WITHIN_MS = 10_000;

/** The spinning sample, launched or attached to, for a fault to strike. */
export class Scene {
  readonly bench: Bench;
  /** Absent in a launch. */
  readonly target: Target | undefined;
  readonly #args: object;

  private constructor(bench: Bench, args: object, target?: Target) {
    this.bench = bench;
    this.target = target;
    this.#args = args;
  }

  static async play(bench: Bench, entry: Entry, act: (scene: Scene) => Promise<void>): Promise<void> {
    if (entry === 'launch') return act(new Scene(bench, await bench.launchOf(['spin'], bench.mode('spin'))));
    await bench.withTarget(entry, async (target, address) => {
      const args = { ...(await bench.seat()), ...address, breakpoints: [bench.sample.at('spin')] };
      await act(new Scene(bench, args, target));
    });
  }

  /** The reply of the call that starts it, whatever happens meanwhile. */
  begin(): Promise<Reply> {
    return this.bench.host.attempt(this.target ? 'attach_to_process' : 'start_debugging', {
      ...this.#args,
      ...LONG_WAIT,
    });
  }

  async arrive(): Promise<void> {
    const reply = await this.begin();
    const stop = reply.state === 'running' ? await this.bench.host.move('wait_for_stop') : reply;
    this.bench.sample.assertAt(stop, 'spin');
  }

  /** None for an engine that lives inside the plugin or the program. */
  async processesOf(victim: Victim): Promise<number[]> {
    const { host } = this.bench;
    const program: unknown = (await host.call('list_debug_sessions')).sessions[0].pid;
    if (victim === 'engine') return childrenOf(host.pid).filter((pid) => pid !== program && !isGuard(pid));
    return [this.target?.pid ?? program].filter((pid) => typeof pid === 'number');
  }

  async kill(victim: Victim): Promise<void> {
    if (victim === 'program' && this.target) await this.target.kill();
    else (await this.processesOf(victim)).forEach(killOutright);
  }

  /** The report of its end. No call waits for a paused session to change, so this polls. */
  async ending(): Promise<Reply> {
    const deadline = Date.now() + NOTICED_WITHIN_MS;
    for (;;) {
      const report = await this.bench.host.attempt('wait_for_stop', { timeout: NOTICED_WITHIN_MS });
      if (hasEnded(report)) return report;
      assert.ok(Date.now() < deadline, `The session has not noticed the death: ${JSON.stringify(report)}`);
      await setTimeout(10);
    }
  }
}

export function hasEnded({ state }: Reply): boolean {
  return state === 'stopped' || state === 'error';
}
