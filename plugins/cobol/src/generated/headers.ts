import type { Attributes } from '../data/encoding.ts';
import { REGISTERS } from './registers.ts';

/** libcob's description of an item, as C expressions. */
export interface Field {
  size: string;
  address: string;
  attributes: string;
}

/** The C declarations that one program can see. */
export class Headers {
  readonly attributes = new Map<string, Attributes>();
  readonly fields = new Map<string, Field>();
  /** The variables that hold a record themselves, for as long as the program is loaded. */
  readonly statics: Set<string>;
  /** The C variables of index names and registers, by those names in capitals. */
  readonly integers = new Map<string, string>();
  /** The C variable of each special register, and the file that it belongs to. */
  readonly registers: { name: string; file?: string; variable: string }[];

  constructor(text: string) {
    for (const [, variable = '', name = ''] of text.matchAll(/^static int\s(b_\d+);\s*\/\* (\S+) \*\//gm))
      this.integers.set(name.toUpperCase(), variable);
    const named = [...text.matchAll(/^(?:static )?(?:cob_u8_t|int)\s+(b_\d+)\b.*;\s*\/\* (\S+)(?: (\S+))? \*\//gm)];
    this.registers = named.flatMap(([, variable = '', name = '', file]) =>
      REGISTERS.has(name) && file !== 'Record' ? { name, file, variable } : [],
    );
    this.statics = new Set(text.match(/(?<=^static (?:cob_u8_t|int)\s)b_\d+/gm));
    for (const [, name = '', list = ''] of text.matchAll(/cob_field_attr (a_\d+) =\s*\{(.*)\}/g)) {
      const [type = 0, digits = 0, scale = 0, flags = 0] = list.split(',').map(Number);
      this.attributes.set(name, { type, digits, scale, flags });
    }
    const fields = text.matchAll(/cob_field (f_\d+)\s*= \{(\d+), (.*), &(a_\d+)\}/g);
    for (const [, name = '', size = '', address = '', attributes = ''] of fields) {
      this.fields.set(name, { size, address, attributes });
    }
  }
}
