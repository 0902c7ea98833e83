import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName } from '../../../test/support.ts';
import { assertDebugsShop, SHOP } from './shop.ts';
import { at, serve } from './support.ts';
import { compilers } from './toolchains.ts';

const packages = await compilers();
const served = await serve();
const { host, project, run } = served;
const MODULE = { 'package.json': '{"type": "module"}' };
const tsconfig = (module) => ({
  'tsconfig.json': JSON.stringify({
    compilerOptions: { target: 'es2022', module },
    'ts-node': { transpileOnly: true },
  }),
});
const BABEL = {
  '.babelrc': '{"presets": ["@babel/preset-typescript"], "plugins": ["@babel/plugin-transform-modules-commonjs"]}',
  'src/main.ts': SHOP['src/main.ts'].map((line) => line.replace('cart.js', 'cart')),
};

for (const [title, files, links] of [
  ['CommonJS with nothing installed', {}, []],
  ['ES modules with nothing installed', MODULE, []],
  ['CommonJS through tsx', {}, ['tsx']],
  ['ES modules through tsx', MODULE, ['tsx']],
  [
    'CommonJS through ts-node',
    { ...tsconfig('commonjs'), 'src/main.ts': BABEL['src/main.ts'] },
    ['ts-node', 'typescript'],
  ],
  ['CommonJS through Babel', BABEL, ['@babel']],
] as const) {
  test(`TypeScript launches directly: ${title}`, async () => {
    const shop = project({ ...SHOP, ...files });
    shop.link(packages, ...links);
    await assertDebugsShop(served, shop, 'src/main.ts');
    const { argv } = (await shop.start('src/main.ts', { dryRunSpawn: true })).data;
    assert.match(argv[2], new RegExp(links[0]?.replace('@', '') ?? 'injected/typescript'));
  });
}

test(
  "Node's own type stripping keeps its lines",
  { skip: !process.features.typescript && 'needs Node 22.18' },
  async () => {
    for (const name of ['main.cts', 'main.mts']) {
      const program = ['type N = number;', 'function twice(n: N): N {', '  return n * 2;', '}', 'twice(4);'];
      const adapterLaunchConfig = { runtimeArgs: ['--experimental-strip-types'] };
      const stop = await run(name, program, { breakpoints: [{ line: 5 }, { function: 'twice' }], adapterLaunchConfig });
      const inner = await host.move('continue_execution');
      assert.deepEqual([at(stop), at(inner), byName(inner.locals)], [`${name}:5`, `${name}:3`, { n: '4' }]);
      await host.call('close_debug_session');
    }
  },
);

test('JSX, and await at the top level, need nothing installed', async () => {
  for (const [name, last] of [
    ['view.jsx', ''],
    ['view.tsx', 'await null;'],
  ] as const) {
    const program = [
      '/** @jsx h */',
      'const h = (tag, props) => [tag, props];',
      'const link = <a id="x" />;',
      'debugger;',
      last,
    ];
    assert.equal(byName((await run(name, program)).locals).link, "['a', {id: 'x'}]");
  }
});

test('an uncaught error and the entry are shown in the TypeScript', async () => {
  const app = project({
    'main.ts': ['interface A {}', 'const f = (n: number) => {', '  throw new Error(`no ${n}`);', '};', 'f(1);'],
  });
  app.link(packages, 'tsx');
  assert.equal(at(await app.start('main.ts', { stopOnEntry: true })), 'main.ts:2');
  const stop = await host.move('continue_execution');
  assert.deepEqual([at(stop), stop.lastStop.text], ['main.ts:3', 'Error: no 1']);
});

test('what the plugin cannot compile is named with its line', async () => {
  const { path } = project({
    'bad.ts': ['let a;', 'let b: = 2;'],
    'inline.mts': ['enum E {} namespace N { export const a = 1; }'],
    'space.mts': ['', 'namespace N {', '  export const a = 1;', '}'],
  });
  const refusal = (name) =>
    host.refuse('start_debugging', { scriptPath: path(name), timeout: 60_000 }, 'launch_failed');
  const words = await refusal('bad.ts');
  assert.match(words, /SyntaxError.*bad\.ts:2:\d+: Unexpected token/);
  assert.ok(words.length < 800, words);
  assert.match(await refusal('inline.mts'), /inline\.mts:1: A namespace/);
  assert.match(await refusal('space.mts'), /space\.mts:2: A namespace.*tsx/);
});
