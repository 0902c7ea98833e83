import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { decodeRequest, encodeReply } from '../src/command/hook.ts';
import { parseInvocation } from '../src/command/invocation.ts';

const SEEDED = { seed: 18, numRuns: 200 };
const parse = (args: string[]) => parseInvocation({ args, cwd: '/shop', env: {} });

it("a java line's target is found among any options and arguments", () => {
  const options = fc.array(
    fc.constantFrom(
      ['-ea'],
      ['-Da=b c'],
      ['-cp', 'a:b.jar'],
      ['--add-opens', 'a/b=c'],
      ['--add-modules=a'],
      ['-p', 'm'],
    ),
  );
  const targets = fc.constantFrom(
    { words: ['a.Main'], main: 'a.Main' },
    { words: ['-jar', 'lib/a.jar'], main: 'a.jar' },
    { words: ['-m', 'a/a.Main'], main: 'a/a.Main' },
    { words: ['--module=a/a.Main'], main: 'a/a.Main' },
    { words: ['src/A.java'], main: 'A.java', sourceFile: '/shop/src/A.java' },
    { words: ['--source', '17', 'tool'], main: 'tool', sourceFile: '/shop/tool' },
  );
  const args = fc.array(fc.oneof(fc.string(), fc.constantFrom('-version', '-jar', '-cp')));
  const property = fc.property(options, targets, args, (before, target, after) => {
    const found = parse([...before.flat(), ...target.words, ...after]);
    const sourceFile = 'sourceFile' in target ? target.sourceFile : undefined;
    assert.deepEqual([found?.main, found?.sourceFile, found?.programArgs], [target.main, sourceFile, after]);
    assert.equal(parse([...before.flat(), '-version']), undefined);
  });
  fc.assert(property, SEEDED);
});

it("a launcher's arguments go back byte for byte, whatever their encoding", () => {
  const bytes = fc.array(fc.integer({ min: 1, max: 255 })).map((codes) => String.fromCharCode(...codes));
  const frame = (...fields: (string | number)[]): Buffer => Buffer.from(`${fields.join('\0')}\0`, 'latin1');
  const property = fc.property(fc.array(bytes), (args) => {
    const request = frame(7, '/java', '/shop', args.length + 1, 'java', ...args, 'A=b=c', 'B=1');
    const { pid, env, args: decoded } = decodeRequest(request);
    assert.deepEqual([pid, env, decoded.length], [7, { A: 'b=c', B: '1' }, args.length]);
    const reply = encodeReply(request, { add: ['-agent'], restartWith: { B: undefined } });
    assert.deepEqual(reply, frame(args.length + 2, 'java', '-agent', ...args, 1, 'A=b=c'));
  });
  fc.assert(property, SEEDED);
});
