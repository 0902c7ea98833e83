import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { ownType } from '../src/expressions/static-type.ts';
import { decode } from '../src/mirrors/bytecode.ts';
import { ConstantPool } from '../src/mirrors/constant-pool.ts';

const SEEDED = { seed: 7, numRuns: 1000 };

function orRangeError(check: () => void): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

it('any bytes are decoded into instructions without gaps, or refused', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) =>
    orRangeError(() => {
      const code = [...decode(Buffer.from(bytes)).values()];
      code.forEach(({ index }, place) => assert.equal(index, code[place - 1]?.end ?? 0));
    }),
  );
  fc.assert(property, SEEDED);
});

it('a constant pool ends inside its bytes, or is refused', () => {
  const property = fc.property(fc.nat(5), fc.uint8Array({ max: 21, maxLength: 40 }), (count, bytes) =>
    orRangeError(() => assert.ok(new ConstantPool(count, Buffer.from(bytes)).length <= bytes.length)),
  );
  fc.assert(property, SEEDED);
});

it("a generic signature gives back a variable's type arguments", () => {
  type Type = { name: string; args: Type[] | undefined };
  const { type } = fc.letrec<{ type: Type }>((tie) => ({
    type: fc.record(
      {
        name: fc.constantFrom('a.T', 'L', 'a.b.C$D'),
        args: fc.option(fc.array(tie('type'), { minLength: 1, maxLength: 2 }), { nil: undefined, maxDepth: 3 }),
      },
      { noNullPrototype: true },
    ),
  }));
  const signatureOf = ({ name, args }: Type): string =>
    `L${name.replaceAll('.', '/')}${args ? `<${args.map(signatureOf).join('')}>` : ''};`;
  const property = fc.property(type, (each) =>
    assert.deepEqual(ownType({ typeName: each.name, generic: signatureOf(each) }), each),
  );
  fc.assert(property, SEEDED);
});
