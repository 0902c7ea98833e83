import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import { parseClassFile, type ClassFile } from '../class-file.ts';
import type { Debuggee } from '../debuggee.ts';
import { OP } from '../mirrors/bytecode.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Method } from '../mirrors/method.ts';
import { isInternal } from '../mirrors/type-names.ts';
import { load } from '../rewriter/assembler.ts';
import { ClassEditor } from '../rewriter/class-editor.ts';
import { onJdwpError } from '../wire/protocol.ts';
import { classFileOf } from './class-source.ts';
import type { Code } from './code.ts';
import { GatedMethod, type Gate } from './gated-method.ts';
import { Ledger } from './ledger.ts';
import { GATE, isGateFrame, type Placement } from './placement.ts';
import { Runtime, unlessMuted, type Trap } from './runtime.ts';
import { ThrowFilter } from './throw-filter.ts';

interface Owner {
  /** Runs one change to the gates at a time. */
  run(work: () => Promise<void>): Promise<void>;
  /** Has `settle` called at the end of the current event. */
  unsettle(): void;
  log(message: string): void;
}

const CALL_MS = 5000;
/** A pass that a gate hands over costs twice what one at a breakpoint does. */
const MAX_HANDED_OVER = 20;
const MAX_RETURNS_AWAITED = 50;

/** Puts gates into methods, and has each do what its breakpoint needs. */
export class GateKeeper {
  readonly ledger: Ledger;
  /** Some rule calls a method. */
  hasCalls = false;
  readonly #debuggee: Debuggee;
  readonly #owner: Owner;
  #runtime: Runtime | undefined;
  /** Nothing for a class that cannot have gates. */
  readonly #files = new Map<ClassType, ClassFile | undefined>();
  /** By the method's id. */
  readonly #methods = new Map<bigint, GatedMethod>();
  /** The rules, by key, that the JVM's breakpoints serve better. */
  readonly #refused = new Set<string | undefined>();
  readonly #handedOver = new Map<string, number>();
  readonly #awaited = new Set<bigint>();
  #returnsAwaited = 0;
  #all: Placement[] = [];
  #wanted: Placement[] = [];

  constructor(debuggee: Debuggee, owner: Owner) {
    this.#debuggee = debuggee;
    this.#owner = owner;
    this.ledger = new Ledger(debuggee);
  }

  /** False if something is left that takes a stopped thread. */
  async settle(all: Placement[], wanted: Placement[], thread: bigint | undefined): Promise<boolean> {
    [this.#all, this.#wanted] = [all, wanted];
    const lacking = wanted.filter(({ type, method, starts }) => {
      const isPossible = !isInternal(type.name) && (this.#files.get(type) || !this.#files.has(type));
      return isPossible && !this.#awaited.has(method.id) && !starts.every((index) => this.#gateAt(method.id, index));
    });
    let isDone = thread !== undefined || lacking.length === 0;
    for (const type of thread === undefined ? [] : new Set(lacking.map((each) => each.type))) {
      const own = lacking.filter((each) => each.type === type);
      await this.#addGates(type, own, thread as bigint).catch((error: unknown) => {
        // A thread that was only paused can run no call, but a later one may.
        if (isDebugError(error, 'evaluation_failed')) isDone = false;
        else this.#files.set(type, undefined);
        this.#owner.log(`${type.name} got no gates: ${messageOf(error)}`);
      });
    }
    await this.#assign();
    return isDone;
  }

  async swap(type: ClassType, bytes: Buffer, redefine: (bytes: Buffer) => Promise<unknown>): Promise<void> {
    const file = parseClassFile(bytes) as ClassFile;
    const editor = new ClassEditor(file);
    const before = this.#gatedIn(type);
    const kept = before.filter((each) => each.insertInto(editor, file));
    await redefine(kept.length > 0 ? editor.toBuffer() : bytes);
    // The JVM has merged two constant pools, so no file is the same as the class any more.
    this.#files.set(type, undefined);
    for (const gated of before.filter((each) => !kept.includes(each))) {
      this.#methods.delete(gated.method.id);
      this.#debuggee.vm.wire.relocations.delete(gated.method.id);
      for (const gate of gated.gates.values()) gate.write = undefined;
      await this.#update(gated);
    }
    await this.#relocate(kept);
  }

