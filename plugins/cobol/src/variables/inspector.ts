import {
  Handles,
  type Arguments,
  type Body,
  type ChildrenPage,
  type DebugProtocol,
  type Variable,
  type VariableMapper,
} from 'debugmcp-plugin-api';
import { DataError, type Place } from '../data/place.ts';
import type { Frame } from '../engine/call.ts';
import type { Stop } from '../engine/stop.ts';
import { hex } from '../engine/memory.ts';
import { assign } from '../expressions/assign.ts';
import type { Evaluator } from '../expressions/evaluator.ts';
import { AmbiguousName } from '../expressions/names.ts';
import { showValue } from '../expressions/operations.ts';
import { showTextWithin } from '../data/text.ts';
import type { Item } from '../program.ts';
import { callOf, type StepOrigin } from './step-origin.ts';
import { localsOf, sectionsOf } from './locals.ts';
import type { Mention } from './mentions.ts';
import {
  digestOf,
  explain,
  hasMembers,
  isComposite,
  labelOf,
  membersOf,
  showOrExplain,
  showWhole,
  typeOf,
  type Shown,
} from './view.ts';

/** Variables that are read only when asked for. */
interface Listing {
  total: number;
  at(index: number): Promise<Variable>;
}
type List = () => Promise<Listing>;

/** Characters for a text, and for the members that the preview of a group or a table starts with. */
const TEXT_ROOM = 256;
const PREVIEW_ROOM = 64;

/** Answers every question about data. Its frame ids and references last until the program moves. */
export class Inspector {
  readonly #frames = new Handles<Frame>();
  readonly #lists = new Handles<List>();

  readonly mapper: VariableMapper = {
    scopes: async ({ id }) => this.#scopes(this.frame(id)),
    children: ({ parent, start, count }) => this.#page(parent.variablesReference, start, count),
    find: (name, { id }) => this.#find(name, this.frame(id)),
  };

  idOf(frame: Frame): number {
    return this.#frames.add(frame);
  }

  frame(id = 0): Frame {
    return this.#frames.get(id);
  }

  forget(): void {
    this.#frames.clear();
    this.#lists.clear();
  }

  async evaluate({ expression, frameId, maxLength = TEXT_ROOM }: Arguments<'evaluate'>): Promise<Body<'evaluate'>> {
    const { evaluator } = this.frame(frameId).call;
    const parsed = evaluator.parse(expression);
    const place = await evaluator.placeOf(parsed);
    if (place) {
      const { value, ...rest } = this.#variable(place, await showWhole(place, evaluator, maxLength), evaluator);
      return { ...rest, result: value };
    }
    const value = await evaluator.value(parsed);
    const shown: Shown = value.kind === 'text' ? showTextWithin(value.bytes, maxLength) : { value: showValue(value) };
    return { result: shown.value, truncated: shown.truncated, variablesReference: 0 };
  }

  async assign({ expression, value, frameId }: Arguments<'setExpression'>): Promise<Body<'setExpression'>> {
    const { evaluator } = this.frame(frameId).call;
    return this.#read(await assign(evaluator, evaluator.parse(expression), evaluator.parse(value)), evaluator);
  }

  /** Where a pointer points, or else where an item lies. */
  async addressOf({ expression, frameId }: Arguments<'addressOf'>): Promise<Body<'addressOf'>> {
    const { evaluator } = this.frame(frameId).call;
    const parsed = evaluator.parse(expression);
    const place = await evaluator.placeOf(parsed);
    const cell = place && (await evaluator.storage.locate(place));
    if (cell && cell.encoding.kind !== 'pointer') return { memoryReference: hex(cell.address) };
    const value = await evaluator.value(parsed);
    if (value.kind !== 'pointer') throw new DataError(`${expression} is neither a data item nor a pointer`);
    return { memoryReference: hex(value.address) };
  }

