import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName } from '../../../test/support.ts';
import { serve } from './support.ts';

const { host, run } = await serve();

test('locals have every enclosing block, and closures are a scope of their own', async () => {
  const program = [
    'const outer = (kept) => (x) => {',
    'let y = 1;',
    '{ let y = 2, z = kept; debugger; }',
    '};',
    'outer(8)(9);',
  ];
  assert.deepEqual(byName((await run('main.mjs', program)).locals), { x: '9', y: '2', z: '8' });
  const closure = (await host.call('get_scopes')).scopes.find(({ name }) => name.startsWith('Closure'));
  assert.deepEqual(byName((await host.call('get_variables', { scope: closure.variablesReference })).variables), {
    kept: '8',
  });
});

test('previews show contents, and run no getter or trap', async () => {
  const stop = await run('main.mjs', [
    'class Box { #inner = 1; open = true; }',
    "const map = new Map([['a', [1, 2]]]), set = new Set([1]), box = new Box(), done = Promise.resolve(3);",
    "const sly = { get x() { console.log('ran'); } }, proxy = new Proxy({}, { get: () => console.log('ran') });",
    'debugger;',
  ]);
  assert.deepEqual(byName(stop.locals), {
    map: "Map {'a' => [1, 2]}",
    set: 'Set {1}',
    box: 'Box {#inner: 1, open: true}',
    done: 'Promise {3}',
    sly: '{x: [Getter]}',
    proxy: 'Proxy {[[Target]]: {}}',
  });
  await host.call('get_local_variables', { depth: 3 });
  assert.equal((await host.move('continue_execution')).output, undefined);
});

test('huge values are previewed and paged, and an endless evaluation is cut short', async () => {
  const stop = await run('main.mjs', [
    "const big = Array.from({ length: 1e6 }, (_, i) => i), text = 'x'.repeat(5e7);",
    'debugger;',
  ]);
  assert.ok(JSON.stringify(stop).length < 2000);
  const page = await host.call('get_variables', { scope: stop.locals[0].variablesReference, start: 999_999 });
  assert.deepEqual([page.total, page.variables[0].value], [1_000_000, '999999']);
  await host.refuse('evaluate_expression', { expression: 'for (;;);', timeout: 200 }, 'timeout');
  assert.equal((await host.call('evaluate_expression', { expression: 'text.length' })).result, '50000000');
});

test('code in a vm context is read too', async () => {
  const stop = await run('main.cjs', [
    "require('vm').runInNewContext('(function f(list) { debugger; })([1])', {}, __dirname + '/made.js');",
  ]);
  assert.deepEqual(byName(stop.locals), { list: '[1]' });
});

test("the standard library's values are shown by their contents", async () => {
  const shown = {
    'new Date(0)': '1970-01-01T00:00:00.000Z',
    'new Date(NaN)': 'Invalid Date',
    '/a\\/b/gi': '/a\\/b/gi',
    'Object("x")': "[String: 'x']",
    'new Uint8Array([1, 255]).buffer': 'ArrayBuffer {<01 ff>, byteLength: 2}',
    'new TextEncoder().encode("né")': "Uint8Array 'né'",
    'Buffer.from([1])': 'Buffer [1]',
    'Buffer.from("né\\n")': "Buffer 'né\\n'",
    'new DataView(new ArrayBuffer(4), 2)': 'DataView {<00 00>, byteLength: 2}',
    'new Error("a", { cause: new TypeError("b") })': 'Error: a {cause: TypeError: b}',
    'new AggregateError([new Error("a")])': 'AggregateError {errors: [Error: a]}',
    'new Promise(() => {})': 'Promise {<pending>}',
    '(function* () {})()': 'Generator {<suspended>}',
    'new WeakRef(Math.abs)': 'WeakRef {[Function abs]}',
    'new URL("file:///a?b=1")': "URL {href: 'file:///a?b=1'}",
    'new URLSearchParams({ a: 1 })': "URLSearchParams {'a=1'}",
    'new WeakSet([globalThis])': 'WeakSet {<items unknown>}',
    '[-0, 1n, Symbol("s"), "it\'s\\n\\0"]': '[-0, 1n, Symbol(s), "it\'s\\n\\x00"]',
  };
  const stop = await run('main.mjs', [...Object.keys(shown).map((code, n) => `const v${n} = ${code};`), 'debugger;']);
  assert.deepEqual(Object.values(byName(stop.locals)), Object.values(shown));
});