  async throwFilter(thread: bigint, onUnknown: (thread: bigint) => Promise<void>): Promise<ThrowFilter> {
    const call = this.#caller(thread);
    return ThrowFilter.install(this.#debuggee, await this.#install(call), call, onUnknown);
  }

  async #install(call: Caller): Promise<Runtime> {
    return (this.#runtime ??= await Runtime.install(this.#debuggee, call, (trap, thread) =>
      this.#onTrap(trap, thread),
    ));
  }

  async #addGates(type: ClassType, placements: Placement[], thread: bigint): Promise<void> {
    const { vm, requests } = this.#debuggee;
    const call = this.#caller(thread);
    const methods = await this.#idle([...new Set(placements.map(({ method }) => method))]);
    if (methods.length === 0) return;
    const runtime = await this.#install(call);
    const file = this.#files.get(type) ?? (await classFileOf(vm, type, runtime, call));
    if (!file) throw new Error('its class file is not the one that runs');
    this.#files.set(type, file);
    const made: GatedMethod[] = [];
    for (const method of methods) {
      const starts = this.#wanted.flatMap((each) => (each.method.id === method.id ? each.starts : []));
      const gated = new GatedMethod(type, method, file, runtime.newClassName(), starts);
      gated.holder = await runtime.define(gated.holderBytes(), call);
      made.push(gated);
    }
    await this.#whileSuspended(async () => {
      const idle = await this.#idle(methods);
      const added = made.filter(({ method }) => idle.includes(method));
      const editor = new ClassEditor(file);
      const kept = this.#gatedIn(type).filter((old) => !added.some(({ method }) => method.id === old.method.id));
      for (const gated of [...kept, ...added]) gated.insertInto(editor, file);
      await vm.redefine(type, editor.toBuffer());
      for (const gated of added) this.#methods.set(gated.method.id, gated);
      await this.#relocate([...kept, ...added]);
      await requests.restoreBreakpoints(type.id);
    });
  }

  async #relocate(methods: GatedMethod[]): Promise<void> {
    const { relocations } = this.#debuggee.vm.wire;
    for (const gated of methods) relocations.set(gated.method.id, gated.relocation(await gated.method.bytes()));
  }

  /** A call under way would go on in the old code, where no breakpoint works. So such a method waits for its return. */
  async #idle(methods: Method[]): Promise<Method[]> {
    const { vm, requests } = this.#debuggee;
    const owner = await vm.classes.get((methods[0] as Method).owner);
    if (owner.isLoading) return methods;
    // The JVM does not list virtual threads.
    if ((await vm.classes.named('java.lang.ThreadBuilders')).length > 0) return [];
    const stacks = await this.#whileSuspended(async () =>
      Promise.all((await vm.platformThreads()).map((thread) => thread.frames().catch(onJdwpError([])))),
    );
    const idle: Method[] = [];
    for (const method of methods) {
      const isIt = ({ location }: Frame): boolean => location.method === method.id;
      const stack = stacks.find((frames) => frames.some(isIt));
      if (!stack) idle.push(method);
      const caller = stack
        ?.slice(stack.findLastIndex(isIt) + 1)
        .find((each) => each.method?.hasCode && !isInternal(each.type.name));
      const next = caller && (await caller.method?.bytecode())?.get(caller.location.index)?.end;
      if (!caller || !next || this.#returnsAwaited++ >= MAX_RETURNS_AWAITED) continue;
      this.#awaited.add(method.id);
      await requests.once({ ...caller.location, index: next }, caller.threadId, () => {
        this.#awaited.delete(method.id);
        this.#owner.unsettle();
      });
    }
    return idle;
  }

  /** Gives each gate to the breakpoint that is alone at its place, and the other breakpoints to the JVM. */
  async #assign(): Promise<void> {
    const isAlone = (one: Placement): boolean =>
      this.#all.every(
        (other) =>
          other === one ||
          other.method.id !== one.method.id ||
          !other.starts.some((index) => one.starts.includes(index)),
      );
    const served = this.#wanted.filter(
      (each) =>
        !this.#refused.has(each.rule()?.key) &&
        isAlone(each) &&
        each.starts.every((index) => this.#gateAt(each.method.id, index)),
    );
    const changed = new Set<GatedMethod>();
    for (const gated of this.#methods.values()) {
      for (const gate of gated.gates.values()) {
        const placement = served.find(
          ({ method, starts }) => method.id === gated.method.id && starts.includes(gate.index),
        );
        const key = placement?.rule()?.key;
        if (placement === gate.placement && key === gate.key) continue;
        const write = placement && (key ? (code: Code) => writeUnprepared(code, gate) : writeHandOver);
        Object.assign(gate, { placement, key, write, afterTrial: undefined, isPrepared: false });
        changed.add(gated);
      }
    }
    await this.#whileSuspended(async () => {
      for (const gated of changed) await this.#update(gated);
      await Promise.all(this.#all.map((each) => each.arm(!served.includes(each)).catch(onJdwpError(undefined))));
    }, changed.size > 0);
    await this.ledger.retain(served.map((each) => each.rule()?.key));
  }

  async #onTrap(trap: Trap, thread: bigint): Promise<void> {
    if (trap === 'drain') return this.ledger.flush(true);
    const frame = (await this.#debuggee.vm.thread(thread).frames()).find((each) => !isGateFrame(each));
    const gated = frame && this.#methods.get(frame.location.method);
    const gate = frame && gated?.gates.get(frame.location.index);
    const { placement, key } = gate ?? {};
    if (!frame || !gated || !gate || !placement) return;
    if (trap === 'prepare') return this.#owner.run(() => this.#compile(gated, gate, frame));

    const hit = { ...placement.hit, ruled: trap === 'stop' ? key : undefined };
    await this.#debuggee.requests.once(frame.location, thread, () => (this.#all.includes(placement) ? hit : undefined));
    if (trap === 'stop' || !key) return;
    const count = (this.#handedOver.get(key) ?? 0) + 1;
    this.#handedOver.set(key, count);
    await this.#owner.run(async () => {
      if (gate.afterTrial) {
        Object.assign(gate, { write: gate.afterTrial, afterTrial: undefined });
        await this.#update(gated);
      } else if (count > MAX_HANDED_OVER && count > this.ledger.passesOf(key)) await this.#refuse(key);
    });
  }

  /** At the first pass there is a frame, so names mean just what they do to the evaluator. */
  async #compile(gated: GatedMethod, gate: Gate, frame: Frame): Promise<void> {
    const rule = gate.placement?.rule();
    if (!rule || rule.key !== gate.key) return this.#assign();
    if (gate.isPrepared) return undefined;
    const { calls } = this.#debuggee;
    try {
      const { compileRule } = await import('./rule-compiler.ts');
      const parts = { debuggee: this.#debuggee, runtime: this.#runtime as Runtime, call: this.#caller(frame.threadId) };
      const { write, hasCalls, callsProgram } = await compileRule(rule, { ...parts, frame, gate }, this.ledger);
      if (callsProgram && calls.hasTimedOut) throw new Error('it may not return');
      // Only the host can end a call that takes too long, so it has the first try, unless that would upset a hit count.
      const isOnTrial = callsProgram && !rule.hitCondition;
      Object.assign(gate, isOnTrial ? { write: writeHandOver, afterTrial: write } : { write });
      gate.isPrepared = true;
      this.hasCalls ||= hasCalls;
      return await this.#update(gated);
    } catch (error) {
      this.#owner.log(`The rule ${rule.key} was not compiled: ${messageOf(error)}`);
      return this.#refuse(rule.key);
    }
  }

  #refuse(key: string): Promise<void> {
    this.#refused.add(key);
    return this.#assign();
  }

  #update(gated: GatedMethod): Promise<void> {
    return this.#debuggee.vm.redefine(gated.holder, gated.holderBytes());
  }

  #gateAt(method: bigint, index: number): Gate | undefined {
    return this.#methods.get(method)?.gates.get(index);
  }

  #gatedIn(type: ClassType): GatedMethod[] {
    return [...this.#methods.values()].filter((each) => each.type === type);
  }

  #caller(thread: bigint): Caller {
    const { vm, calls } = this.#debuggee;
    return (call) => calls.caller(vm.thread(thread), AbortSignal.timeout(CALL_MS))(call);
  }

  async #whileSuspended<T>(work: () => Promise<T>, isNeeded = true): Promise<T> {
    const { wire } = this.#debuggee.vm;
    if (isNeeded) wire.post('Vm.Suspend');
    return work().finally(() => isNeeded && wire.post('Vm.Resume'));
  }
}

function writeHandOver(code: Code): void {
  code.use(OP.invokestatic, `${GATE}.handOver()V`).put(OP.return);
}

/** It has itself replaced, and then calls what has taken its place. */
function writeUnprepared(code: Code, { member, parameters }: Gate): void {
  unlessMuted(code).use(OP.invokestatic, `${GATE}.prepare()V`);
  code.put(...parameters.map(({ type, at }) => load(type, at)));
  code.use(OP.invokestatic, member).put(OP.return);
}
