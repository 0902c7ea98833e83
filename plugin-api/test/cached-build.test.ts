import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { cachedBuild, type BuildRecipe } from '../src/cached-build.ts';

function setUp(t: TestContext) {
  const root = mkdtempSync(join(tmpdir(), 'cached-build-'));
  t.after(() => rmSync(root, { recursive: true }));
  const source = join(root, 'source');
  const context = { tempDir: async () => root, cacheDir: async () => join(root, 'cache'), log: () => {} };
  let builds = 0;
  const build = async (folder: string) => {
    writeFileSync(join(folder, 'output'), readFileSync(source));
    return { inputs: [source], result: ++builds };
  };
  return {
    root,
    source,
    context,
    build,
    /** Writes the source, and moves the clock past the file system's resolution. */
    edit: (text: string) => {
      writeFileSync(source, text);
      t.mock.method(Date, 'now', () => statSync(source).ctimeMs + 5000);
    },
    /** Gives the number of the build that served, and its output. */
    run: async (recipe: Partial<BuildRecipe<number>> = {}) => {
      const { folder, result } = await cachedBuild({ key: 'key', build, ...recipe }, context);
      return `${result} ${readFileSync(join(folder, 'output'), 'utf8')}`;
    },
  };
}

test('a build serves until its key or an input changes', async (t) => {
  const { edit, run } = setUp(t);
  edit('a');
  assert.deepEqual([await run(), await run(), await run({ key: 'other' })], ['1 a', '1 a', '2 a']);
  edit('bb');
  assert.deepEqual([await run(), await run()], ['3 bb', '3 bb']);
});

test('a fingerprint takes the place of stamps', async (t) => {
  const { edit, run } = setUp(t);
  edit('a');
  await run({ fingerprint: () => 'same' });
  edit('bb');
  assert.equal(await run({ fingerprint: () => 'same' }), '1 a');
  assert.equal(await run({ fingerprint: () => 'new' }), '2 bb');
});

test('a build is not kept if its inputs are unknown, or changed while it ran', async (t) => {
  const { edit, run, build, source } = setUp(t);
  edit('a');
  await run({ build: async (folder) => ({ result: (await build(folder)).result }) });
  t.mock.method(Date, 'now', () => statSync(source).ctimeMs - 1);
  assert.deepEqual([await run(), await run()], ['2 a', '3 a']);
});

test('a damaged or unwritable cache only costs a build', async (t) => {
  const { edit, run, root, context } = setUp(t);
  edit('a');
  await run();
  const [slot = ''] = readdirSync(join(root, 'cache/builds'));
  rmSync(join(root, 'cache/builds', slot, 'files'), { recursive: true });
  assert.deepEqual([await run(), await run()], ['2 a', '2 a']);
  context.cacheDir = () => Promise.reject(new Error('read-only'));
  assert.equal(await run(), '3 a');
});

test('an incremental build runs every time, on its last output', async (t) => {
  const { edit, run, context } = setUp(t);
  edit('a');
  await run();
  const build = async (folder: string) => {
    // Storing goes on in the background, and must not outlast the test.
    context.cacheDir = () => Promise.reject(new Error('read-only'));
    return { result: readdirSync(folder) };
  };
  const { result } = await cachedBuild({ key: 'key', incremental: true, build }, context);
  assert.deepEqual(result, ['output']);
});
