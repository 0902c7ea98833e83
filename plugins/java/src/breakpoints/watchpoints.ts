import type { Arguments, Body, DebugProtocol } from 'debugmcp-plugin-api';
import type { Cancel, Hit } from '../control/requests.ts';
import type { Debuggee } from '../debuggee.ts';
import { isConstantField } from '../expressions/write-checks.ts';
import type { Field } from '../mirrors/class-type.ts';
import { MODIFIERS } from '../mirrors/method.ts';
import { preview, VALUE_ROOM } from '../values/preview.ts';
import { filters, type VmEvent } from '../wire/events.ts';
import type { JavaObject } from '../wire/value.ts';
import { reconcile } from './binding.ts';

/** Without an object, it is static, or watched in every instance. */
export interface WatchedField {
  field: Field;
  object?: JavaObject;
}

interface Watchpoint {
  id: number;
  armed: Promise<Cancel[]>;
  remove(): void;
}

const KINDS = {
  write: ['fieldModification'],
  read: ['fieldAccess'],
  readWrite: ['fieldModification', 'fieldAccess'],
} as const;

/** Stops where a field is written or read. */
export class Watchpoints {
  readonly #debuggee: Debuggee;
  readonly #targets: WatchedField[] = [];
  readonly #active = new Map<string, Watchpoint>();

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
  }

  async offer(target: WatchedField | undefined): Promise<Body<'dataBreakpointInfo'>> {
    const description = target
      ? await whyUnwatchable(target.field)
      : 'the JVM watches only fields, not local variables or array items';
    if (!target || description) return { dataId: null, description: description ?? '' };
    return { dataId: String(this.#targets.push(target) - 1), description: target.field.name };
  }

  set({ breakpoints }: Arguments<'setDataBreakpoints'>): Promise<DebugProtocol.Breakpoint[]> {
    const watchpoints = reconcile(this.#active, breakpoints, (wanted) => this.#arm(wanted));
    return Promise.all(watchpoints.map(({ id, armed }) => armed.then(() => ({ id, verified: true }))));
  }

  #arm({ dataId, accessType = 'write' }: DebugProtocol.DataBreakpoint): Watchpoint {
    const { field, object } = this.#targets[Number(dataId)] as WatchedField;
    const id = this.#debuggee.nextBreakpointId();
    const armed = Promise.all(
      KINDS[accessType].map((kind) =>
        this.#debuggee.requests.add(kind, {
          suspend: 'all',
          filters: [filters.field(field.owner.id, field.id), ...(object ? [filters.instance(object.id)] : [])],
          handle: (event) => this.#onAccess(id, field, event),
        }),
      ),
    );
    const remove = (): void => void armed.then((cancels) => cancels.forEach((cancel) => cancel())).catch(() => {});
    return { id, armed, remove };
  }

  async #onAccess(
    breakpointId: number,
    field: Field,
    event: VmEvent<'fieldAccess' | 'fieldModification'>,
  ): Promise<Hit> {
    const { vm, earlyWrites } = this.#debuggee;
    const before = await vm.heap.read(field, event.object);
    const after = event.kind === 'fieldModification' ? event.value : before;
    const [old, now] = await Promise.all([preview(vm, before, VALUE_ROOM), preview(vm, after, VALUE_ROOM)]);
    if (after !== before) await earlyWrites.make(field, event.object, before, after);
    return { reason: 'data breakpoint', scope: 'all', breakpointId, oldValue: old.text, newValue: now.text };
  }
}

async function whyUnwatchable(field: Field): Promise<string | undefined> {
  if (await isConstantField(field)) return `${field.name} is a constant, and javac puts its value in place of its name`;
  const isAtomic = field.modifiers & MODIFIERS.volatile && field.owner.name.startsWith('java.util.concurrent.');
  return isAtomic
    ? `${field.owner.name} changes ${field.name} by atomic operations, which the JVM does not report`
    : undefined;
}
