import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, finish, Project, runThrough, where } from './support.ts';

const CART = {
  'src/shop/Cart.java': [
    'package shop;',
    'public class Cart {',
    '  static int total(int[] prices) {',
    '    int sum = 0;',
    '    for (int price : prices) sum += price;',
    '    return sum;',
    '  }',
    '  public static void main(String[] args) throws Exception {',
    '    String name = new String(System.in.readAllBytes(), "UTF-8").trim();',
    '    System.out.println(name + " " + total(new int[] {2, 3}) + " " + String.join("|", args));',
    '  }',
    '}',
  ],
};
const file = 'src\\shop\\Cart.java';

test('a source file is launched, stepped and recorded', async (t) => {
  const project = new Project(CART);
  const host = await project.serve(t);
  const launch = { scriptPath: project.path(file).toLowerCase(), args: ['a b', 'say "hi"'], stdin: 'Zoë ☃' };
  const stop = await host.move('start_debugging', { ...launch, breakpoints: [{ line: 4 }] });
  assert.deepEqual([stop.location?.file, stop.location?.line], [project.path(file), 4], JSON.stringify(stop));
  assert.equal(await evaluate(host, 'prices[0] * 21'), '42');
  assert.equal((await host.move('step_over')).location.line, 5);
  assert.equal(await finish(host), 'Zoë ☃ 5 a b|say "hi"\r\n');

  const recorded = await host.move('record_run', launch);
  assert.equal(recorded.exitCode, 0, JSON.stringify(recorded));
  const { calls } = await host.call('query_recording', { function: 'total' });
  assert.deepEqual([calls[0]?.file, calls[0]?.returnValue], [file, '5'], JSON.stringify(recorded));
});

test('a command is debugged and recorded', async (t) => {
  const host = await new Project(CART).serve(t);
  const command = `javac -g -d out ${file} && java -cp out shop.Cart one`;
  const stop = await host.move('start_debugging', { command, breakpoints: [{ file, line: 6 }] });
  assert.match(where(stop), /total:6$/, JSON.stringify(stop));
  assert.equal(await evaluate(host, 'sum'), '5');
  assert.equal(await finish(host), ' 5 one\r\n');

  const recorded = await host.move('record_run', { command });
  assert.equal(recorded.exitCode, 0, JSON.stringify(recorded));
  assert.equal((await host.call('query_recording', { function: 'total' })).calls[0]?.returnValue, '5');
});

test("a project is built by its wrapper's batch file", async (t) => {
  const host = await new Project({
    'src/main/java/shop/Cart.java': CART['src/shop/Cart.java'],
    'pom.xml': ['<project></project>'],
    mvnw: ['#!/bin/sh', 'exit 1'],
    // Maven for Windows is in no registry that the tests use. This does what the plugin asks of it.
    'mvnw.cmd': ['@javac -g -d target\\classes src\\main\\java\\shop\\Cart.java', '@node list.js %*'],
    'list.js': ["require('fs').writeFileSync(/^-Dmdep.outputFile=(.*)/m.exec(process.argv.join('\\n'))[1], '');"],
  }).serve(t);
  assert.equal((await runThrough(host, { scriptPath: 'src/main/java/shop/Cart.java' })).stdout, ' 5 \r\n');
});
