import { clip, wholeCharacterAt } from '../../common/text.ts';
import { hintOf } from '../../safety/redaction/names.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import { lastName, type Call, type Value } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';
import type { Place, ShownCall, ShownStep, Values } from './shapes.ts';

export interface ViewOptions {
  redactor: Redactor;
  /** Under explicit access, the only variables whose values may be shown. */
  onlyNames?: string[];
}

const HIDDEN = '<hidden>';
const SHORT = 36;
const LONGEST_VALUE = 4000;
const LEARNT_VALUES = 3000;
const taught = new WeakMap<Recording, Redactor>();

/** Puts a recording's places and values into words. Each value is redacted before it is cut. */
export class View {
  readonly recording: Recording;
  readonly #options: ViewOptions;
  /** A long value is cut around the first of these that it holds. */
  focus: string[] = [];

  constructor(recording: Recording, options: ViewOptions) {
    this.recording = recording;
    this.#options = options;
    if (taught.get(recording) !== options.redactor) learnSecrets(recording, options.redactor);
    taught.set(recording, options.redactor);
  }

  value(name: string, { text }: Value, limit: number): string | undefined {
    const { redactor, onlyNames } = this.#options;
    if (text === undefined) return undefined;
    if (onlyNames && !onlyNames.some((each) => each === name || each === lastName(name))) return HIDDEN;
    return this.#cut(redactor.value({ name, value: text }, LONGEST_VALUE), limit);
  }

  /** A message, which explicit access does not hide. */
  text(text: string, limit: number): string {
    return clip(this.#options.redactor.text(text), limit);
  }

  code(path: string, line: number, endLine: number, limit = 140): string {
    return clip(this.#options.redactor.source(this.recording.codeAt(path, line, endLine)), limit);
  }

  place(timeline: Timeline, time: number): Place {
    const { fn } = timeline.callAt(time);
    return { function: clip(fn.name, 100), file: this.recording.nameOf(fn.path), line: timeline.lineAt(time) };
  }

  /** A step with the values that its statement names. What it wrote stands for what it read under the same name. */
  step(timeline: Timeline, step: number, limit = 80, count = 5): ShownStep {
    const written = timeline.writesOf(step).map((pair) => [timeline.pathOf(pair), timeline.valueOf(pair)] as const);
    const values = new Map([...this.reads(timeline, step), ...written]);
    return { ...this.statement(timeline, step), values: this.values([...values], limit, count) };
  }

  statement(timeline: Timeline, step: number): ShownStep {
    const [call, line] = [timeline.callAt(step), timeline.lineAt(step)];
    const code = this.code(call.fn.path, line, timeline.statementAt(step)?.endLine ?? line);
    return { callId: this.recording.idOf(timeline, call), ...this.place(timeline, step), code };
  }

  reads(timeline: Timeline, step: number): (readonly [string, Value])[] {
    return timeline.readsOf(step).map((path) => [path, timeline.valueRead(step, path) ?? {}] as const);
  }

  /** Nothing if there are none. */
  values(named: (readonly [string, Value])[], limit: number, count: number): Values | undefined {
    const known = named.filter(([, { text }]) => text !== undefined);
    const isInFocus = ([, { text }]: (typeof known)[number]): number =>
      Number(this.focus.some((each) => text?.includes(each)));
    const kept = new Set(known.toSorted((a, b) => isInFocus(b) - isInFocus(a)).slice(0, count));
    const entries = known
      .filter((each) => kept.has(each))
      .map(([name, value]) => [clip(name, 60), this.value(name, value, limit) ?? '']);
    if (known.length > count) entries.push(['…', `${known.length - count} more`]);
    return entries.length > 0 ? (Object.fromEntries(entries) as Values) : undefined;
  }

  call(timeline: Timeline, call: Call, limit = 80, count = 6): ShownCall {
    const { fn } = call;
    const args = timeline.pairsAt(call.start).map((pair) => [timeline.pathOf(pair), timeline.valueOf(pair)] as const);
    const ending = timeline.endingOf(call);
    const result = ending && timeline.resultAt(call.last);
    const yields = fn.kind === 'generator' ? yieldsOf(timeline, call) : [];
    const shownResult = (value: Value): string =>
      this.value(`${lastName(fn.name)}()`, value, limit * 1.25) ?? '<unknown>';
    return {
      id: this.recording.idOf(timeline, call),
      function: clip(fn.name, 100),
      file: this.recording.nameOf(fn.path),
      line: fn.line,
      args: this.values(args, args.length > 2 ? limit * 0.7 : limit, count) ?? {},
      yielded:
        yields.length > 0
          ? [
              ...yields.slice(0, 2).map((time) => shownResult(timeline.resultAt(time))),
              ...(yields.length > 2 ? [`… ${yields.length} in all`] : []),
            ]
          : undefined,
      returnValue: result && ending === 'returned' ? shownResult(result) : undefined,
      exception: result && ending === 'raised' ? this.text(result.text ?? '<unknown>', limit * 1.25) : undefined,
      unfinished: ending ? undefined : true,
      note: call.isLate ? 'args as seen midway' : undefined,
    };
  }

  #cut(text: string, limit: number): string {
    const room = Math.floor(limit);
    const at = this.focus.map((each) => text.indexOf(each)).find((index) => index >= 0) ?? 0;
    // The first few characters inside an object say no more than its class does.
    const [opening] = room < SHORT && text.length > room && at === 0 ? (/^[\w$.]{2,40}(\(| \{)/.exec(text) ?? []) : [];
    if (opening) return `${opening}…${opening.endsWith('(') ? ')' : '}'}`;
    if (text.length <= room || at < room * 0.6) return clip(text, room);
    const start = Math.min(at - Math.floor(room / 3), text.length - room + 1);
    return clip(`…${text.slice(wholeCharacterAt(text, start))}`, room);
  }
}

function yieldsOf(timeline: Timeline, call: Call): number[] {
  const times: number[] = [];
  for (let at = call.last; at >= 0; at = timeline.events.previous.get(at))
    if (timeline.kindAt(at) === 'y') times.push(at);
  return times.reverse();
}

/** A secret is known by the name that it once had, though a reply may show it only under another. */
function learnSecrets(recording: Recording, redactor: Redactor): void {
  if (!redactor.enabled) return;
  for (const timeline of recording.timelines) {
    const hinted = timeline.paths.map((path) => (hintOf(path) ? 0 : Infinity));
    const share = LEARNT_VALUES / Math.max(hinted.filter((count) => count === 0).length, 1);
    for (let pair = 0; pair < timeline.pairs.path.length; pair++) {
      const path = timeline.pairs.path.get(pair);
      if ((hinted[path] ?? Infinity) > Math.max(share, 20)) continue;
      hinted[path] = (hinted[path] ?? 0) + 1;
      const { text } = timeline.valueOf(pair);
      if (text !== undefined) redactor.value({ name: timeline.pathOf(pair), value: text }, LONGEST_VALUE);
    }
  }
}
