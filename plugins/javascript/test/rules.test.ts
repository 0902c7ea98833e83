import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { assess } from '../../../host/src/safety/approval/risk.ts';
import { BannerFilter } from '../src/injected/banner-filter.ts';
import { pathOf, urlPatternOf } from '../src/scripts/paths.ts';
import { mayFetch } from '../src/scripts/read-map.ts';
import { patternFor } from '../src/tests/titles.ts';
import { parametersAt } from '../src/values/names.ts';

const { expressionRules } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).debugmcp;
const QUICK = { seed: 1, numRuns: 200 };

test('expressions are ranked by their risk', () => {
  for (const [code, risk] of [
    ['items.filter((item) => item.name.includes("a")).length', 'none'],
    ['name === "require(fs).unlinkSync()"', 'none'],
    ['cart.checkout()', 'medium'],
    ['items.push(1)', 'high'],
    ['delete cart.total', 'high'],
    ['globalThis["ev" + "al"]("1")', 'high'],
    ['require("fs").rmSync("x")', 'critical'],
    ['`${process.exit(1)}`', 'critical'],
  ] as const) {
    assert.equal(assess(code, expressionRules).risk, risk, code);
  }
});

test("a map may be fetched from loopback and from the script's origin only", () => {
  const script = new URL('https://cdn.example/app.js');
  const allowed = (url) => mayFetch(new URL(url), script);
  assert.ok(['http://localhost:1/a', 'http://127.0.0.2/a', 'http://[::1]/a', 'https://cdn.example/a'].every(allowed));
  const others = [
    'http://cdn.example/a',
    'https://cdn.example:8443/a',
    'http://127.0.0.1.example/a',
    'ftp://localhost/a',
  ];
  assert.deepEqual(others.filter(allowed), []);
});

test("a file's pattern matches its URL and no longer one", () => {
  const name = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => !/[\\/]|^\.+$/.test(each));
  const holds = (each) => {
    const [path, pattern] = [`/a/${each}`, new RegExp(urlPatternOf(`/a/${each}`))];
    const { href } = pathToFileURL(path);
    return pattern.test(href) && pattern.test(path) && !pattern.test(`${href}x`) && pathOf(href) === path;
  };
  fc.assert(fc.property(name, holds), QUICK);
});

test("a test's pattern matches its title in the file's suites, and no other title", () => {
  const holds = (suite, title) => {
    const pattern = new RegExp(patternFor(title, `describe(${JSON.stringify(`S${suite}`)}, () => {})`));
    return [title, `S${suite} ${title}`].every((each) => pattern.test(each)) && !pattern.test(`also ${title}`);
  };
  fc.assert(fc.property(fc.string(), fc.string(), holds), QUICK);
});

test('parameters are told from keys, defaults and the body', () => {
  for (const [text, names] of [
    ['(a, b = f(c), ...rest) { let d; }', ['a', 'b', 'rest']],
    ['({ key: a, b }, [c]) => d', ['a', 'b', 'c']],
    ['async a => b', ['a']],
    ["(a = ')', /* x */ b) {}", ['a', 'b']],
  ] as const) {
    assert.deepEqual([...parametersAt(`\n  ${text}`, { line: 1, column: 2 })], names, text);
  }
});

test("an inspector's banners go, and whatever the program prints between them stays", (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'banners-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const [ours, other] = ['1', '2'].map((digit) => digit.repeat(36));
  writeFileSync(join(folder, ours), '');
  const banners = (id) => [
    `Debugger listening on ws://127.0.0.1:1/${id}\n`,
    'For help, see: https://nodejs.org/en/docs/inspector\n',
    'Debugger attached.\n',
    'Waiting for the debugger to disconnect...\n',
  ];
  const piece = fc.oneof(fc.constantFrom(...banners(other)), fc.uint8Array()).map((each) => Buffer.from(each));
  const holds = (pieces) => {
    const [listening, help, attached, exit] = banners(ours).map((each) => Buffer.from(each));
    const filter = new BannerFilter(folder);
    const chunks = [listening, help, attached, Buffer.concat([...pieces, exit])];
    return Buffer.concat(chunks.map((chunk) => filter.filter(chunk))).equals(Buffer.concat(pieces));
  };
  fc.assert(fc.property(fc.array(piece), holds), QUICK);
});
