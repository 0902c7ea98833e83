import assert from 'node:assert/strict';
import { test } from 'node:test';
import { picksHit } from 'debugmcp-plugin-api';
import fc from 'fast-check';
import { Check } from 'typebox/schema';
import { mapLines } from '../../host/src/session/breakpoints/anchors.ts';
import { parseHitCondition } from '../../host/src/session/breakpoints/hit-condition.ts';
import { parseLogMessage } from '../../host/src/session/breakpoints/log-message.ts';
import { Redactor } from '../../host/src/safety/redaction/redactor.ts';
import { OutputLog } from '../../host/src/session/output.ts';
import { rebase } from '../../host/src/session/sources/path-mapping.ts';
import { checkArguments, normalize } from '../../host/src/common/arguments.ts';
import { fitText } from '../../host/src/tools/replies/budget.ts';
import { HOST_TOOLS } from '../../host/src/tools/all.ts';
import { encodeMessage, MessageDecoder } from '../../plugin-api/src/dap/framing.ts';

fc.configureGlobal({ seed: 1, numRuns: 300 });
const anyText = fc.string({ unit: 'binary' });

test('DAP messages survive any chunking', () => {
  const messages = fc.array(fc.record({ seq: fc.nat(), text: anyText }, { noNullPrototype: true }));
  fc.assert(
    fc.property(messages, fc.array(fc.nat(400)), (sent, cuts) => {
      const bytes = Buffer.from(sent.map(encodeMessage).join(''));
      const edges = [0, ...cuts.toSorted((a, b) => a - b), Infinity];
      const decoder = new MessageDecoder();
      const received = edges.slice(1).flatMap((end, index) => [...decoder.push(bytes.subarray(edges[index], end))]);
      assert.deepEqual(received, sent);
    }),
  );
});

test('bytes that are not DAP are refused, and never held without bound', () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 1024, maxLength: 2000 }), (bytes) => {
      assert.throws(() => [...new MessageDecoder().push(Buffer.from(bytes))], /not DAP/);
    }),
  );
});

test('any arguments are accepted, or refused as invalid, as another validator would have it', () => {
  const call = fc.constantFrom(...HOST_TOOLS).chain(({ schema }) => {
    const key = fc.constantFrom('__proto__', 'constructor', ...Object.keys(schema.properties));
    return fc.tuple(
      fc.constant(schema),
      fc.dictionary(key, fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.json({ maxDepth: 2 })), { maxKeys: 3 }),
    );
  });
  fc.assert(
    fc.property(call, ([schema, given]) => {
      if (!Check(schema, normalize(schema, given))) {
        const refusal = { code: 'invalid_argument', message: /^The argument `.+` (is|must) /s };
        return assert.throws(() => checkArguments(schema, given), refusal);
      }
      const accepted = checkArguments(schema, given);
      assert.deepEqual(checkArguments(schema, accepted), accepted);
    }),
    { numRuns: 600 },
  );
});

test('a number means the same as its text', () => {
  const { schema } = HOST_TOOLS.find(({ name }) => name === 'get_variables');
  fc.assert(
    fc.property(fc.integer(), (scope) =>
      assert.deepEqual(checkArguments(schema, { scope: `${scope}`, start: null }), { scope }),
    ),
  );
});

test('a log message gives back the text and the expressions that it was made of', () => {
  const expression = fc.constantFrom('a', 'f(x)', 'm[{1: 2}]', ' a + b ');
  fc.assert(
    fc.property(fc.array(fc.tuple(anyText, expression)), (pairs) => {
      const message = pairs.map(([text, code]) => `${text.replace(/[{}]/g, '$&$&')} {${code}}`).join('');
      const parts = pairs.flatMap(([text, code]) => [{ text: `${text} ` }, { expression: code }]);
      assert.deepEqual(parseLogMessage(message), [...parts, { text: '' }]);
    }),
  );
});

test('hit conditions agree with arithmetic', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 20 }), (bound, hit) => {
      const answers = ['', '>= ', '%', '<'].map((operator) => picksHit(parseHitCondition(operator + bound), hit));
      assert.deepEqual(answers, [hit === bound, hit >= bound, hit % bound === 0, hit < bound]);
    }),
  );
});

test('a path mapped there and back is itself, with Windows on either side', () => {
  const segments = fc.array(fc.stringMatching(/^[\w é]{1,6}$/), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(segments, fc.constantFrom('/', '/srv/app/', 'C:\\app', '\\\\box\\share\\'), (parts, remote) => {
      const path = `/home/me/${parts.join('/')}`;
      assert.equal(rebase(rebase(path, [['/home/me', remote]]), [[remote, '/home/me']]), path);
      assert.equal(rebase(`/home/mel/${parts[0]}`, [['/home/me', remote]]), `/home/mel/${parts[0]}`);
    }),
  );
});

test('lines follow any insertions', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(3), { minLength: 1 }), (gaps) => {
      const before = gaps.map((_, index) => `line ${index}`);
      const after = before.flatMap((line, index) => [...Array(gaps[index]).fill('new'), `  ${line}`]);
      const lineMap = mapLines(before, after);
      before.forEach((line, index) => assert.equal(after[lineMap.get(index + 1) - 1].trim(), line));
    }),
  );
});

test('cut text fits, and splits no character', () => {
  fc.assert(
    fc.property(anyText, fc.integer({ min: 2, max: 40 }), fc.constantFrom('start', 'end'), (text, room, keep) => {
      const part = fitText(text, room, keep);
      assert.ok(JSON.stringify(part).length <= room && part.isWellFormed());
      assert.ok(keep === 'start' ? text.startsWith(part) : text.endsWith(part));
    }),
  );
});

test('output that is read in pages is whole and in order', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(anyText, fc.nat(400), fc.boolean())), (writes) => {
      const log = new OutputLog(new Redactor(), () => {});
      const read = [];
      for (const [text, times, reads] of writes) {
        log.append('stdout', text.repeat(times));
        if (reads) read.push(log.takeUnreported(Infinity)?.text ?? '');
      }
      read.push(log.takeUnreported(Infinity)?.text ?? '');
      assert.equal(read.join(''), writes.map(([text, times]) => text.repeat(times)).join(''));
    }),
  );
});
