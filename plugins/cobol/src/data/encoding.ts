/** libcob's `cob_field_attr`. */
export interface Attributes {
  type: number;
  digits: number;
  scale: number;
  flags: number;
}

/** The compiler's settings that an item's attributes do not tell. */
export interface Dialect {
  ebcdicSigns: boolean;
  /** A signed packed number may have the sign F. */
  hostSigns: boolean;
  /** National text is UTF-16, as it is from GnuCOBOL 3.2 on. */
  wideNationals: boolean;
  /** NUMVAL overlooks a CR or DB at the very end of its text, as it does before GnuCOBOL 3.2. */
  missesLastSign: boolean;
  /** FUNCTION LENGTH overlooks a reference modification, as it does in GnuCOBOL 3.2. */
  measuresWholeItem: boolean;
  /** The decimal point. */
  point: string;
}

interface FixedPoint {
  /** The value is the stored integer divided by ten to this power. */
  scale: number;
  /** How many digits may be stored. */
  digits: number;
}

export interface Zoned extends FixedPoint {
  kind: 'zoned';
  sign: 'none' | 'ascii' | 'ebcdic' | 'separate';
  signLeads: boolean;
}

export interface Packed extends FixedPoint {
  kind: 'packed';
  /** COMP-6 has no place for a sign. `host` is signed, and also takes the mark of an unsigned number. */
  sign: 'none' | 'unsigned' | 'signed' | 'host';
}

export interface Binary extends FixedPoint {
  kind: 'binary';
  isSigned: boolean;
  isBigEndian: boolean;
}

export type Numeric = Zoned | Packed | Binary | { kind: 'float' } | { kind: 'decimal float' };

export interface Textual {
  kind: 'text' | 'national';
  isJustified: boolean;
}

/** A number that is stored as it is printed. */
export interface Edited {
  kind: 'edited';
  picture: string;
  blanksZero: boolean;
  point: string;
}

export type Encoding = Numeric | Textual | Edited | { kind: 'group' } | { kind: 'pointer' } | { kind: 'unknown' };

const FLAGS = {
  signed: 0x1,
  signSeparate: 0x2,
  signLeads: 0x4,
  blanksZero: 0x8,
  justified: 0x10,
  bigEndian: 0x20,
  pointer: 0x80,
  noSignNibble: 0x100,
  truncates: 0x800,
};

/** The compiler's attributes decide how bytes are read, so dialects need no code of their own. */
export function encodingOf(attributes: Attributes | undefined, dialect: Dialect, picture?: string): Encoding {
  if (!attributes) return { kind: 'unknown' };
  const { type, scale, flags } = attributes;
  const has = (flag: keyof typeof FLAGS): boolean => (flags & FLAGS[flag]) !== 0;
  // The attributes count a picture's P positions too, in a way that differs between versions.
  const digits = (picture && countNines(picture)) || attributes.digits + Math.min(scale, 0);
  const isJustified = has('justified');
  if (has('pointer')) return { kind: 'pointer' };
  switch (type) {
    case 0x01:
      return { kind: 'group' };
    case 0x10: {
      const sign = has('signSeparate') ? 'separate' : dialect.ebcdicSigns ? 'ebcdic' : 'ascii';
      return { kind: 'zoned', scale, digits, sign: has('signed') ? sign : 'none', signLeads: has('signLeads') };
    }
    case 0x11:
    case 0x1b: {
      const layout = { isSigned: has('signed'), isBigEndian: has('bigEndian') };
      return { kind: 'binary', scale, digits: has('truncates') ? digits : Infinity, ...layout };
    }
    case 0x12: {
      const sign = !has('signed') ? 'unsigned' : dialect.hostSigns ? 'host' : 'signed';
      return { kind: 'packed', scale, digits, sign: has('noSignNibble') ? 'none' : sign };
    }
    case 0x13:
    case 0x14:
      return { kind: 'float' };
    case 0x16:
    case 0x17:
      return { kind: 'decimal float' };
    case 0x21:
    case 0x23:
      return { kind: 'text', isJustified };
    case 0x24:
      return { kind: 'edited', picture: picture ?? '', blanksZero: has('blanksZero'), point: dialect.point };
    case 0x40:
    case 0x41:
      return { kind: dialect.wideNationals ? 'national' : 'text', isJustified };
    default:
      return { kind: 'unknown' };
  }
}

export function isNumeric(encoding: Encoding): encoding is Numeric {
  return ['zoned', 'packed', 'binary', 'float', 'decimal float'].includes(encoding.kind);
}

function countNines(picture: string): number {
  const symbols = [...picture.matchAll(/(.)(?:\(([^)]*)\))?/g)];
  return symbols.reduce((count, [, symbol, times = 1]) => count + (symbol === '9' ? Number(times) : 0), 0);
}
