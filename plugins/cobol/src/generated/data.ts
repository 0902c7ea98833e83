import { encodingOf, type Dialect } from '../data/encoding.ts';
import { SECTIONS, type Amount, type Data, type Item, type Occurs } from '../program.ts';
import type { Declaration, Declarations } from '../source/declarations.ts';
import type { DumpEntry } from './dump.ts';
import type { Headers } from './headers.ts';
import { completeLocalLayout, type Clauses } from './local-layout.ts';
import { REGISTERS } from './registers.ts';
import { typeOf } from './type-name.ts';

export interface DataSources {
  entries: DumpEntry[];
  headers: Headers;
  declarations: Declarations;
  files: Data['files'];
  /** Where a file that cobc names lies. */
  locate: (file: string) => string;
  dialect: Dialect;
  /** The C variable that is RETURN-CODE. */
  returnCode?: string;
  /** The bytes of LOCAL-STORAGE. */
  localSize: number;
}

const INDEX_LEVEL = 0;
const NATIVE_INT = { type: 0x1b, digits: 9, scale: 0, flags: 0x41 };

/** Joins the compiler's layout with the source's pictures and 88-levels. */
export function readData(sources: DataSources): Data {
  const builder = new DataBuilder(sources);
  // GnuCOBOL 3.2 lists registers as if the program had declared them.
  const isRegister = ({ name, level }: DumpEntry): boolean =>
    level === 77 && REGISTERS.has(name) && !sources.declarations.records.some((record) => record.name === name);
  const entries = sources.entries.filter((entry) => isSection(entry.section) && !isRegister(entry));
  // A size can depend on a table that is listed after it, so the tables of a record come first.
  for (const record of splitIntoRecords(entries)) builder.addRecord(record);
  builder.addMissingIndexes(sources.declarations.records);
  builder.addRegisters();
  completeLocalLayout(builder.data.records, sources.localSize, builder.clauses);
  return builder.data;
}

class DataBuilder {
  readonly data: Data;
  readonly clauses: Clauses = { redefinitions: new Set(), synchronized: new Set() };
  readonly #sources: DataSources;
  /** Declarations that no item has claimed yet, by the name of the items that may. */
  readonly #unclaimed = new Map<Item | string, Declaration[]>();

