import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fixture, host, skip, start } from './bench.ts';

const sample = fixture('steps');

/** The marked lines that so many steps come to, each once in a row. */
async function walk(from: string, tool: string, count: number): Promise<string> {
  await host.move('continue_execution', { to: sample.at(from) });
  const marks = [];
  for (let step = 0; step < count; step++) {
    const { context, lastStop } = await host.move(tool);
    assert.equal(lastStop.reason, 'step');
    marks.push(/@(\w+)/.exec(context.lineContent)?.[1]);
  }
  return marks.filter((mark, index) => mark && mark !== marks[index - 1]).join(' ');
}

test('a step over follows iterators and waits, and goes on after its goroutine', { skip }, async () => {
  await start(sample, ['last']);
  await host.move('step_over');
  const { location, lastStop } = await host.move('step_over');
  assert.deepEqual([location.function, lastStop.reason, lastStop.threadId], ['main.ends', 'step', 1]);
  assert.equal(await walk('range', 'step_over', 16), 'test add range test break library more library more keys early');
  assert.equal(await walk('pull', 'step_over', 2), 'again stop');
  assert.match(await walk('receive', 'step_over', 11), /^(select )+selected (select )?wait/);
});

test("a step in enters what a library's code or the runtime calls", { skip }, async () => {
  await start(sample, ['ranges']);
  assert.equal(await walk('library', 'step_into', 10), 'library more library more keys early');
  assert.equal(await walk('pull', 'step_into', 13), 'yield pull again yield yield again stop yield');
  // A trace keeps to its call.
  const { calls } = await host.move('trace_calls', { function: 'work', maxCalls: 1 });
  assert.ok(calls[0].lines.every(({ line }) => Math.abs(line - sample.at('send').line) <= 3));
  await host.move('restart_debugging');
  assert.equal(await walk('return', 'step_into', 7), 'deferred note');
  assert.equal(await walk('panic', 'step_into', 2), 'recover');
});
