import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PAUSED_FILE, UNDER_TEST_VARIABLE } from './command-config.ts';
import { replace } from './patch.ts';

/** What the debugger asks of a thread that runs tests. */
export interface RunnerHooks {
  /** `timerLists` is Node's own table of pending timers. */
  begin(timerLists?: Record<string, Timer>): void;
  /** Takes a pause out of the time that a test has run. */
  skipTime(ms: number): void;
  /** Whether Mocha runs the current test again if it fails. */
  willRetry(): boolean;
}

/** Node keeps the timers of one duration in a ring, with their list. */
interface Timer {
  _idleNext: Timer;
  _idleStart?: number;
}

interface MochaTest {
  _timeout: number;
  _retries: number;
  _currentRetry: number;
}

const POLL_MS = 50;
let pausedMs = 0;

/** Vitest keeps the clocks that it finds as it loads, and those leave pauses out. Returns what puts the real ones back. */
export function lendClocks(): () => void {
  const traps: Parameters<typeof replace>[2] = {
    apply: (now, self) => (Reflect.apply(now, self, []) as number) - pausedMs,
  };
  const undos = [replace(Date, 'now', traps), replace(performance, 'now', traps)];
  return () => undos.forEach((undo) => undo());
}

export function createRunnerHooks(): RunnerHooks {
  let lists: Record<string, Timer> = {};
  let mochaTest: MochaTest | undefined;
  return {
    begin(timerLists = {}) {
      lists = timerLists;
      process.env[UNDER_TEST_VARIABLE] = '1';
      const file = Object.keys(require.cache).find((each) => /[\\/]mocha[\\/]lib[\\/]context\.c?js$/.test(each));
      const context = file && (require.cache[file]?.exports as { prototype?: object } | undefined)?.prototype;
      if (!context) return;
      replace(context, 'runnable', {
        apply(runnable, self, args: MochaTest[]): unknown {
          mochaTest = args[0] ?? mochaTest;
          return Reflect.apply(runnable, self, args);
        },
      });
    },
    skipTime(ms) {
      pausedMs += ms;
      for (const list of Object.values(lists)) postpone(list, ms);
      // Mocha also compares a test's duration with its limit.
      if (mochaTest?._timeout) mochaTest._timeout += ms;
    },
    willRetry: () => mochaTest !== undefined && mochaTest._currentRetry < mochaTest._retries,
  };
}

/** Before Node 24, `--test-timeout` is a timer in the parent, which kills the child that runs the file. */
export function holdFileTimeouts(folder: string): void {
  const limit = Number(/--test-timeout[= ](\d+)/.exec(process.execArgv.join(' '))?.[1]);
  if (!limit || !process.execArgv.includes('--test')) return;
  let last = performance.now();
  const look = (): void => {
    const elapsed = -last + (last = performance.now());
    if (!existsSync(join(folder, PAUSED_FILE))) return;
    const probe = setTimeout(() => {}, limit);
    postpone(probe as unknown as Timer, Math.round(elapsed));
    clearTimeout(probe);
  };
  setInterval(look, POLL_MS).unref();
}

function postpone(ring: Timer, ms: number): void {
  for (let timer = ring._idleNext; timer !== ring; timer = timer._idleNext) {
    if (timer._idleStart !== undefined) timer._idleStart += ms;
  }
}
