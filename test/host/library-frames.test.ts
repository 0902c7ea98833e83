import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, startHost, write } from '../support.ts';

test("library callers are a count, and an evaluation's reply has what it printed", async (t) => {
  const host = await startHost(t);
  const library = write(
    host,
    'node_modules/each/index.js',
    lines('const inner = (f) => {', 'f();', '};', 'module.exports = (f) => inner(f);'),
  );
  const program = lines('const each = require("each");', 'const work = () => {', 'return 1;', '};', 'each(work);');
  const scriptPath = write(host, 'main.cjs', program);
  const breakpoints = [{ file: library, line: 2 }, { line: 3 }];
  const callersOf = ({ stack }) => stack.map(({ line, via }) => [line, via]);

  const inLibrary = await host.move('start_debugging', { scriptPath, breakpoints });
  assert.deepEqual(
    [callersOf(inLibrary), inLibrary.libraryFrames],
    [
      [
        [4, undefined],
        [5, undefined],
      ],
      undefined,
    ],
  );
  const stop = await host.move('continue_execution');
  assert.deepEqual([callersOf(stop), stop.libraryFrames], [[[5, 2]], 2]);
  assert.equal((await host.call('get_stack_trace')).total, 4);

  const { result, output } = await host.call('evaluate_expression', { expression: 'console.log("seen"), 7' });
  assert.deepEqual([result, output], ['7', 'seen\n']);
  assert.equal((await host.move('continue_execution')).output, undefined);
});
