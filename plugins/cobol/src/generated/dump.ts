// With -fdump, cobc writes code that lists every item in order, with the compiler's own offsets.
import { fromBytes } from '../source/tokens.ts';
import type { Field, Headers } from './headers.ts';
import { LOCAL_STORAGE } from './local-layout.ts';

/** One item of the dump. */
export interface DumpEntry {
  section: string;
  file?: string;
  level: number;
  name: string;
  /** The C variable that holds its record. */
  variable: string;
  /** C expressions. */
  offset: string;
  size: string;
  attributes: string;
  /** Set if it has an OCCURS clause. `count` is a C expression. */
  table?: { count: string; max: number; stride: number };
  /** Words such as GLOBAL and ANYLENGTH. */
  note: string;
}

export interface Dump {
  entries: DumpEntry[];
  /** Variables that the dump names for a file's records, each with the one that really holds them. */
  recordAreas: Map<string, string>;
}

const ENTRY = /cob_dump_field_ext \( ?(\d+), "([^"]*)", (.*), 0, \d+(, i_1, .*)?\);(.*)/;
const ADDRESS = /^(?:\(cob_u8_t \*\)&)?(b_\d+|cob_local_ptr)(.*)$/;
const UNKNOWN_LOCAL = `${LOCAL_STORAGE} + ?`;

/** `text` is the program's C function. */
export function readDump(text: string, headers: Headers): Dump {
  const dump: Dump = { entries: [], recordAreas: new Map() };
  const fields = new Fields(text, headers);
  let scope: { section: string; file?: string; area?: string } = { section: '' };
  let count: string | undefined;
  let max = Infinity;
  for (const line of text.slice(text.indexOf('P_dump:')).split('\n')) {
    const [, section] = /cob_dump_output ?\("(.*)"/.exec(line) ?? [];
    const [, file, handle] = /cob_dump_file ?\("(?:[FS]D )?(.*)", (\w+)\)/.exec(line) ?? [];
    if (section) scope = { section };
    else if (file && handle) scope = { section: 'FILE', file: fromBytes(file), area: fields.recordAreaOf(handle) };

    const [, counted] = /int max_\d+ = (.*);/.exec(line) ?? [];
    const [, limit] = /if \(max_\d+ > (\d+)\)/.exec(line) ?? [];
    if (counted) [count, max] = [counted, /^\d+$/.test(counted) ? Number(counted) : Infinity];
    else if (limit) max = Number(limit);

    const [, level, name = '', source = '', strides = '', note = ''] = ENTRY.exec(line) ?? [];
    const field = level === undefined || level === '88' ? undefined : fields.read(source);
    // An item that can lack storage is listed twice, first with the address NULL.
    const [, variable, offset = ''] = ADDRESS.exec(field?.address ?? '') ?? [];
    if (!field || !variable || name.endsWith(' Record')) continue;
    const area = (!field.address.includes('&') && scope.area) || variable;
    if (area !== variable) dump.recordAreas.set(variable, area);
    const stride = Number(/, (\d+)UL$/.exec(strides)?.[1]);
    // A table of one is listed with no loop.
    const single = /OCCURS \d+ 1\b/.test(note) ? { count: '1', max: 1, stride: Number(field.size) } : undefined;
    const table = count === undefined ? single : { count, max, stride };
    dump.entries.push({
      ...scope,
      ...field,
      level: Number(level),
      name: fromBytes(name),
      variable: area,
      offset,
      table,
      note,
    });
    count = undefined;
  }
  return dump;
}

class Fields {
  readonly #headers: Headers;
  /** A field of LOCAL-STORAGE gets its address where it is used. */
  readonly #lateAddresses: Map<string, string>;
  readonly #recordFields: Map<string, string>;

  constructor(text: string, headers: Headers) {
    const pairs = (pattern: RegExp): Map<string, string> =>
      new Map([...text.matchAll(pattern)].map(([, key = '', value = '']) => [key, value]));
    this.#headers = headers;
    this.#lateAddresses = pairs(/COB_SET_DATA \((f_\d+), ((?:b_\d+|cob_local_ptr)(?: \+ \d+)*)\)/g);
    this.#recordFields = pairs(/(h_\w+)->record = .*?(f_\d+)/g);
  }

  read(source: string): Field | undefined {
    if (source.startsWith('COB_SET_FLD')) {
      const [, size = '', address = '', attributes = ''] = argumentsOf(source);
      return { size, address, attributes: attributes.slice(1) };
    }
    const [name = '', given] = source.startsWith('&') ? [source.slice(1)] : argumentsOf(source);
    const field = this.#headers.fields.get(name);
    const late = field?.address === 'NULL' ? (this.#lateAddresses.get(name) ?? UNKNOWN_LOCAL) : undefined;
    return field && { ...field, address: given ?? late ?? field.address };
  }

  recordAreaOf(handle: string): string | undefined {
    const name = this.#recordFields.get(handle);
    // An EXTERNAL file's field has no address before the program runs. Its variable has the field's number.
    return name && (/b_\d+/.exec(this.#headers.fields.get(name)?.address ?? '')?.[0] ?? name.replace('f_', 'b_'));
  }
}

/** The arguments of a C call, which may hold calls themselves. */
function argumentsOf(call: string): string[] {
  const all = [''];
  let depth = 0;
  for (const character of call.slice(call.indexOf('(') + 1, -1)) {
    if (character === '(') depth++;
    else if (character === ')') depth--;
    if (character === ',' && depth === 0) all.push('');
    else all[all.length - 1] += character;
  }
  return all.map((each) => each.trim());
}