  async variablesLeft(origin: StepOrigin, stop: Stop): Promise<Variable[]> {
    const evaluator = callOf(origin, stop)?.evaluator;
    if (!evaluator) return [];
    return Promise.all(
      origin.places.map(async ({ name, place }) => ({ ...(await this.#read(place, evaluator, true)), name })),
    );
  }

  #scopes(frame: Frame): DebugProtocol.Scope[] {
    const { program, evaluator } = frame.call;
    const locals = this.#refer(async () => this.#locals(frame));
    return [
      { name: 'Locals', presentationHint: 'locals', variablesReference: locals, expensive: false },
      ...sectionsOf(program).map(({ section, records }) => ({
        name: section,
        variablesReference: this.#referToRecords(records, evaluator),
        expensive: false,
      })),
    ];
  }

  #locals(frame: Frame): Listing {
    const { evaluator } = frame.call;
    const { mentions, fillers, sections } = localsOf(frame);
    const readers = [
      ...[...mentions, ...fillers].map((mention) => () => this.#readMention(mention, evaluator)),
      ...sections.map(({ section, records }) => async () => ({
        name: section,
        value: `${records.length} ${records.length === 1 ? 'record' : 'records'}`,
        variablesReference: this.#referToRecords(records, evaluator),
      })),
    ];
    return listOf(readers, async (read, index) => ({ ...(await read()), isArgument: index < mentions.length }));
  }

  async #readMention({ name, item, subscripts }: Mention, evaluator: Evaluator): Promise<Variable> {
    try {
      return {
        ...(await this.#read({ item, subscripts: await evaluator.subscripts(subscripts) }, evaluator, true)),
        name,
      };
    } catch (error) {
      return { name, value: explain(error), type: item.type, variablesReference: 0 };
    }
  }

  async #find(name: string, { call: { evaluator } }: Frame): Promise<Variable | undefined> {
    try {
      const place = await evaluator.placeOf(evaluator.parse(name));
      return place && (await this.#read(place, evaluator));
    } catch (error) {
      if (error instanceof AmbiguousName) return { name, value: explain(error), variablesReference: 0 };
      if (error instanceof DataError) return undefined;
      throw error;
    }
  }

  async #page(reference: number, start: number, count: number): Promise<ChildrenPage> {
    const list = await this.#lists.get(reference)();
    const length = Math.max(0, Math.min(count, list.total - start));
    return {
      variables: await Promise.all(Array.from({ length }, (_, index) => list.at(start + index))),
      total: list.total,
    };
  }

  async #read(place: Place, evaluator: Evaluator, isLocal = false): Promise<Variable> {
    const hasPreview = isComposite(place);
    const shown = await showOrExplain(place, evaluator, hasPreview ? PREVIEW_ROOM : TEXT_ROOM);
    // A value that is shown whole tells of its own changes. A preview has its marks, and its members are a call away.
    const digest = isLocal && shown.truncated ? await digestOf(place, evaluator) : undefined;
    return { ...this.#variable(place, { ...shown, truncated: shown.truncated && !hasPreview }, evaluator), digest };
  }

  #variable(place: Place, shown: Shown, evaluator: Evaluator): Variable {
    const list: List = async () => {
      const members = await membersOf(place, evaluator);
      return { total: members.total, at: (index) => this.#read(members.at(index), evaluator) };
    };
    const variablesReference = hasMembers(place) && !shown.isAbsent ? this.#refer(list) : 0;
    return {
      name: labelOf(place),
      value: shown.value,
      truncated: shown.truncated || undefined,
      type: typeOf(place),
      variablesReference,
    };
  }

  #referToRecords(records: Item[], evaluator: Evaluator): number {
    return this.#refer(async () => listOf(records, (item) => this.#read({ item, subscripts: [] }, evaluator)));
  }

  #refer(list: List): number {
    return this.#lists.add(list);
  }
}

function listOf<T>(entries: T[], read: (entry: T, index: number) => Promise<Variable>): Listing {
  return { total: entries.length, at: (index) => read(entries[index] as T, index) };
}
