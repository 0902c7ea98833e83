import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { withoutRepeatOf } from '../../host/src/common/noise.ts';
import { Redactor } from '../../host/src/safety/redaction/redactor.ts';
import { OutputLog } from '../../host/src/session/output.ts';
import { lines, startHost, write } from '../support.ts';

test('a report has no colours, a failure once, and a count for a line that repeats', async (t) => {
  const host = await startHost(t);
  const message = `the total is wrong, ${'and very much so, '.repeat(5)}indeed`;
  const script = ['print "\\u001b[31mred\\u001b[0m"', 'repeat i 40', 'print "still going"', 'end'];
  const scriptPath = write(host, 'main.mock', lines(...script, `print "a.mock:6: ${message}"`, `throw "${message}"`));
  const stop = await host.move('start_debugging', { scriptPath });
  assert.equal(stop.output, lines('red', 'still going', '[that line 39 more times]', 'a.mock:6: [lastStop.text]'));
  assert.equal(JSON.stringify({ ...stop, context: undefined }).split(message).length, 2);
  assert.equal(await host.output('stdout'), `red\n${'still going\n'.repeat(40)}a.mock:6: ${message}\n`);
});

test("a failure's text is found as a runner lays it out, and nothing like it is taken", () => {
  const failure = 'AssertionError: assert 1 == 2\n\n  - 2\n  + 1';
  const printed = lines('before', 'E   assert 1 == 2', 'E', 'E     - 2', 'E     + 1', 'after');
  assert.equal(withoutRepeatOf(failure, printed, '*'), lines('before', 'E   *', 'after'));
  const other = printed.replace('+ 1', '+ 3');
  assert.equal(withoutRepeatOf(failure, other, '*'), other);
  assert.equal(withoutRepeatOf('Error: boom', 'about to boom\n', '*'), 'about to boom\n');
});

test('colours go, wherever the stream is cut', () => {
  const coloured = 'a\x1b[1;31mb\x1b[0m c\x1b[38;5;196md\x1b[m\n';
  const cuts = fc.uniqueArray(fc.nat(coloured.length), { maxLength: 8 });
  const property = fc.property(cuts, (places) => {
    const log = new OutputLog(new Redactor(), () => {});
    const edges = [0, ...places.sort((a, b) => a - b), coloured.length];
    edges.slice(1).forEach((end, index) => log.append('stdout', coloured.slice(edges[index], end)));
    assert.equal(log.takeUnreported(100).text, 'ab cd\n');
  });
  fc.assert(property, { seed: 22 });
});
