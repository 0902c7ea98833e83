import { MalformedPacket, type Reader, type Writer } from './codec.ts';
import { EVENT_KINDS, SUSPEND_POLICIES, type EventKind, type SuspendPolicy } from './protocol.ts';
import type { JavaObject, Location, TypeRef, Value } from './value.ts';

interface Details {
  step: { location: Location };
  breakpoint: { location: Location };
  exception: { location: Location; exception: JavaObject; catcher: Location | undefined };
  classPrepare: { type: TypeRef; signature: string };
  fieldAccess: { location: Location; object: JavaObject | undefined };
  fieldModification: Details['fieldAccess'] & { value: Value };
  methodEntry: { location: Location };
  methodExit: { location: Location; value: Value };
  vmStart: object;
  vmDeath: object;
}

export type VmEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: { kind: K; requestId: number; thread: bigint } & Details[K];
}[Kind];

/** What happened at one moment in one thread, and what the JVM suspended for it. */
export interface EventSet {
  policy: SuspendPolicy;
  thread: bigint;
  events: VmEvent[];
}

const KINDS = new Map<number, EventKind>(Object.entries(EVENT_KINDS).map(([name, kind]) => [kind, name as EventKind]));

const DETAILS: { [K in EventKind]: (data: Reader) => Details[K] } = {
  step: (data) => ({ location: data.location() }),
  breakpoint: (data) => ({ location: data.location() }),
  exception(data) {
    const [location, exception, catcher] = [data.location(), data.object(), data.location()];
    if (!exception) throw new MalformedPacket('the JVM sent an exception event without an exception');
    return { location, exception, catcher: catcher.type.id === 0n ? undefined : catcher };
  },
  classPrepare(data) {
    const [type, signature] = [data.type(), data.string(), data.int()];
    return { type, signature };
  },
  fieldAccess(data) {
    const [location, , , object] = [data.location(), data.type(), data.id('field'), data.object()];
    return { location, object };
  },
  fieldModification: (data) => ({ ...DETAILS.fieldAccess(data), value: data.value() }),
  methodEntry: (data) => ({ location: data.location() }),
  methodExit: (data) => ({ location: data.location(), value: data.value() }),
  vmStart: () => ({}),
  vmDeath: () => ({}),
};

export function readEventSet(data: Reader): EventSet {
  const policy = SUSPEND_POLICIES[data.byte()];
  const events = data.list(() => {
    const kind = KINDS.get(data.byte());
    if (!kind) throw new MalformedPacket('the JVM sent an event that nobody asked for');
    const head = { kind, requestId: data.int(), thread: kind === 'vmDeath' ? 0n : data.id('object') };
    return { ...head, ...DETAILS[kind](data) } as VmEvent;
  });
  if (!policy || !events[0]) throw new MalformedPacket('the JVM sent a malformed event');
  return { policy, thread: events[0].thread, events };
}

/** Narrows an event request. */
export type Filter = ((data: Writer) => unknown) & { location?: Location };

const STEP_DEPTHS = { into: 0, over: 1, out: 2 };
const BY_LINE = 1;

/** A pattern is a whole name, or one with `*` at its start or its end. */
export const filters = {
  inThread(thread: bigint): Filter {
    return (data) => data.byte(3).id('object', thread);
  },
  inClasses(pattern: string): Filter {
    return (data) => data.byte(5).string(pattern);
  },
  outsideClasses(pattern: string): Filter {
    return (data) => data.byte(6).string(pattern);
  },
  at(location: Location): Filter {
    return Object.assign((data: Writer) => data.byte(7).location(location), { location });
  },
  exceptions({ caught }: { caught: boolean }): Filter {
    return (data) => data.byte(8).id('type', 0n).byte(Number(caught)).byte(Number(!caught));
  },
  field(type: bigint, field: bigint): Filter {
    return (data) => data.byte(9).id('type', type).id('field', field);
  },
  step(thread: bigint, depth: keyof typeof STEP_DEPTHS): Filter {
    return (data) => data.byte(10).id('object', thread).int(BY_LINE).int(STEP_DEPTHS[depth]);
  },
  instance(object: bigint): Filter {
    return (data) => data.byte(11).id('object', object);
  },
  fromSource(fileName: string): Filter {
    return (data) => data.byte(12).string(fileName);
  },
};