  constructor(sources: DataSources) {
    const { records, constants } = sources.declarations;
    this.#sources = sources;
    this.data = {
      records: [],
      named: new Map(),
      registers: [],
      constants,
      files: sources.files,
      statics: sources.headers.statics,
    };
    for (const name of SECTIONS)
      this.#unclaimed.set(
        name,
        records.filter(({ section }) => section === name),
      );
  }

  addRecord(entries: DumpEntry[]): void {
    const tables = new Map(
      entries.flatMap((entry): [DumpEntry, Occurs][] => (entry.table ? [[entry, { ...entry.table }]] : [])),
    );
    const counters = new Map([...tables].map(([{ table }, occurs]) => [table?.count ?? '', occurs]));
    const path: Item[] = [];
    for (const entry of entries) {
      const standsAlone = entry.level === INDEX_LEVEL || entry.level === 66;
      if (!standsAlone) while ((path.at(-1)?.level ?? 0) >= entry.level) path.pop();
      const group = standsAlone ? undefined : path.at(-1);
      const item = this.#add(entry, group, tables.get(entry), counters);
      if (entry.level === 66) item.parent = path[0];
      if (entry.level === INDEX_LEVEL) item.isGlobal ||= path[0]?.isGlobal ?? false;
      (group?.children ?? this.data.records).push(item);
      if (!standsAlone) path.push(item);
    }
  }

  /** The dump lacks those of a table inside a table. */
  addMissingIndexes(declarations: Declaration[]): void {
    for (const { indexes, section, children } of declarations) {
      for (const name of indexes) {
        const variable = this.#sources.headers.integers.get(name);
        if (!variable || this.data.named.has(name)) continue;
        const index = this.#addInteger(variable, { name, level: INDEX_LEVEL, type: 'INDEX' });
        this.data.records.push(Object.assign(index, { section: SECTIONS.find((each) => each === section) }));
      }
      this.addMissingIndexes(children);
    }
  }

  addRegisters(): void {
    const { headers, returnCode, dialect } = this.#sources;
    const declared = new Set(this.data.named.keys());
    const others = headers.registers.filter(({ name }) => name !== 'RETURN-CODE');
    for (const { name, file, variable } of [
      ...(returnCode ? [{ name: 'RETURN-CODE', variable: returnCode }] : []),
      ...others,
    ] as typeof others) {
      if (declared.has(name)) continue;
      const item = this.#addInteger(variable, { name, level: 77, type: REGISTERS.get(name) ?? '' });
      // One that is not a plain C integer has a field, which has its variable's number.
      const field = headers.fields.get(variable.replace('b_', 'f_'));
      if (field) {
        item.encoding = encodingOf(headers.attributes.get(field.attributes), dialect);
        item.size = { fixed: Number(field.size), varying: [] };
      }
      this.data.registers.push(Object.assign(item, { file }));
    }
  }

  #addInteger(variable: string, head: Pick<Item, 'name' | 'level' | 'type'>): Item {
    const place = {
      base: variable,
      offset: { fixed: 0, varying: [] },
      size: { fixed: 4, varying: [] },
    };
    const encoding = encodingOf(NATIVE_INT, this.#sources.dialect);
    const item = { ...head, children: [], encoding, ...place, isGlobal: false };
    this.#name(item);
    return item;
  }

  #add(entry: DumpEntry, parent: Item | undefined, occurs: Occurs | undefined, counters: Map<string, Occurs>): Item {
    const { headers, dialect } = this.#sources;
    const { name, level, file, variable, note } = entry;
    const own = level === INDEX_LEVEL ? undefined : this.#claim(entry, parent);
    const described = this.#typeOf(own);
    const attributes = headers.attributes.get(entry.attributes);
    const encoding = encodingOf(own?.isAnyNumeric ? undefined : attributes, dialect, described?.picture);
    if (occurs) occurs.dependingOn = own?.dependingOn;
    const item: Item = {
      name,
      level,
      section: SECTIONS.find((section) => section === entry.section),
      file,
      parent,
      children: [],
      type: level === INDEX_LEVEL ? 'INDEX' : typeOf(encoding, described),
      encoding,
      base: variable,
      offset: amountOf(entry.offset, counters),
      size: amountOf(entry.size, counters),
      actualSize: note.includes('ANYLENGTH') ? `${variable.replace('b_', 'f_')}.size` : undefined,
      occurs,
      isGlobal: parent?.isGlobal ?? note.includes('GLOBAL'),
    };
    const { file: source, line } = own?.value ?? {};
    if (source && line) item.valueAt = { file: this.#sources.locate(source), line };
    if (note.includes('REDEFINES')) this.clauses.redefinitions.add(item);
    if (described?.isSynchronized && ['binary', 'float', 'pointer'].includes(encoding.kind))
      this.clauses.synchronized.add(item);
    this.#unclaimed.set(item, [...(described?.children ?? [])]);
    this.#name(item);
    for (const condition of new Set([...(described?.conditions ?? []), ...(own?.conditions ?? [])])) {
      const flag = { ...item, ...condition, level: 88, type: '88', parent: item, children: [], occurs: undefined };
      item.children.push(flag);
      this.#name(flag);
    }
    return item;
  }

  #claim({ name, section }: DumpEntry, parent: Item | undefined): Declaration | undefined {
    const candidates = this.#unclaimed.get(parent ?? section) ?? [];
    const at = candidates.findIndex((each) => each.name === name.toUpperCase());
    return at < 0 ? undefined : candidates.splice(at, 1)[0];
  }

  /** The declaration that has the picture and the members: its own, or that of its TYPE or SAME AS. */
  #typeOf(own: Declaration | undefined): Declaration | undefined {
    const model = own?.like && !own.usage && this.#sources.declarations.records.find(({ name }) => name === own.like);
    return model && model !== own ? this.#typeOf(model) : own;
  }

  #name(item: Item): void {
    const key = item.name.toUpperCase();
    if (key === 'FILLER') return;
    const namesakes = this.data.named.get(key);
    if (namesakes) namesakes.push(item);
    else this.data.named.set(key, [item]);
  }
}

function isSection(name: string): boolean {
  return SECTIONS.some((section) => section === name);
}

function splitIntoRecords(entries: DumpEntry[]): DumpEntry[][] {
  const records: DumpEntry[][] = [];
  for (const entry of entries) {
    if (entry.level === 1 || entry.level === 77 || records.length === 0) records.push([]);
    records.at(-1)?.push(entry);
  }
  return records;
}

/** Reads a C sum such as `1 + 2 * cob_get_numdisp (b_8, 1)`, whose calls are the counts of tables. */
function amountOf(expression: string, counters: Map<string, Occurs>): Amount {
  const tables = [...counters].filter(([count]) => !/^\d+$/.test(count));
  const plain = tables.reduce((text, [count], index) => text.replaceAll(count, `#${index}`), expression);
  if (/\*\s*\(|\)\s*\*/.test(plain)) return undefined;
  const amount: Amount = { fixed: 0, varying: [] };
  for (const term of plain.replace(/[\s()]/g, '').split('+')) {
    const [, factor = 1, index] = /^(?:(\d+)\*)?#(\d+)$/.exec(term) ?? [];
    const table = tables[Number(index)]?.[1];
    if (table) amount.varying.push({ table, factor: Number(factor) });
    else amount.fixed += Number(term);
  }
  return Number.isNaN(amount.fixed) ? undefined : amount;
}
