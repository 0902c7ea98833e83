import type { Location } from '../delve/api.ts';

/** An operand in memory. Without `offset`, its address is in some other register, and so unknown. */
export interface Access {
  /** `SP`, or a package variable's name. */
  base?: string;
  offset?: number;
  /** Absent for an address that is only taken, or is indexed: anything from there on may be meant. */
  width?: number;
}

export interface Instruction {
  pc: number;
  file: string;
  line: number;
  mnemonic: string;
  operands: string[];
  /** A call after which the compiler assumes nothing about memory. */
  isBarrier: boolean;
  load?: Access;
  store?: Access;
  reads: string[];
  writes: string[];
  next: Instruction[];
  previous: Instruction[];
}

/** The compiler adds these calls after it has optimised, so values live across them. */
const LATE_CALL = /runtime\.(gcWriteBarrier|duff|wb[A-Z]|memmove)/;
const NO_RETURN = /runtime\.(morestack|(go)?[pP]anic)/;
const JUMP = /^(J|B(EQ|NE|[GL][ETOS]|H[IS]|C[CS]|MI|PL|V[CS])$|[CT]BN?Z)/;
const WRITES_NOTHING = /^(CMP(?!XCHG)|TEST|U?COMIS|BT[WLQ]?$|PUSH|NOP|CALL|RET|J)/;
const OVERWRITES = /^(MOV|FMOV|LEA|CVT|SET|POP|STP)/;
/** These also use registers that they do not name. */
const IMPLICIT = /^(I?DIV|MUL[BWLQ]$|CQO|CDQ|CWD|REP|LOCK|XCHG|XADD|CMPXCHG|CALL)/;
const MEMORY = /^(.*?)\((\w+)\)(\(.*\))?$/;
const REGISTER = /\b(?:([ABCD])[XL]|(SI|DI|R\d+)B?|(X\d+))\b/g;
const WIDTHS: Record<string, number> = { B: 1, W: 2, L: 4, Q: 8 };

/** Stands for every register. */
export const ANY = '*';

/** One function, as Delve lists it in Go's assembly syntax, with the ways from each instruction to the next. */
export function parseFunction(listing: { Loc: Location; Text: string }[]): Instruction[] {
  const code = listing.map(({ Loc, Text }) => parse(Loc, Text));
  const byAddress = new Map(code.map((each) => [each.pc, each]));
  for (const [index, from] of code.entries()) {
    const last = from.operands.at(-1) ?? '';
    const ends = /^(JMP|RET|INT|UD2)$/.test(from.mnemonic) || (from.mnemonic === 'CALL' && NO_RETURN.test(last));
    const distance = /^(-?\d+)\(PC\)$/.exec(last)?.[1];
    const target = distance ? code[index + Number(distance)] : byAddress.get(Number(last.replace('$', '')));
    from.next = [ends ? undefined : code[index + 1], JUMP.test(from.mnemonic) ? target : undefined].flatMap(
      (each) => each ?? [],
    );
    for (const to of from.next) to.previous.push(from);
  }
  return code;
}

/** What can be reached from `start`, going no further than each instruction that `isLast`. */
export function walk(
  start: Instruction[],
  way: 'next' | 'previous',
  isLast: (instruction: Instruction) => boolean,
): Instruction[] {
  const found = new Set(start);
  for (const each of found) if (!isLast(each)) for (const other of each[way]) found.add(other);
  return [...found];
}

function parse({ pc, file, line }: Location, text: string): Instruction {
  const [mnemonic = '', ...rest] = text.trim().split(/\s+/);
  const operands = rest.join(' ').split(', ').filter(Boolean);
  const written = WRITES_NOTHING.test(mnemonic) ? undefined : operands.at(-1);
  const sources = written && OVERWRITES.test(mnemonic) ? operands.slice(0, -1) : operands;
  const isImplicit = IMPLICIT.test(mnemonic) || (mnemonic.startsWith('IMUL') && operands.length === 1);
  // `TESTB AL, 0(CX)` only checks a pointer for nil.
  const touchesNothing = /^(NOP|CALL|J)/.test(mnemonic) || /^TESTB AL, 0\(\w+\)$/.test(text.trim());
  const accessIn = (some: (string | undefined)[]): Access | undefined =>
    touchesNothing ? undefined : some.map((each) => accessOf(each ?? '', mnemonic)).find(Boolean);
  const used = touchesNothing ? sources.slice(1) : [...sources, ...operands.filter((each) => MEMORY.test(each))];
  return {
    pc: Number(pc),
    file,
    line,
    mnemonic,
    operands,
    isBarrier: mnemonic === 'CALL' && !LATE_CALL.test(text),
    load: accessIn(sources),
    store: accessIn([written]),
    reads: used.flatMap(registersIn),
    writes: isImplicit ? [ANY] : written && !MEMORY.test(written) ? registersIn(written) : [],
    next: [],
    previous: [],
  };
}

function accessOf(operand: string, mnemonic: string): Access | undefined {
  const [, before, register, index] = MEMORY.exec(operand) ?? [];
  if (before === undefined) return undefined;
  const width = mnemonic.startsWith('LEA') || index ? undefined : widthOf(mnemonic);
  if (register === 'SP' || register === 'RSP') return { base: 'SP', offset: signed(before), width };
  if (register !== 'SB')
    return register === 'IP' || (width === undefined && mnemonic.startsWith('LEA')) ? undefined : {};
  const [base, offset = '0'] = before.split('+');
  return { base, offset: Number(offset), width };
}

function widthOf(mnemonic: string): number {
  if (/^(MOV[UA]P|STP|LDP)/.test(mnemonic)) return 16;
  if (/^(SET|MOV[ZS]X)/.test(mnemonic)) return 1;
  if (mnemonic.endsWith('SS')) return 4;
  return WIDTHS[mnemonic.at(-1) ?? ''] ?? 8;
}

function signed(text: string): number {
  return text.startsWith('-') ? -Number(text.slice(1)) : Number(text);
}

export function registersIn(operand: string): string[] {
  if (operand.includes('(SB)')) return [];
  return [...operand.matchAll(REGISTER)].map(([, letter, named, vector]) => named ?? vector ?? `${letter}X`);
}
