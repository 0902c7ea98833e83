// Turns the records of one process's log into events.
import type { RecordedValue } from 'debugmcp-plugin-api';
import { readCaptured, RECORD, type Captured } from '../probes/code.ts';
import { shorten } from '../variables/view.ts';
import type { EventWriter } from './event-writer.ts';
import { GROUP_ROOM } from './preview.ts';
import type { Fn, Meaning, Sites, Step } from './sites.ts';
import { Writers } from './writers.ts';
import { valueOf, Writes, type Pair, type Region } from './writes.ts';

interface Call {
  id: number;
  fn: Fn;
  /** What it wrote, and then what the paragraphs that it performed did. */
  results: [own: Map<string, string>, others: Map<string, string>];
}

/** A call that the log knows. */
interface Frame extends Call {
  serial: number;
  step?: Step;
  /** The call that its current statement is in, if that lies in a copybook, or in a paragraph that began unseen. */
  part?: Call;
  locals: Region[];
}

const MAX_RESULTS = 8;
const NEAREST_FRAMES = 200;

export class Replay {
  /** By function, with those that were dropped. */
  readonly calls = new Map<Fn, number>();
  steps = 0;
  readonly #sites: Sites;
  readonly #out: EventWriter;
  readonly #writers = new Writers();
  readonly #writes: Writes;
  /** After a gap, the outer ones may be unknown. */
  readonly #frames: (Frame | undefined)[] = [];
  #lastCall = 0;
  /** The step or the call whose values are being gathered. */
  #open: { frame: Frame; step?: Step; values: RecordedValue[]; printed?: string } | undefined;
  #lastValues: RecordedValue[] = [];
  /** Values are skipped while it is not known whose they are. */
  #isLost = true;
  /** This many of the outer frames may have ended in a gap. */
  #unsure = 0;

  constructor(sites: Sites, out: EventWriter) {
    this.#sites = sites;
    this.#out = out;
    this.#writes = new Writes(this.#writers, sites.named);
  }

  add(kind: number, log: Buffer, at: number): void {
    if (kind === RECORD.VALUE) return this.#isLost ? undefined : this.#value(readCaptured(log, at));
    if (kind === RECORD.STACK) return this.#isLost ? this.#restore(log, at) : undefined;
    this.#flush();
    const frame = this.#frameAt(-1);
    if (kind === RECORD.CALL) {
      const fn = this.#sites.sites[log.readInt32LE(at + 4)] as Fn;
      this.#open = { frame: this.#enter(fn, log.readUInt32LE(at + 8)), values: [] };
      this.count(fn, log.readUInt32LE(at + 12) - 1);
      this.calls.set(fn, (this.calls.get(fn) ?? 0) + 1);
    } else if (kind === RECORD.RETURN) this.#leave(frame !== undefined);
    else if (kind === RECORD.FAILURE) {
      const text = log.toString('utf8', at + 4, at + 4 + (log.readInt32LE(at) >> 8));
      this.#out.write(['failure', { text: text.replace(/^\S.*?:\d+: /, ''), call: (frame?.part ?? frame)?.id }]);
    } else if (frame) {
      this.#open = { frame, step: this.#sites.sites[log.readInt32LE(at + 4)] as Step, values: [] };
      this.steps++;
    }
    this.#isLost = this.#frameAt(-1) === undefined;
  }

  /** Tells of the calls that were dropped, given how many there have been. */
  count(fn: Fn, total: number): void {
    const dropped = total - (this.calls.get(fn) ?? 0);
    if (dropped <= 0) return;
    this.#out.declare(fn);
    this.#out.write(['dropped', fn.id, dropped, 0]);
    this.calls.set(fn, total);
  }

  /** Segments are missing here, with calls of the `hot` functions. */
  skip(hot: Fn[]): void {
    this.#flush();
    this.#isLost = true;
    for (const fn of hot) {
      this.#out.declare(fn);
      this.#out.write(['off', fn.id, 0]);
    }
    for (const frame of this.#frames.slice(-NEAREST_FRAMES))
      if (frame?.step?.kind === 'loop' || frame?.step?.parent)
        this.#out.write(['off', frame.step.fn.id, frame.step.id]);
    this.#out.write(['on']);
  }

  /** A STOP RUN with nothing to report ends all calls. Otherwise they stay open, to show where the run ended. */
  end(isOrderly: boolean): void {
    this.#flush();
    const { step } = this.#frames.at(-1) ?? {};
    const [code] = this.#lastValues;
    if (
      isOrderly &&
      step?.kind === 'return' &&
      step.reads[0] === 'RETURN-CODE' &&
      Array.isArray(code) &&
      code[0] === '0'
    )
      while (this.#frames.length > 0) this.#leave(true);
  }

  /** Brings the stack in line with a segment's own account of it. */
  #restore(log: Buffer, at: number): void {
    const frames = this.#frames;
    const [count, depth] = [log.readInt32LE(at) >> 8, log.readInt32LE(at + 4)];
    // Those below the first that it lists are known only if that one is.
    const isKnown = count === 0 || frames[depth - count]?.serial === log.readUInt32LE(at + 12);
    this.#unsure = isKnown ? Math.min(this.#unsure, depth - count) : depth - count;
    for (let index = depth - count, from = at + 8; index < depth; index++, from += 12) {
      const serial = log.readUInt32LE(from + 4);
      if (frames[index]?.serial !== serial) {
        while (frames.length > index) this.#leave(false);
        frames.length = index;
        const late = this.#enter(this.#sites.sites[log.readInt32LE(from)] as Fn, serial);
        this.calls.set(late.fn, (this.calls.get(late.fn) ?? 0) + 1);
        this.#writeCall(late, this.#frameAt(-2), [], true);
      }
      const [frame, step] = [frames[index] as Frame, this.#sites.sites[log.readInt32LE(from + 8)] as Step | undefined];
      if (step && step !== frame.step) this.#writeStep(frame, step, []);
    }
    while (frames.length > depth) this.#leave(false);
  }

  /** Counted from the end. */
  #frameAt(index: number): Frame | undefined {
    return this.#frames.length + index < this.#unsure ? undefined : this.#frames.at(index);
  }

  #enter(fn: Fn, serial: number): Frame {
    const frame: Frame = { ...this.#call(fn), serial, locals: [] };
    this.#frames.push(frame);
    return frame;
  }

  #call(fn: Fn): Call {
    this.#out.declare(fn);
    return { id: ++this.#lastCall, fn, results: [new Map(), new Map()] };
  }

  #leave(isSeen: boolean): void {
    const frame = this.#frames.pop();
    this.#unsure = Math.min(this.#unsure, this.#frames.length);
    if (!frame) return;
    this.#endPart(frame);
    const parent = this.#frames.at(-1);
    this.#writeReturn(frame, frame.fn.kind === 'subroutine' ? (parent?.part ?? parent) : undefined, isSeen);
  }

