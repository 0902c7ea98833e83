// Who wrote a value, from a second run that watched its storage.
import { followOrigin, type Search } from '../analysis/origin.ts';
import type { Store } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';
import { showHops } from './hops.ts';
import { ROOM, type ShownHop } from './shapes.ts';
import type { View } from './view.ts';

/** A value as the first run saw it. */
export interface Sighting {
  timeline: Timeline;
  pair: number;
}

export interface Watched {
  /** Absent if the second run saw no write. */
  origin?: ShownHop[];
  rerun: { note: string; differed?: string };
}

const VALUE_LIMIT = 120;
/** The last write to an object may be to another of its fields. */
const STORES_OF_OBJECT = 3;

/** `first` and `second` show the two runs. */
export function explainWatch(first: View, { timeline, pair }: Sighting, second: View): Watched {
  const [time, path, value] = [timeline.timeOf(pair), timeline.pathOf(pair), timeline.valueOf(pair)];
  const ran = `The command ran again, to watch ${first.text(path, 60)}.`;
  const again = counterpartOf(first.recording, timeline, second.recording);
  const parting = again ? partingOf(timeline, again, time) : 0;
  const at = parting === undefined ? time : again && sameHit(timeline, time, again);
  const seen = at === undefined ? undefined : again?.pairsAt(at).find((each) => again.pathOf(each) === path);
  if (!again || at === undefined || seen === undefined) {
    const differed = `It did not reach ${placeOf(first, timeline, time)} as the first run did. ${endingOf(second.recording)}`;
    return { rerun: { note: `${ran} The origin is from the first run alone.`, differed } };
  }

  const now = again.valueOf(seen);
  const differences = [
    parting !== undefined && `It took another path at ${placeOf(first, timeline, Math.max(parting - 1, 0))}.`,
    now.text !== value.text && `The value was ${second.value(path, now, 80)} this time.`,
    endingOf(first.recording) !== endingOf(second.recording) && endingOf(second.recording),
  ];
  const differed = differences.filter(Boolean).join(' ') || undefined;
  const lacks = again.notices.filter(({ reason }) => !timeline.notices.some((each) => each.reason === reason));
  const told = [ran, ...lacks.slice(0, 2).map(({ reason }) => `${second.text(reason, 200)}.`)].join(' ');
  if (now.storage !== value.storage)
    return {
      rerun: {
        note: `${told} The origin is from the first run alone.`,
        differed: differed ?? 'The value was in another place.',
      },
    };
  const stores = again.stores
    .filter((each) => each.time <= at)
    .slice(value.object ? -STORES_OF_OBJECT : -1)
    .reverse();
  const [last] = stores;
  if (!last)
    return { rerun: { note: `${told} Nothing wrote it between the start of its life and that line.`, differed } };

  // The first run's calls are the ones that can be asked about.
  const stepOf = ({ step }: Store): number | undefined =>
    step !== undefined && step < (parting ?? Infinity) ? step : undefined;
  const idOf = (store: Store): string | undefined => {
    const step = stepOf(store);
    return step === undefined ? undefined : first.recording.idOf(timeline, timeline.callAt(step));
  };
  const hops = stores.map((store) => showStore(second, again, store, path, idOf(store)));
  const step = stepOf(last);
  const isRecorded = step !== undefined && again.statementAt(step) === last.stack[0]?.statement;
  const search: Search = { recording: first.recording, timeline, clues: { wrong: [], missing: [] } };
  const behind = isRecorded
    ? showHops(first, search, followOrigin(search, { step, how: 'assigned' }), step, ROOM / 2, VALUE_LIMIT)
    : last.stack.slice(1, 3).map((frame): ShownHop => ({ how: 'argument', ...showFrame(second, frame) }));
  return { origin: [...hops, ...behind], rerun: { note: told, differed } };
}

function counterpartOf(first: Recording, timeline: Timeline, second: Recording): Timeline | undefined {
  const isAlike = ({ process }: Timeline): boolean => process.name === timeline.process.name;
  return second.timelines.filter(isAlike)[first.timelines.filter(isAlike).indexOf(timeline)];
}

function keyAt(timeline: Timeline, time: number): string {
  return time < timeline.length
    ? `${timeline.kindAt(time)} ${timeline.lineAt(time)} ${timeline.callAt(time).fn.path}`
    : '';
}

/** The first time, up to `until`, at which two runs did different things. */
function partingOf(a: Timeline, b: Timeline, until: number): number | undefined {
  for (let time = 0; time <= until; time++) if (keyAt(a, time) !== keyAt(b, time)) return time;
  return undefined;
}

/** The second run's event at the same line, after as many passes. */
function sameHit(a: Timeline, time: number, b: Timeline): number | undefined {
  const key = keyAt(a, time);
  let left = 0;
  for (let at = 0; at <= time; at++) left += Number(keyAt(a, at) === key);
  for (let at = 0; at < b.length; at++) if (keyAt(b, at) === key && --left === 0) return at;
  return undefined;
}

function placeOf(view: View, timeline: Timeline, time: number): string {
  const { file, line } = view.place(timeline, time);
  return `${file}:${line}`;
}

function endingOf({ run: { exitCode, signal, timedOutAfter } }: Recording): string {
  return timedOutAfter === undefined
    ? `It ended with ${signal ?? `status ${exitCode}`}.`
    : 'It was ended at the timeout.';
}

function showStore(view: View, timeline: Timeline, store: Store, path: string, callId: string | undefined): ShownHop {
  const [frame] = store.stack;
  const place = frame ? showFrame(view, frame) : store.step === undefined ? {} : view.statement(timeline, store.step);
  const gap = store.isNear
    ? 'the change was noticed after this line, and code that was not recorded may have made it'
    : undefined;
  return {
    how: 'mutated',
    ...place,
    callId,
    values: view.values(store.values, VALUE_LIMIT, 4),
    value: view.value(path, { text: store.value }, VALUE_LIMIT),
    gap: gap ?? (frame ? undefined : 'none of your code was under way'),
  };
}

function showFrame(view: View, { fn, statement }: Store['stack'][number]): ShownHop {
  const { line, endLine } = statement ?? { line: fn.line, endLine: fn.line };
  return {
    function: view.text(fn.name, 100),
    file: view.recording.nameOf(fn.path),
    line,
    code: view.code(fn.path, line, endLine),
  };
}