test('a getter is listed with an expression that reads it', async () => {
  await run('main.mjs', [
    'class Cart { get total() { return 5; } }',
    "const shop = { carts: new Map([['a b', [new Cart()]]]), all: new Set([{ get 'x-y'() { return 6; } }]) };",
    'debugger;',
  ]);
  const listed = JSON.stringify(await host.call('get_local_variables', { depth: 5 }));
  const expressions = [...listed.matchAll(/"\[Getter: evaluate (.*?)\]"(?=[,}])/g)].map(([, code]) =>
    JSON.parse(`"${code}"`),
  );
  assert.deepEqual(expressions, ["shop.carts.get('a b')[0].total", '[...shop.all.values()][0]["x-y"]']);
  for (const [index, expression] of expressions.entries()) {
    assert.equal((await host.call('evaluate_expression', { expression })).result, String(5 + index));
  }
});

test('a variable with no value is not called undefined, and a change takes effect or fails', async () => {
  const program = [
    'function inner(stop) {',
    '  let unset, n = 1;',
    '  if (stop) debugger;',
    '  const later = 2;',
    '  return n * later;',
    '}',
    'function outer(k, frozen, stop) {',
    '  return inner(stop) + k + frozen.a;',
    '}',
    'const frozen = Object.freeze({ a: 100 });',
    '%NeverOptimizeFunction(inner), %PrepareFunctionForOptimization(outer), outer(10, frozen, false);',
    '%OptimizeFunctionOnNextCall(outer), console.log(outer(10, frozen, true));',
  ];
  const stop = await run('main.cjs', program, { adapterLaunchConfig: { runtimeArgs: ['--allow-natives-syntax'] } });
  assert.deepEqual(byName(stop.locals), { stop: 'true', unset: 'undefined', n: '1', later: '<unavailable>' });
  await host.call('set_variable', { name: 'n', value: '3' });
  const frameId = stop.stack[0].id;
  await host.refuse('set_variable', { name: 'k', value: '20', frameId }, 'unsupported');
  assert.match(
    await host.refuse('set_variable', { name: 'frozen.a', value: '0', frameId }, 'evaluation_failed'),
    /read only/,
  );
  assert.equal((await host.move('continue_execution')).output, '116\n');
});

test('a change to an exported variable of TypeScript reaches the code that reads it', async () => {
  await run('main.ts', [
    'export let limit: number = 2;',
    'const read = () => limit;',
    'debugger;',
    'console.log(read());',
  ]);
  await host.call('set_variable', { name: 'limit', value: '5' });
  assert.equal((await host.move('continue_execution')).output, '5\n');
});

test('an evaluation shows all that fits, and a change deep inside a local marks it', async () => {
  await run('main.mjs', [
    'class Box { #inner = [1]; }',
    "const deep = { a: { b: { c: { d: { e: [new Box(), Promise.resolve(1)] } } } } }, same = { text: 'x'.repeat(300) };",
    'debugger;',
    'deep.a.b.c.d.f = 1;',
    'debugger;',
  ]);
  const { result } = await host.call('evaluate_expression', { expression: 'deep' });
  assert.equal(result, '{a: {b: {c: {d: {e: [Box {#inner: [1]}, Promise {1}]}}}}}');
  const cut = await host.call('evaluate_expression', { expression: 'same.text', maxLength: 100 });
  assert.match(cut.result, /^'x+…'$/);
  const { locals } = await host.move('continue_execution');
  assert.deepEqual(
    locals.filter(({ changed }) => changed).map(({ name }) => name),
    ['deep'],
  );
});
