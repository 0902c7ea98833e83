import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { trackedFiles } from '../support.ts';

/** A folder of the host may import only those after it. */
const LAYERS = [
  'cli',
  'mcp',
  'guidance',
  'tools',
  'mirror',
  'start',
  'session',
  'recording',
  'plugins',
  'processes',
  'config',
  'safety',
  'common',
];
const ENGINES = 'debugpy pydevd delve dlv rdbg gdb lldb jdwp netcoredbg cobc v8 cargo'.split(' ');
/** The host's own: what it runs on and reads configs in, and a word of English. */
const OWN_WORDS = new Set(['javascript', 'typescript', 'node', 'nodejs', 'js', 'ts', 'mock', 'go', 'c']);
/** An engine's name, in the one file where it means what the host itself runs on. */
const OWN_RUNTIME = { 'host/src/common/heap.ts': 'v8' };

const read = (file) => readFileSync(file, 'utf8');
const importsOf = (file) =>
  [...read(file).matchAll(/(?:from |import\()'([^']+)'/g)].map(([, path]) =>
    path.startsWith('.') ? join(dirname(file), path) : path,
  );
const hostFiles = trackedFiles('host/src/*.ts');

test("the host's imports point one way, and only mcp/ knows the SDK", () => {
  const layerOf = (file) => LAYERS.indexOf(relative('host/src', file).split('/')[0]);
  for (const file of hostFiles) {
    assert.ok(layerOf(file) >= 0, `${file} is in no layer`);
    for (const imported of importsOf(file)) {
      if (imported.startsWith('host/')) assert.ok(layerOf(imported) >= layerOf(file), `${file} imports ${imported}`);
      if (imported.startsWith('@modelcontextprotocol')) assert.ok(file.startsWith('host/src/mcp/'), file);
      assert.doesNotMatch(imported, /^(plugins\/|plugin-api\/|debugmcp-native)/, file);
    }
  }
});

test('no files of the host or the contract import each other in a circle, types included', () => {
  const clear = new Set();
  const visit = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (clear.has(file) || !file.endsWith('.ts')) return;
    for (const imported of importsOf(file)) visit(imported, [...trail, file]);
    clear.add(file);
  };
  for (const file of [...hostFiles, ...trackedFiles('plugin-api/src/*.ts')]) visit(file, []);
});

test('only session/ reaches an engine or its control', () => {
  for (const file of hostFiles.filter((each) => !each.startsWith('host/src/session/'))) {
    assert.doesNotMatch(read(file), /\.(engine|control|binder|live|requireLive)\b(?!\?\.passed|\.passed)/, file);
  }
});

test('a plugin imports neither the host nor another plugin', () => {
  for (const file of trackedFiles('plugins/*/src/*.ts')) {
    const home = file.split('/').slice(0, 2).join('/');
    for (const imported of importsOf(file).filter((path) =>
      /^(host|plugins|plugin-api)\/|^debugmcp(?!-plugin-api$|-native$)/.test(path),
    )) {
      assert.ok(imported.startsWith(`${home}/`), `${file} imports ${imported}`);
    }
  }
});

test('the host names no language and no engine', () => {
  const manifests = readdirSync('plugins').flatMap(
    (name) => JSON.parse(read(`plugins/${name}/package.json`)).debugmcp ?? [],
  );
  const names = [...manifests.flatMap(({ language, aliases = [] }) => [language, ...aliases]), ...ENGINES];
  const forbidden = new Set(names.filter((name) => !OWN_WORDS.has(name)));
  assert.ok(forbidden.has('cobol'));
  for (const file of hostFiles) {
    const words = read(file)
      .toLowerCase()
      .match(/[a-z\d]+/g);
    assert.deepEqual(
      words.filter((word) => forbidden.has(word) && word !== OWN_RUNTIME[file]),
      [],
      file,
    );
    assert.doesNotMatch(read(file), /language [!=]== '/, file);
  }
});

test('every link in the manual leads somewhere', () => {
  const prose = (file) => read(file).replace(/^(`{3,}).*?^\1/gms, '');
  const anchorsOf = (file) =>
    [...prose(file).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const file of trackedFiles('*.md')) {
    for (const [link, path, anchor] of prose(file)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(file), path) : file;
      assert.ok(existsSync(target), `${file}: ${link}`);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${file}: ${link}`);
    }
  }
});
