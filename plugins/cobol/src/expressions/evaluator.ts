import Big from 'big.js';
import { isNumeric } from '../data/encoding.ts';
import { decodeNumber, isInteger } from '../data/numbers.ts';
import { DataError, dimensionsOf, isNationalItem, nameOf, openDimension, type Place } from '../data/place.ts';
import { decodePointer, showInvalid } from '../data/show.ts';
import { NoStorage, readCell, type Cell, type Storage } from '../data/storage.ts';
import { fromNational } from '../data/text.ts';
import { callIntrinsic } from '../functions/intrinsics.ts';
import { findItem } from './names.ts';
import { asNumber, asText, asTruth, calculate, compare, isTextual } from './operations.ts';
import { constantNamed, parseExpression, parseValues } from './parser.ts';
import type { Comparison, Expression, Part, Range, Reference, Relation, Value } from './syntax.ts';

/** A data item, which can be read as a number or as characters, or else a value. */
type Operand = Value | { kind: 'cell'; cell: Cell };

const FLOAT_TOLERANCE = 1e-6;

/** Evaluates expressions by reading the program's storage. It runs none of the program's code. */
export class Evaluator {
  readonly storage: Storage;

  constructor(storage: Storage) {
    this.storage = storage;
  }

  parse(text: string): Expression {
    return parseExpression(text, this.storage.program);
  }

