import { Handles, type ChildrenPage, type ChildrenQuery, type DebugProtocol, type Variable } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import type { Field } from '../mirrors/class-type.ts';
import type { FieldValue } from '../mirrors/fields.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Local } from '../mirrors/method.ts';
import { isInternal, shortName, simpleName } from '../mirrors/type-names.ts';
import { JdwpError, onJdwpError } from '../wire/protocol.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import { itemsOf } from './collections.ts';
import { Digests } from './digest.ts';
import type { Entry } from './items.ts';
import { JDK_FORMATS } from './jdk-values.ts';
import { preview, VALUE_ROOM, wholePreview } from './preview.ts';

type Children = (start: number, count: number) => Promise<ChildrenPage>;

/** A child that is read only if its page is asked for. */
type Pending = () => Promise<Variable>;

interface Manner {
  /** For the result of an evaluation, which is whole if it fits. */
  maxLength?: number;
  declared?: string;
  isLocal?: boolean;
}

/** The preview says all that there is to say about these. */
const PLAIN = /^java\.(lang\.(?!Enum$|Thread$|ref\.)|math\.|time\.|io\.File$|util\.UUID$)/;
const COMPILER_MADE = /^this\$\d|\$temp$/;
const KEY_ROOM = 80;

/** Scopes and values, as DAP's variables. */
export class Variables {
  readonly #debuggee: Debuggee;
  readonly #parents = new Handles<Children>();
  readonly #digests: Digests;

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
    this.#digests = new Digests(debuggee.vm.heap);
  }

  async scopes(frame: Frame): Promise<DebugProtocol.Scope[]> {
    const statics = (await frame.type.fields()).filter(({ isStatic, isSynthetic }) => isStatic && !isSynthetic);
    const locals = this.#parents.add(async (start, count) => pageOf(await this.#locals(frame), start, count));
    const read =
      (field: Field): Pending =>
      async () =>
        this.#field({ field, value: await this.#debuggee.vm.heap.read(field, undefined) });
    const shared = this.#parents.add((start, count) => pageOf(statics.map(read), start, count));
    return [
      { name: 'Locals', presentationHint: 'locals', variablesReference: locals, expensive: false },
      ...(statics.length > 0 ? [{ name: 'Statics', variablesReference: shared, expensive: false }] : []),
    ];
  }

  children({ parent, start, count }: ChildrenQuery): Promise<ChildrenPage> {
    return this.#parents.get(parent.variablesReference)(start, count);
  }

  forget(): void {
    this.#parents.clear();
  }

  async describe(name: string, value: Value, how: Manner = {}): Promise<Variable> {
    const { vm } = this.#debuggee;
    const [{ text, truncated }, type] = await Promise.all([
      how.maxLength ? wholePreview(vm, value, how.maxLength) : preview(vm, value, VALUE_ROOM),
      value.type === 'object' ? vm.heap.typeOf(value) : undefined,
    ]);
    // A preview that is whole shows every change by itself.
    const isHidden = how.isLocal && truncated && value.type === 'object';
    const digest = isHidden ? await this.#digests.of(value).catch(onJdwpError(undefined)) : undefined;
    // In a list of variables, the marks in a collection or an object say enough.
    const isFlagged = truncated && (how.maxLength !== undefined || text.endsWith('…"'));
    const shown = { name, value: text, truncated: isFlagged || undefined, digest, variablesReference: 0 };
    if (value.type !== 'object' || !type) {
      return { ...shown, type: value.type === 'null' ? how.declared && simpleName(how.declared) : value.type };
    }
    const isPlain = value.tag === 's' || (JDK_FORMATS.has(type.name) && PLAIN.test(type.name));
    if (isPlain) return { ...shown, type: simpleName(type.name) };
    const variablesReference = this.#parents.add(this.#childrenOf(value));
    return { ...shown, type: simpleName(type.name), variablesReference, identity: String(value.id) };
  }

  async #locals(frame: Frame): Promise<Pending[]> {
    const { vm, warn } = this.#debuggee;
    const { type } = frame;
    const [self, locals, lacksNames] = await Promise.all([frame.self(), frame.locals(), frame.lacksNames()]);
    if (lacksNames && !isInternal(type.name)) {
      const next = 'Compile it with javac -g to get all variables by name';
      warn(
        `${shortName(type.name)} has no variable names, so only this and the arguments (arg0, …) are shown. ${next}.`,
      );
    }
    const isHidden = (field: Field): boolean =>
      field.owner !== type || locals.some(({ name }) => `val$${name}` === field.name);
    // An anonymous or local class keeps the variables that it uses from around it in fields.
    const captured =
      self && (await type.fields()).some(isCaptured) && (await frame.hasCapturedValues())
        ? (await vm.heap.fields(self)).all.filter(({ field }) => isCaptured(field) && !isHidden(field))
        : [];
    const argumentSlots = new Set(frame.method?.unnamedArguments.map(({ slot }) => slot));
    const readLocal = async (local: Local): Promise<Variable> => ({
      ...(await this.describe(local.name, await frame.read(local), { declared: local.typeName, isLocal: true })),
      presentationHint: COMPILER_MADE.test(local.name) ? { visibility: 'internal' } : undefined,
    });
    const marked =
      (isArgument: boolean, read: Pending): Pending =>
      async () => ({ ...(await read()), isArgument });
    return [
      ...(self ? [marked(false, () => this.describe('this', self, { isLocal: true }))] : []),
      ...locals.map((local) =>
        marked(argumentSlots.has(local.slot), () =>
          readLocal(local).catch((error: unknown) => unreadable(local.name, error)),
        ),
      ),
      ...captured.map((each) => marked(false, () => this.#field(each, { isLocal: true }))),
    ];
  }

  /** A collection's items come first, then any fields that are not the JDK's way of keeping those. */
  #childrenOf(object: JavaObject): Children {
    const { vm } = this.#debuggee;
    return async (start, count) => {
      const [items, fields] = await Promise.all([
        itemsOf(vm, object),
        object.tag === '[' ? undefined : vm.heap.fields(object),
      ]);
      const size = items?.size ?? 0;
      const named = (fields?.all ?? []).filter((each) =>
        items ? !isInternal(each.field.owner.name) : !isBookkeeping(each, object),
      );
      const wanted = Math.min(count, size - start);
      const entries = items && wanted > 0 ? await items.read(start, wanted) : [];
      const variables = await Promise.all([
        ...entries.map((entry, index) => this.#item(entry, start + index)),
        ...named
          .slice(Math.max(0, start - size), Math.max(0, start + count - size))
          .map((each) =>
            this.#field(each, { isHidden: named.find(({ field }) => field.name === each.field.name) !== each }),
          ),
      ]);
      return { variables, total: size + named.length };
    };
  }

  async #item({ key, value }: Entry, index: number): Promise<Variable> {
    const name = key ? (await preview(this.#debuggee.vm, key, KEY_ROOM)).text : `[${index}]`;
    return this.describe(name, value).catch((error: unknown) => unreadable(name, error));
  }

  /** A superclass's field that a subclass hides is named with its class. */
  #field({ field, value }: FieldValue, { isHidden = false, isLocal = false } = {}): Promise<Variable> {
    const name = field.name.replace(/^val\$/, '') + (isHidden ? ` (${simpleName(field.owner.name)})` : '');
    return this.describe(name, value, { declared: field.typeName, isLocal }).catch((error: unknown) =>
      unreadable(name, error),
    );
  }
}

/** An exception without a cause has itself there, and its stack is in the JVM's own form. */
function isBookkeeping({ field, value }: FieldValue, owner: JavaObject): boolean {
  const isSelf = value.type === 'object' && value.id === owner.id;
  return field.owner.name === 'java.lang.Throwable' && (isSelf || /^(backtrace|depth|stackTrace)$/.test(field.name));
}

function isCaptured({ name }: Field): boolean {
  return name.startsWith('val$');
}

async function pageOf(all: Pending[], start: number, count: number): Promise<ChildrenPage> {
  return { variables: await Promise.all(all.slice(start, start + count).map((read) => read())), total: all.length };
}

function unreadable(name: string, error: unknown): Variable {
  if (error instanceof JdwpError) return { name, value: `<${error.message}>`, variablesReference: 0 };
  throw error;
}
