import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseSpec } from '../../host/src/plugins/install/spec.ts';
import { readPackage } from '../../host/src/plugins/package.ts';
import { scratch, write } from '../packaging/workshop.ts';
import { startHost } from '../support.ts';
import { stub, User } from './stubs.ts';

test("a plugin's entry is found in every form of `exports` and `main`", () => {
  const right = './right.js';
  const forms = [
    { exports: right },
    { exports: { '.': right, './other': './wrong.js' }, main: './wrong.js' },
    { exports: { types: './wrong.d.ts', browser: './wrong.js', default: right } },
    { exports: { '.': { import: { types: './wrong.d.ts', default: right }, require: './wrong.cjs' } } },
    { exports: { require: right } },
    { exports: { node: { import: right }, default: './wrong.js' } },
    { exports: { '.': { import: { types: './wrong.d.ts' }, default: right } } },
    { exports: { '.': [{ import: right }, './wrong.js'] } },
    { exports: { './other': './wrong.js' }, main: right },
    { exports: { browser: './wrong.js' }, main: right },
    { exports: null, main: right },
    { main: right },
  ];
  const folder = scratch();
  for (const form of forms) {
    write(join(folder, 'package.json'), form);
    assert.equal(readPackage(folder, 'plugin').entry, right, JSON.stringify(form));
  }
});

test("a plugin's options schema may be of any draft, with keywords of its own", async (t) => {
  const user = new User();
  const pair = [{ type: 'string' }, { type: 'integer' }];
  const drafts = {
    four: { $schema: 'http://json-schema.org/draft-04/schema#', id: 'options', pair: { items: pair } },
    seven: { $schema: 'http://json-schema.org/draft-07/schema#', $id: 'options', pair: { items: pair } },
    twenty: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      $id: 'options',
      pair: { prefixItems: pair, items: false },
    },
  };
  const host = await startHost(t, user.how);
  const scriptPath = write(join(user.project, 'main.mock'), 'exit 4\n');
  for (const [language, { pair: tuple, ...head }] of Object.entries(drafts)) {
    const folder = stub(user.userModules, `debugmcp-plugin-${language}`, { manifest: { options: 'options.json' } });
    write(join(folder, 'options.json'), {
      ...head,
      type: 'object',
      definitions: { level: { enum: ['low', 'high'] } },
      properties: {
        pair: tuple,
        level: { $ref: '#/definitions/level', markdownDescription: 'Ours' },
        site: { type: 'string', format: 'uri' },
        path: { type: 'string', format: 'file-path', required: false, nullable: false },
        share: { type: 'number', minimum: 0, exclusiveMinimum: true },
        any: { nullable: true },
      },
    });
    const launch = (adapterLaunchConfig: object) => ({ language, scriptPath, adapterLaunchConfig });
    const good = { pair: ['a', 1], level: 'low', site: 'https://example.com', path: 'a b', share: 1, any: 1 };
    assert.equal((await host.move('start_debugging', launch(good))).exitCode, 4);
    const refusal = (options: object) => host.refuse('start_debugging', launch(options), 'invalid_argument');
    assert.match(await refusal({ pair: ['a', 'b'] }), /`adapterLaunchConfig\.pair\[1\]` must be of type integer/);
    assert.match(await refusal({ level: 'mid' }), /must be one of: low, high/);
    assert.match(await refusal({ site: 'no address' }), /must match format "uri"/);
  }
});

test('`plugins add` takes a name from a registry or a tarball, and nothing else', () => {
  const tarball = write(join(scratch(), 'a@1 #100%', 'zig.tar.gz'), '');
  const accepted = {
    zig: 'debugmcp-plugin-zig@latest',
    'zig@*': 'debugmcp-plugin-zig@*',
    'zig@next': 'debugmcp-plugin-zig@next',
    'debugmcp-plugin-zig@1.2.3': 'debugmcp-plugin-zig@1.2.3',
    '@acme/zig@>=1 <3': '@acme/debugmcp-plugin-zig@>=1 <3',
    [tarball]: `file:${tarball}`,
  };
  for (const [given, expected] of Object.entries(accepted)) assert.equal(parseSpec(given).forNpm, expected);
  for (const given of [
    '',
    'z*',
    'acme/zig',
    'github:acme/zig',
    'zig@acme/zig',
    'zig@file:..',
    'zig@a.tgz',
    '--global',
  ]) {
    assert.throws(() => parseSpec(given), /cannot be added/, given);
  }
});