  /** The data that an expression names, if it is a reference to some. */
  async placeOf(expression: Expression): Promise<Place | undefined> {
    if (expression.kind !== 'reference' || this.#constantOf(expression)) return undefined;
    const item = findItem(this.storage.program, expression.name);
    const wanted = dimensionsOf(item).length;
    if (expression.subscripts.length > wanted) throw new DataError(`${item.name} takes ${wanted || 'no'} subscript(s)`);
    const subscripts = await this.subscripts(expression.subscripts);
    if (!expression.part) return { item, subscripts };
    const { start, length } = expression.part;
    const part = { start: await this.#integer(start), length: length && (await this.#integer(length)) };
    return requireSubscripts({ item, subscripts, part });
  }

  subscripts(expressions: Expression[]): Promise<number[]> {
    return Promise.all(expressions.map((each) => this.#integer(each)));
  }

  async value(expression: Expression): Promise<Value> {
    return this.#load(await this.#operand(expression));
  }

  /** Whether an 88-level holds. */
  async holds(place: Place): Promise<boolean> {
    const subject: Operand = { kind: 'cell', cell: await this.storage.locate(place) };
    const isIn = async ({ from, through }: Range): Promise<boolean> =>
      through
        ? (await this.#compare('>=', subject, await this.#operand(from))) &&
          this.#compare('<=', subject, await this.#operand(through))
        : this.#compare('=', subject, await this.#operand(from));
    for (const range of parseValues(place.item.values ?? []).ranges) if (await isIn(range)) return true;
    return false;
  }

  async #operand(expression: Expression): Promise<Operand> {
    switch (expression.kind) {
      case 'literal':
        return this.#literal(expression.value);
      case 'reference':
        return this.#reference(expression);
      case 'arithmetic': {
        const [left, right] = [await this.#number(expression.left), await this.#number(expression.right)];
        return { kind: 'number', number: calculate(expression.operator, left, right) };
      }
      case 'concatenation': {
        const parts = [await this.value(expression.left), await this.value(expression.right)];
        return { kind: 'text', bytes: Buffer.concat(parts.map(asText)) };
      }
      case 'length':
        return { kind: 'number', number: Big(await this.#length(expression.operand, false)) };
      case 'address':
        return this.#address(expression.operand);
      case 'function':
        return callIntrinsic(expression.name, expression.operands, {
          program: this.storage.program,
          value: (operand) => this.value(operand),
          characters: (operand) => this.#characters(operand),
          length: (operand, inCharacters) => this.#length(operand, inCharacters),
        });
      case 'part':
        return this.#part(expression.operand, expression.part);
      default:
        return { kind: 'truth', holds: await this.#condition(expression) };
    }
  }

  #literal(value: Value): Value {
    if (value.kind !== 'fill' || !value.isExtreme || !this.storage.program.collation?.isCustom) return value;
    throw new DataError("The program's own alphabet changes LOW-VALUE and HIGH-VALUE, so give the character in hex");
  }

  async #condition(expression: Expression): Promise<boolean> {
    switch (expression.kind) {
      case 'and':
        return (await this.#condition(expression.left)) && this.#condition(expression.right);
      case 'or':
        return (await this.#condition(expression.left)) || this.#condition(expression.right);
      case 'not':
        return !(await this.#condition(expression.operand));
      case 'comparison':
        return this.#comparison(expression);
      case 'class':
        return this.#isOfClass(expression, await this.#operand(expression.operand));
      default:
        return asTruth(await this.value(expression));
    }
  }

  async #reference(reference: Reference): Promise<Operand> {
    const place = await this.placeOf(reference);
    if (!place) {
      const constant = this.#constantOf(reference) ?? reference;
      return reference.part ? this.#part(constant, reference.part) : this.#operand(constant);
    }
    requireSubscripts(place);
    if (place.item.values) return { kind: 'truth', holds: await this.holds(place) };
    return { kind: 'cell', cell: await this.storage.locate(place) };
  }

  #constantOf({ name }: Reference): Expression | undefined {
    return constantNamed(name, this.storage.program);
  }

  async #comparison({ relation, left, right, isAbbreviated }: Comparison): Promise<boolean> {
    const object = await this.#operand(right);
    if (isAbbreviated && object.kind === 'truth') return object.holds;
    return this.#compare(relation, await this.#operand(left), object);
  }

  async #compare(relation: Relation, left: Operand, right: Operand): Promise<boolean> {
    const asCharacters = [left, right].some((each) =>
      each.kind === 'cell' ? !isNumeric(each.cell.encoding) && each.cell.encoding.kind !== 'pointer' : isTextual(each),
    );
    if (asCharacters) [left, right].forEach(requireCharacters);
    const [a, b] = [await this.#load(left, asCharacters), await this.#load(right, asCharacters)];
    if ([left, right].some(isFloat) && !asCharacters) requireApart(asNumber(a), asNumber(b));
    return compare(relation, a, b, this.storage.program.collation);
  }

  async #isOfClass({ name, members }: Expression & { kind: 'class' }, operand: Operand): Promise<boolean> {
    if (name === 'NUMERIC' && operand.kind === 'number') return true;
    if (name === 'NUMERIC' && operand.kind === 'cell' && isNumeric(operand.cell.encoding)) {
      return decodeNumber(await readCell(this.storage.memory, operand.cell), operand.cell.encoding) !== undefined;
    }
    return members.test(asText(await this.#load(operand, true)).toString('latin1'));
  }

  async #length(expression: Expression, inCharacters: boolean): Promise<number> {
    const place = await this.placeOf(expression);
    if (!place) {
      const { bytes, isNational } = await this.#characters(expression);
      if (!isNational) return bytes.length;
      if (inCharacters && expression.kind === 'literal') return bytes.toString().length;
      throw new DataError('The length of this national text differs between versions of GnuCOBOL');
    }
    // The length of a table's item is that of one occurrence.
    const subscripts = dimensionsOf(place.item).map((_, index) => place.subscripts[index] ?? 1);
    const { size, encoding } = await this.storage.locate({ ...place, subscripts });
    const isWide = place.part ? encoding.kind === 'national' : isNationalItem(place.item);
    return inCharacters && isWide ? size / 2 : size;
  }

  async #characters(expression: Expression): Promise<Value & { kind: 'text' }> {
    const value = await this.#load(await this.#operand(expression), true);
    if (value.kind === 'text') return value;
    if (value.kind !== 'number') return { kind: 'text', bytes: asText(value) };
    if (/^\d+$/.test(value.written ?? '')) return { kind: 'text', bytes: Buffer.from(value.written ?? '') };
    throw new DataError(`Which characters the program makes of ${value.number.toFixed()} cannot be told`);
  }

  async #part(operand: Expression, part: Part): Promise<Value> {
    const { bytes, isNational } = await this.#characters(operand);
    if (isNational) throw new DataError('A part of national text can be taken only from an item');
    const start = await this.#integer(part.start);
    const length = part.length ? await this.#integer(part.length) : bytes.length - start + 1;
    if (start < 1 || length < 1 || start + length - 1 > bytes.length)
      throw new DataError(`(${start}:${length}) is outside the text, whose length is ${bytes.length}`);
    return { kind: 'text', bytes: bytes.subarray(start - 1, start - 1 + length) };
  }

  async #address(expression: Expression): Promise<Value> {
    const place = await this.placeOf(expression);
    if (!place) throw new DataError('ADDRESS OF needs a data item');
    try {
      return { kind: 'pointer', address: (await this.storage.locate(place)).address };
    } catch (error) {
      if (error instanceof NoStorage) return { kind: 'pointer', address: 0n };
      throw error;
    }
  }

  async #load(operand: Operand, asCharacters = false): Promise<Value> {
    if (operand.kind !== 'cell') return operand;
    const { name, encoding } = operand.cell;
    const bytes = await readCell(this.storage.memory, operand.cell);
    if (encoding.kind === 'pointer') return { kind: 'pointer', address: decodePointer(bytes) };
    const national = encoding.kind === 'national' && fromNational(bytes);
    if (national) return { kind: 'text', bytes: national, isNational: national !== bytes };
    if (!isNumeric(encoding) || asCharacters) return { kind: 'text', bytes };
    const number = decodeNumber(bytes, encoding);
    if (!number) throw new DataError(`${name} is not numeric: it is ${showInvalid(bytes)}`);
    return { kind: 'number', number };
  }

  async #number(expression: Expression): Promise<Big> {
    return asNumber(await this.value(expression));
  }

  async #integer(expression: Expression): Promise<number> {
    const number = await this.#number(expression);
    if (!isInteger(number))
      throw new DataError(`A subscript or a position must be whole, and ${number.toFixed()} is not`);
    return number.toNumber();
  }
}

