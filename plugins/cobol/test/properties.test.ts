import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import Big from 'big.js';
import fc from 'fast-check';
import { assess } from '../../../host/src/safety/approval/risk.ts';
import manifest from '../package.json' with { type: 'json' };
import { detectFormat } from '../src/build/source-format.ts';
import type { Numeric } from '../src/data/encoding.ts';
import { decodeInteger, encodeInteger, rangeOf, type FixedPoint } from '../src/data/fixed-point.ts';
import { decodeNumber, encodeNumber, showNumber } from '../src/data/numbers.ts';
import { DataError } from '../src/data/place.ts';
import { showBytes } from '../src/data/show.ts';
import { showText, showTextWithin } from '../src/data/text.ts';
import { Evaluator } from '../src/expressions/evaluator.ts';
import { parseExpression } from '../src/expressions/parser.ts';

const check = <T>(arbitrary: fc.Arbitrary<T>, test: (value: T) => void | Promise<void>) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (value) => test(value)),
    { seed: 6, numRuns: 300 },
  );

const scale = fc.integer({ min: -3, max: 20 });
const digits = fc.integer({ min: 1, max: 38 });
const fixedPoints: fc.Arbitrary<[FixedPoint, number]> = fc.oneof(
  fc
    .record({ scale, digits, sign: fc.constantFrom('none', 'ascii', 'ebcdic', 'separate'), signLeads: fc.boolean() })
    .map((zoned): [FixedPoint, number] => [
      { kind: 'zoned', ...zoned },
      zoned.digits + Number(zoned.sign === 'separate'),
    ]),
  fc
    .record({ scale, digits, sign: fc.constantFrom('none', 'unsigned', 'signed', 'host') })
    .map((packed): [FixedPoint, number] => [
      { kind: 'packed', ...packed },
      Math.ceil((packed.digits + Number(packed.sign !== 'none')) / 2),
    ]),
  fc.tuple(
    fc.record({
      kind: fc.constant('binary' as const),
      scale,
      digits: fc.oneof(digits, fc.constant(Infinity)),
      isSigned: fc.boolean(),
      isBigEndian: fc.boolean(),
    }),
    fc.integer({ min: 1, max: 8 }),
  ),
);
const stored = fixedPoints.chain(([encoding, size]) =>
  fc.bigInt(...rangeOf(encoding, size)).map((integer) => ({ encoding, size, integer })),
);

/** For expressions that name no data. */
const evaluate = (text: string) =>
  new Evaluator({
    program: { name: 'P', dialect: {}, data: { named: new Map(), constants: new Map() } },
  } as never).value(parseExpression(text));

describe('numbers', () => {
  it('what is shown can be set, and gives the same bytes', () =>
    check(stored, ({ encoding, size, integer }) => {
      const bytes = encodeInteger(integer, encoding, size);
      assert.deepEqual([bytes.length, decodeInteger(bytes, encoding)], [size, integer]);
      const shown = showBytes(bytes, encoding);
      assert.match(
        shown,
        encoding.scale > 0 ? new RegExp(`^-?(0|[1-9]\\d*)\\.\\d{${encoding.scale}}$`) : /^(0|-?[1-9]\d*)$/,
      );
      assert.deepEqual(encodeNumber(Big(shown), encoding, size), bytes);
    }));

  it('a number beyond the range, or between two steps, is refused', () =>
    check(stored, ({ encoding, size, integer }) => {
      const [least, greatest] = rangeOf(encoding, size);
      for (const units of [least - 1n, greatest + 1n, `${integer}.5`]) {
        assert.ok('holds' in encodeNumber(Big(`${units}e${-encoding.scale}`), encoding, size));
      }
    }));

  it('one bad byte makes a decimal number invalid, and it is shown in hex', () =>
    check(fc.tuple(stored, fc.nat(), fc.constantFrom(0xaa, 0xff, 0xb1)), ([{ encoding, size, integer }, at, byte]) => {
      fc.pre(encoding.kind !== 'binary');
      const bytes = encodeInteger(integer, encoding, size).fill(byte, at % size, (at % size) + 1);
      assert.equal(showBytes(bytes, encoding), `<invalid: X"${bytes.toString('hex').toUpperCase()}">`);
    }));

  it('any bytes of a float are a number that can be set again, or are flagged', () => {
    const floats = fc.constantFrom<[Numeric['kind'], number]>(
      ['float', 4],
      ['float', 8],
      ['decimal float', 8],
      ['decimal float', 16],
    );
    return check(fc.tuple(floats, fc.uint8Array({ minLength: 16, maxLength: 16 })), async ([[kind, size], random]) => {
      const [encoding, bytes] = [{ kind } as Numeric, Buffer.from(random.subarray(0, size))];
      const number = decodeNumber(bytes, encoding);
      if (!number) return assert.match(showBytes(bytes, encoding), /^<invalid/);
      const typed = await evaluate(showNumber(number));
      assert.ok(typed.kind === 'number' && typed.number.eq(number));
      assert.ok(decodeNumber(encodeNumber(number, encoding, size) as Buffer, encoding)?.eq(number));
    });
  });
});

