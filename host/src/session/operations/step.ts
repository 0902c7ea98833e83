import type { StepDecision, StepDirection, StepPosition } from 'debugmcp-plugin-api';
import { Breakpoint } from '../breakpoints/breakpoint.ts';
import type { Stop } from '../stop.ts';
import { runOn, type Decision, type Operation } from './operation.ts';
import { recoveryDecision, stockDecision } from './stock-policy.ts';

type Move = Exclude<StepDecision, { action: 'done' }>;

export interface StepRequest {
  direction: StepDirection;
  threadId: number;
  count: number;
  justMyCode: boolean;
  byInstruction?: boolean;
  catchReturn?: boolean;
  isTraced?: boolean;
}

const COMMANDS = { over: 'next', into: 'stepIn', out: 'stepOut' } as const;
/** A policy that never says `done` still ends. */
const MAX_MOVES = 1000;

/** One step as the agent asked for it, which may take the engine many moves. */
export class Step implements Operation {
  breakpoints: Breakpoint[] = [];
  readonly #request: StepRequest;
  #threadId: number;
  #remaining: number;
  #origin: StepPosition | undefined;
  #moves = 0;
  #lastMove: Move | undefined;
  #lastPosition: StepPosition | undefined;
  /** Set while the engine's own step is lost: where it began, and which way it went. */
  #lost: { origin: StepPosition; direction: StepDirection } | undefined;

  constructor(request: StepRequest) {
    this.#request = request;
    this.#threadId = request.threadId;
    this.#remaining = request.count;
  }

  async begin(from: Stop): Promise<Decision> {
    const move = await this.#firstMove(from);
    return move ? this.#make(move) : 'show';
  }

  async onStop(stop: Stop, reached: Breakpoint[]): Promise<Decision> {
    const { reason, threadId } = stop.cause;
    if (reason === 'step' && stop.steppedFrom === this.#threadId) {
      // The code goes on in another thread, whose depths do not compare.
      this.#threadId = threadId;
      this.#lost = undefined;
    }
    const isOwn = reason === 'step' || reached.some((each) => this.breakpoints.includes(each));
    const arrived = isOwn && threadId === this.#threadId;
    if (!arrived && reason !== 'step' && stop.engine.capabilities.supportsResumeStep) return runOn(threadId, true);
    const move = await this.#nextMove(stop, arrived);
    if (move) return this.#make(move);

    const { direction, byInstruction = false } = this.#request;
    stop.cause = { reason: 'step', threadId: this.#threadId };
    stop.showsAddress = byInstruction;
    if (direction === 'into' && !byInstruction) stop.isStepIntoCall = this.#hasEnteredCall();
    if (direction === 'out') await stop.readReturned();
    return 'show';
  }

  #hasEnteredCall(): boolean {
    const [from, to] = [this.#origin, this.#lastPosition];
    return from !== undefined && to !== undefined && to.depth > from.depth;
  }

  #make(move: Move): Decision {
    const threadId = this.#threadId;
    this.breakpoints = move.action === 'run' ? move.to.map((place) => Breakpoint.temporary({ place })) : [];
    if (move.action === 'run') return runOn(threadId);
    const command = COMMANDS[move.direction];
    const granularity = this.#request.byInstruction ? 'instruction' : undefined;
    const catchReturn = command === 'next' ? this.#request.catchReturn : undefined;
    const intoCallbacks = (command === 'stepOut' && this.#request.direction === 'into' && !this.#lost) || undefined;
    return { command, args: { threadId, granularity, catchReturn, intoCallbacks, isTraced: this.#request.isTraced } };
  }

  /** From the frame that the agent was shown. */
  async #firstMove(stop: Stop): Promise<Move | undefined> {
    const { direction, byInstruction } = this.#request;
    const stack = stop.stack(this.#threadId);
    const [top] = await stack.top();
    const frame = (byInstruction && top) || (await stop.requireLocation(this.#threadId));
    this.#origin = await stack.positionOf(frame);
    this.#moves = 0;
    this.#remaining--;
    if (frame.index === 0) return this.#decide(stop, this.#origin, this.#origin);
    // Library frames lie on top of that one, and must return first.
    this.#lost = { origin: this.#origin, direction: direction === 'into' ? 'over' : direction };
    return this.#nextMove(stop, false);
  }

  /** Nothing when the step is done. `arrived` is false at a stop that the step did not cause. */
  async #nextMove(stop: Stop, arrived: boolean): Promise<Move | undefined> {
    const threadId = this.#threadId;
    const last = this.#lastMove;
    if (!arrived && last?.action === 'run') return last;
    const [top] = await stop.stack(threadId).top();
    if (!top || !this.#origin) return undefined;
    const current = await stop.stack(threadId).positionOf(top);

    if (!arrived && last?.action === 'step' && this.#lastPosition) {
      this.#lost ??= { origin: this.#lastPosition, direction: last.direction };
    }
    if (this.#lost) {
      const returned = last?.action === 'step' && last.direction === 'out';
      const midLine = stop.cause.threadId !== threadId || (arrived && returned);
      const recovery = recoveryDecision({ ...this.#lost, current, moves: this.#moves }, midLine);
      if (recovery?.action === 'step') return (this.#lastMove = recovery);
      this.#lost = undefined;
      this.#moves ||= 1;
    }

    const move = await this.#decide(stop, this.#origin, current);
    if (move || this.#remaining === 0) return move;
    stop.cause = { reason: 'step', threadId };
    return this.#firstMove(stop);
  }

  async #decide({ engine }: Stop, origin: StepPosition, current: StepPosition): Promise<Move | undefined> {
    const { direction, justMyCode, byInstruction } = this.#request;
    if (this.#moves >= MAX_MOVES) return undefined;
    const progress = { direction, threadId: this.#threadId, moves: this.#moves++, origin, current };
    const stock = stockDecision(progress, justMyCode && !byInstruction);
    const policy = byInstruction ? undefined : engine.plan.step;
    const decision = policy ? await engine.hooks.call('step', () => policy({ ...progress, stock })) : stock;
    this.#lastPosition = current;
    return (this.#lastMove = decision.action === 'done' ? undefined : decision);
  }
}