/** libcob converts any other number before it compares it with text, in ways that differ between its versions. */
function requireCharacters(operand: Operand): void {
  if (operand.kind === 'number' && !/^(0|[1-9]\d*)$/.test(operand.written ?? '')) {
    throw new DataError(
      `To compare ${operand.written ?? 'a computed number'} with text, give its characters in quotes`,
    );
  }
  if (operand.kind !== 'cell') return;
  const { name, encoding } = operand.cell;
  if (!isNumeric(encoding) || (encoding.kind === 'zoned' && encoding.sign === 'none')) return;
  throw new DataError(`${name} is not stored as plain digits. To compare its bytes with text, write ${name} (1:)`);
}

function isFloat(operand: Operand): boolean {
  return operand.kind === 'cell' && operand.cell.encoding.kind === 'float';
}

/** libcob takes floats that are very near for equal, by a rule that differs between its versions. */
function requireApart(left: Big, right: Big): void {
  const distance = left.minus(right).abs();
  const scale = left.abs().gt(1) ? left.abs() : Big(1);
  if (distance.eq(0) || distance.gt(scale.times(FLOAT_TOLERANCE))) return;
  throw new DataError('The numbers are so near that the program may take them for equal. Subtract one from the other');
}

export function requireSubscripts(place: Place): Place {
  if (!openDimension(place)) return place;
  throw new DataError(`${nameOf(place)} is in a table, and needs ${dimensionsOf(place.item).length} subscript(s)`);
}
