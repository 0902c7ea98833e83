// The intrinsic functions that follow from their arguments alone. The program's own runtime is never called.
import Big from 'big.js';
import { DataError } from '../data/place.ts';
import { asNumber, isTextual, orderOf } from '../expressions/operations.ts';
import type { Expression, Value } from '../expressions/syntax.ts';
import type { Program } from '../program.ts';
import { currentDate, OF_DATES } from './dates.ts';
import { OF_LISTS, OF_NUMBERS } from './numeric.ts';
import { isNumval, numval, OF_TEXTS, testNumval, trim } from './text.ts';

/** How a function gets at its arguments. */
export interface Reader {
  program: Program;
  value(operand: Expression): Promise<Value>;
  /** A numeric item gives its bytes, as it does to libcob. */
  characters(operand: Expression): Promise<Value & { kind: 'text' }>;
  length(operand: Expression, inCharacters: boolean): Promise<number>;
}

type Result = Value | Big | number | string;

const OTHERS = new Set(
  `BYTE-LENGTH CHAR CURRENT-DATE LENGTH LENGTH-AN MAX MIN MODULE-ID ORD-MAX ORD-MIN TEST-NUMVAL TEST-NUMVAL-C TRIM`.split(
    ' ',
  ),
);
const OF_THE_RUNTIME = /^(EXCEPTION-|MODULE-|LOCALE-|MONETARY-|CONTENT-|WHEN-COMPILED$|SECONDS-PAST)/;
/** National text is held as UTF-8, in which only these give the right answer. */
const TAKE_NATIONAL = /^(TRIM|(UPPER|LOWER)-CASE|NUMVAL)/;

export function isIntrinsic(name: string): boolean {
  const isListed = [OF_NUMBERS, OF_LISTS, OF_TEXTS, OF_DATES].some((table) => Object.hasOwn(table, name));
  return isListed || isNumval(name) || OTHERS.has(name);
}

/** The arguments that are data, which TRIM's LEADING or TRAILING is not. */
export function dataOperands(name: string, operands: Expression[]): Expression[] {
  return name === 'TRIM' ? operands.slice(0, 1) : operands;
}

export async function callIntrinsic(name: string, operands: Expression[], reader: Reader): Promise<Value> {
  if (!isIntrinsic(name)) throw new DataError(`FUNCTION ${name} ${whyNot(name)}`);
  const result = await new Call(name, operands, reader).result();
  if (typeof result === 'string') return { kind: 'text', bytes: Buffer.from(result, 'latin1') };
  return typeof result === 'object' && 'kind' in result ? result : { kind: 'number', number: Big(result) };
}

function whyNot(name: string): string {
  if (name === 'RANDOM') return "would change the program's next random number";
  const reason = OF_THE_RUNTIME.test(name)
    ? 'needs the state of the runtime'
    : 'is not one that the debugger works out';
  return `${reason}, and an expression runs none of the program's code. Step over the statement, and read what it stores`;
}

class Call {
  readonly #name: string;
  readonly #operands: Expression[];
  readonly #reader: Reader;
  #isNational = false;

  constructor(name: string, operands: Expression[], reader: Reader) {
    this.#name = name;
    this.#operands = operands;
    this.#reader = reader;
  }

  async result(): Promise<Result> {
    const result = await this.#compute();
    if (typeof result !== 'string' || !this.#isNational) return result;
    return { kind: 'text', bytes: Buffer.from(result, 'latin1'), isNational: true };
  }

  async #compute(): Promise<Result> {
    const name = this.#name;
    const { program } = this.#reader;
    const [ofNumbers, ofList, ofTexts, ofDate] = [OF_NUMBERS[name], OF_LISTS[name], OF_TEXTS[name], OF_DATES[name]];
    if (ofNumbers) return ofNumbers(...(await this.#values(ofNumbers.length)).map(asNumber));
    if (ofList) return ofList((await this.#values()).map(asNumber));
    if (ofTexts) return ofTexts(...(await Promise.all(this.#take(ofTexts.length || undefined).map(this.#text))));
    if (ofDate) {
      const number = ofDate(await this.#integer());
      // A date can be compared with text, as its digits.
      return {
        kind: 'number',
        number: Big(number),
        written: name.startsWith('DA') && number ? String(number) : undefined,
      };
    }
    if (isNumval(name)) return numval(name, await this.#text(this.#only), program.dialect);
    switch (name) {
      case 'TRIM':
        return this.#trim();
      case 'TEST-NUMVAL':
      case 'TEST-NUMVAL-C':
        return testNumval(
          name === 'TEST-NUMVAL' ? 'NUMVAL' : 'NUMVAL-C',
          await this.#text(this.#only),
          program.dialect,
        );
      case 'CHAR': {
        const position = await this.#integer();
        return String.fromCodePoint(position >= 1 && position <= 256 ? position - 1 : 0);
      }
      case 'CURRENT-DATE':
      case 'MODULE-ID':
        this.#take(0);
        return name === 'MODULE-ID' ? program.name : currentDate();
      default:
        return name.includes('LENGTH') ? this.#length() : this.#extreme();
    }
  }

  #length(): Promise<number> {
    const operand = this.#only;
    if (operand.kind === 'reference' && operand.part && this.#reader.program.dialect.measuresWholeItem)
      throw new DataError(
        `In GnuCOBOL 3.2, FUNCTION ${this.#name} of a part can give that of the whole item. Use LENGTH OF`,
      );
    return this.#reader.length(operand, this.#name === 'LENGTH');
  }

  async #trim(): Promise<string> {
    const [text, side] = this.#take(this.#operands.length > 1 ? 2 : 1) as [Expression, Expression?];
    const word = side?.kind === 'reference' ? side.name[0] : undefined;
    if (side && word !== 'LEADING' && word !== 'TRAILING')
      throw new DataError('After its text, FUNCTION TRIM takes LEADING or TRAILING');
    return trim(await this.#text(text), word);
  }

  /** The first of the greatest or of the least, or its position. */
  async #extreme(): Promise<Result> {
    const values = await this.#values();
    if (values.some(isTextual) && values.some(({ kind }) => kind === 'number'))
      throw new DataError(`FUNCTION ${this.#name} takes numbers or texts, not both`);
    const wanted = this.#name.endsWith('MAX') ? 1 : -1;
    const { collation } = this.#reader.program;
    const best = values.reduce((so, each) => (orderOf(each, so, collation) === wanted ? each : so));
    return this.#name.startsWith('ORD') ? values.indexOf(best) + 1 : best;
  }

  /** Without a count, there must be one or more. */
  #take(count?: number): Expression[] {
    const { length } = this.#operands;
    if (count === undefined ? length > 0 : length === count) return this.#operands;
    throw new DataError(`FUNCTION ${this.#name} takes ${count ?? 'one or more'} argument(s)`);
  }

  get #only(): Expression {
    return this.#take(1)[0] as Expression;
  }

  #values(count?: number): Promise<Value[]> {
    return Promise.all(this.#take(count).map((each) => this.#reader.value(each)));
  }

  async #integer(): Promise<number> {
    return Math.trunc(asNumber(await this.#reader.value(this.#only)).toNumber());
  }

  readonly #text = async (operand: Expression): Promise<string> => {
    const { bytes, isNational = false } = await this.#reader.characters(operand);
    if (isNational && !TAKE_NATIONAL.test(this.#name))
      throw new DataError(`What FUNCTION ${this.#name} makes of national text differs between versions of GnuCOBOL`);
    this.#isNational ||= isNational;
    return bytes.toString('latin1');
  };
}
