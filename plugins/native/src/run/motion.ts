import type { Arguments, DapEvent } from 'debugmcp-plugin-api';
import type { Driver, Link, Move, Order } from '../engines/driver.ts';
import type { ProgramWatch } from './program-watch.ts';
import type { Cause, Stops } from './stops.ts';

const REPEAT_PAUSE_MS = 300;

interface Parts {
  driver: Driver;
  link: Link;
  stops: Stops;
  program: ProgramWatch;
  emit: (event: DapEvent) => void;
}

/** Moves the program, and tells the host when it stands still again. */
export class Motion {
  readonly #parts: Parts;
  #repeatTimer: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  move(command: Move, args: Arguments<'next'>): Promise<void> {
    this.#parts.stops.thrown = undefined;
    return this.#resume(command, args);
  }

  async pause(args: Arguments<'pause'>): Promise<void> {
    const { program, stops, driver, link } = this.#parts;
    if (program.isStopped) return;
    stops.wantsPause = true;
    await driver.pause(link, args);
    if (!driver.losesPauses) return;
    // A failure means that the run has ended, which is told elsewhere.
    const repeat = (): void => void (stops.wantsPause && this.pause(args).catch(() => {}));
    clearTimeout(this.#repeatTimer);
    this.#repeatTimer = setTimeout(repeat, REPEAT_PAUSE_MS).unref();
  }

  onHalted(all: Cause[]): void {
    const { program, stops, emit } = this.#parts;
    const walking = all.filter(({ reason }) => reason === 'walk');
    const others = all.filter((cause) => !walking.includes(cause));
    if (walking[0] && others.length === 0 && !stops.wantsPause) {
      const args = { threadId: walking[0].threadId, resumeStep: true };
      this.#resume('continue', args).catch((error: unknown) => program.lose(error));
      return;
    }
    const causes = others.length > 0 ? others : walking.map(({ threadId }) => ({ threadId }) as Cause);
    const caught = causes.find(({ reason }) => reason === 'catch');
    if (caught && causes.length === 1) {
      stops.noteCatch(caught);
      this.#resume('stepOut', caught).catch((error: unknown) => program.lose(error));
      return;
    }
    program.isStopped = true;
    for (const body of stops.translate(causes.filter((cause) => cause !== caught))) emit({ event: 'stopped', body });
  }

  async #resume(command: Move, args: Omit<Order, 'command'>): Promise<void> {
    const { threadId, granularity, catchReturn, resumeStep } = args;
    const { program, driver, link } = this.#parts;
    program.isStopped = false;
    try {
      await driver.move(link, { command, threadId, granularity, catchReturn, resumeStep });
    } catch (error) {
      program.isStopped = true;
      if (!program.endIfDead(error)) throw await program.explain(error);
    }
  }
}