  #endPart(frame: Frame): void {
    if (frame.part) this.#writeReturn(frame.part, frame, true);
    frame.part = undefined;
  }

  #writeReturn({ id, results: [own, others] }: Call, parent: Call | undefined, isSeen: boolean): void {
    let text = '';
    for (const [path, value] of [...own, ...others]) {
      if (parent) note(parent, path, value, false);
      if (text.endsWith('…')) continue;
      const member = text.length > GROUP_ROOM ? '…' : `${path}: ${shorten({ value }).value}`;
      text += text ? `, ${member}` : member;
    }
    this.#out.write(['r', id, isSeen ? `{${text}}` : null]);
  }

  #flush(): void {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    const { frame, step, values, printed } = open;
    this.#lastValues = values;
    if (!step) return this.#writeCall(frame, this.#frameAt(-2), values, false);
    this.#writeStep(frame, step, values);
    if (printed) this.#out.write(['o', (frame.part ?? frame).id, printed]);
  }

  #writeCall({ id, fn }: Call, parent: Frame | undefined, values: RecordedValue[], isLate: boolean): void {
    const [caller, args] = [(parent?.part ?? parent)?.id ?? 0, fn.params.map((_, index) => values[index] ?? null)];
    this.#out.write(isLate ? ['c', id, fn.id, caller, args, { isLate }] : ['c', id, fn.id, caller, args]);
  }

  #writeStep(frame: Frame, step: Step, values: RecordedValue[]): void {
    if (frame.part?.fn !== step.fn) this.#endPart(frame);
    if (step.fn !== frame.fn && !frame.part) {
      const part = this.#call(step.fn);
      this.#writeCall(part, frame, [], false);
      frame.part = part;
    }
    frame.step = step;
    const pairs: RecordedValue[] = [];
    step.reads.forEach((path, index) => pairs.push(path, values[index] ?? null));
    this.#out.write(['s', (frame.part ?? frame).id, step.id, ...pairs]);
  }

  #value(captured: Captured): void {
    const { id, address, size, bytes } = captured;
    const meaning = this.#sites.meanings[id] as Meaning;
    const frame = this.#frames.at(-1) as Frame;
    if (meaning.role === 'before') this.#writers.read(address, size, bytes);
    else if (meaning.role === 'write') this.#write(frame, meaning, captured);
    else if (meaning.role === 'area') {
      const { area, isLocal } = meaning;
      this.#writers.forget(address, area.size);
      if (isLocal) frame.locals.push({ area, address });
      else this.#writes.addStatic({ area, address });
    } else if (this.#open) {
      const { use, index, isPrinted } = meaning;
      const value = valueOf(use, bytes, size);
      this.#open.values[index] = value === null ? null : [value, 0, this.#writers.read(address, size, bytes)];
      // A line of a report is looked for as it was printed, which a group's value does not show.
      if (isPrinted && use.item.encoding.kind === 'group') this.#open.printed = bytes.toString().trimEnd();
    }
  }

  #write(frame: Frame, meaning: Meaning & { role: 'write' }, captured: Captured): void {
    this.#flush();
    if (meaning.step) this.#writeStep(frame, meaning.step, []);
    const locals = (): Region[] => this.#frames.slice(-NEAREST_FRAMES).flatMap((each) => each?.locals ?? []);
    const pairs = this.#writes.pairsOf(meaning, captured, locals);
    if (pairs.length === 0) return;
    const call = frame.part ?? frame;
    const flat: RecordedValue[] = [];
    for (const [path, value] of pairs) flat.push(path, value);
    this.#out.write(['w', call.id, ...flat]);
    const [path, value] = pairs[0] as Pair;
    if (value === null || meaning.step) return;
    // What a program gives its caller comes first in its result.
    const isOutput = meaning.use.item.section === 'LINKAGE' || path === 'RETURN-CODE';
    const program = isOutput ? this.#frames.findLast((each) => each && !each.fn.kind) : undefined;
    if (program) note(program, path, value, true);
    note(call, path, value, call.fn.kind !== undefined);
  }
}

function note({ results: [own, others] }: Call, path: string, value: string, isOwn: boolean): void {
  if (isOwn && own.size < MAX_RESULTS) others.delete(path);
  const list = own.has(path) || (isOwn && !others.has(path)) ? own : others;
  if (list.has(path) || list.size < MAX_RESULTS) list.set(path, value);
}