describe('expressions', () => {
  it('need no approval, since none can change or call anything', () => {
    const harmless = ['WS-TAG (I, J) (1:2) = "system(x)"', 'A >= 1 AND B NOT = 2', 'FUNCTION MOD (A, 2) = 0'];
    for (const text of harmless) assert.equal(assess(text, manifest.debugmcp.expressionRules).risk, 'none', text);
    for (const text of ['CALL "SYSTEM" USING X', 'MOVE 1 TO A', 'A := 1'])
      assert.throws(() => parseExpression(text), DataError);
  });

  it('any bytes are shown as a literal that means those bytes', () =>
    check(fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.string()), async (content) => {
      const value = await evaluate(showText(Buffer.from(content)));
      assert.deepEqual(value.kind === 'text' && value.bytes, Buffer.from(content));
    }));

  it('a text that is cut fits its room, and is the start of the whole in closed quotes', () =>
    check(
      fc.tuple(fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.string()), fc.integer({ min: 6, max: 30 })),
      async ([content, room]) => {
        const whole = showText(Buffer.from(content));
        const { value, truncated } = showTextWithin(Buffer.from(content), room);
        assert.ok(value.length <= room && value.split('"').length % 2 === 1, value);
        if (truncated) assert.ok(value.endsWith('…"') && whole.startsWith(value.slice(0, -2)), value);
        else if (!value.endsWith('SPACES')) assert.equal(value, whole);
      },
    ));

  it('a day and its date lead to each other, and so do a power and its logarithm', () =>
    check(fc.integer({ min: 1, max: 3_067_671 }), async (day) => {
      for (const condition of [
        `FUNCTION INTEGER-OF-DATE (FUNCTION DATE-OF-INTEGER (${day})) = ${day}`,
        `FUNCTION INTEGER-OF-DAY (FUNCTION DAY-OF-INTEGER (${day})) = ${day}`,
        `FUNCTION ABS (FUNCTION EXP (FUNCTION LOG (${day})) - ${day}) < 1.0E-30`,
        `FUNCTION SQRT (${day} ** 2) = ${day}`,
      ])
        assert.deepEqual(await evaluate(condition), { kind: 'truth', holds: true }, condition);
    }));

  it('arithmetic is exact, with the usual precedence', () =>
    check(fc.tuple(fc.bigInt(), fc.bigInt(), fc.bigInt()), async ([a, b, c]) => {
      assert.deepEqual(await evaluate(`${a} - ${b} * ${c} + (${a} - ${c}) ** 2 = ${a - b * c + (a - c) ** 2n}`), {
        kind: 'truth',
        holds: true,
      });
    }));

  it('any text is evaluated or refused in plain words', () => {
    const words =
      '( ) ( ) 1 0 .5 "a" X"4 N"é" A OF : , + - ** / & = < NOT AND OR IS ALL ZERO SPACES NULL TRUE NUMERIC FUNCTION MOD TRIM MAX NUMVAL LOG SUBSTITUTE LENGTH ADDRESS OMITTED';
    const soup = fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 7 }).map((all) => all.join(' '));
    return check(
      fc.oneof(soup, fc.string({ unit: 'binary' }), fc.constantFrom('('.repeat(9000), '- '.repeat(4000))),
      async (text) => {
        try {
          await evaluate(text);
        } catch (error) {
          assert.ok(error instanceof DataError, String(error));
        }
      },
    );
  });
});

describe('the format of a source', () => {
  const indented = (...lines: string[]) => lines.map((line) => `       ${line}`).join('\n');
  const cases: [string, string][] = [
    ['fixed', indented('IDENTIFICATION DIVISION.', 'PROGRAM-ID. A.')],
    ['fixed', '000100 PROGRAM-ID. A.\r\n000200*A comment\r\n000300\r\n'],
    ['fixed', 'CHG001 PROGRAM-ID. A.\n\tPROCEDURE DIVISION.'],
    ['fixed', `${indented('PROGRAM-ID. A.').padEnd(72)}TAG00010`],
    ['fixed', `      * Old\n${indented('>>SOURCE FORMAT IS FREE')}\nPROGRAM-ID. A.`],
    ['free', 'IDENTIFICATION DIVISION.'],
    ['free', '\uFEFF*> A comment\nPROGRAM-ID. A.'],
    ['free', '>>SOURCE FREE\nPROGRAM-ID. A.'],
    ['free', '    PROGRAM-ID. A.'],
    ['free', indented('PROGRAM-ID. A.', `DISPLAY "${'long '.repeat(20)}".`)],
  ];
  it('is detected', () => {
    assert.deepEqual(
      cases.map(([, text]) => [detectFormat(text), text]),
      cases,
    );
  });
});
