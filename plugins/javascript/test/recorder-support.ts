import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { after } from 'node:test';
import { lines, write } from '../../../test/support.ts';

const { default: plugin } = await import('../dist/index.js');
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'recorder-')));
after(() => rmSync(scratch, { recursive: true, force: true }));

/** A folder with these files, in which Node runs plainly or recorded, with no server between. */
export function project(files: Record<string, string | string[]>, packages: Record<string, string> = {}) {
  const folder = mkdtempSync(join(scratch, 'naïve '));
  for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) {
    write({ folder }, name, typeof text === 'string' ? text : lines(...text));
  }
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  for (const [name, from] of Object.entries(packages)) {
    symlinkSync(join(from, 'node_modules', name), join(folder, 'node_modules', name));
  }

  function plain(args: string[], more = {}) {
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined, NO_COLOR: '1', ...more };
    const options = { cwd: folder, env, encoding: 'utf8', timeout: 170_000 } as const;
    const { stdout, stderr, status, signal } = spawnSync(process.execPath, args, options);
    return { stdout, stderr, status, signal };
  }

  async function record(args: string[], { env = {}, ...request }: Record<string, unknown> = {}) {
    const events = mkdtempSync(join(scratch, 'events-'));
    const defaults = { roots: [folder], include: [], exclude: [], maxBytes: 1 << 26, deadline: Date.now() + 1e6 };
    const { set, prepend } = await plugin.recorder.prepare({ ...defaults, folder: events, ...request });
    const result = plain(args, { ...env, ...set, NODE_OPTIONS: prepend[0].value });
    const texts = readdirSync(events).map((name) => readFileSync(join(events, name), 'utf8'));
    const all = texts.map(readEvents);
    const [calls, tests, others] = ['calls', 'tests', 'others'].map((key) => all.flatMap((each) => each[key]));
    const named = (name: string) => calls.filter(({ fn }) => fn.name === name);
    const of = (kind: string) => others.filter(([each]) => each === kind).map((event) => event.slice(1));
    return { result, texts, calls, tests, named, of };
  }
  return { folder, plain, record };
}

/** Reads one file, and checks that whatever has an id comes before its use, and that nothing follows a call's end. */
function readEvents(text: string) {
  const [files, functions, statements, calls, tests] = Array.from({ length: 5 }, () => new Map());
  const others = [];
  const shown = (value) => (Array.isArray(value) ? value[0] : value);
  const known = (table: Map<number, object>, id: number) => table.get(id) ?? assert.fail(`${id} is not declared`);
  for (const line of text.split('\n').slice(0, -1)) {
    const event = JSON.parse(line);
    const [kind, id, ...rest] = event;
    const call = /^[swryxo]$/.test(kind) && known(calls, id);
    assert.ok(!call?.hasEnded, line);
    if (kind === 'file') files.set(id, basename(rest[0]));
    else if (kind === 'function') functions.set(id, { ...rest[0], file: known(files, rest[0].file) });
    else if (kind === 'statement') statements.set(id, { ...rest[0], fn: known(functions, rest[0].fn) });
    else if (kind === 'test') tests.set(id, { ...rest[0] });
    else if (kind === 'result') known(tests, id).outcome = rest[0];
    else if (kind === 'failure' && id.test) known(tests, id.test).failure = id;
    else if (kind === 'c') {
      const [fn, parent] = [known(functions, rest[0]), rest[1] ? known(calls, rest[1]) : undefined];
      const args = Object.fromEntries(fn.params.map((name, index) => [name, shown(rest[2][index])]));
      const newest = [...tests.values()].findLast(({ outcome }) => !outcome);
      const test = tests.get(rest[3]?.test) ?? (parent ? parent.test : newest);
      calls.set(id, { ...rest[3], fn, parent, args, test, lines: [], writes: [], yields: [] });
    } else if (kind === 's') call.lines.push(known(statements, rest[0]).line);
    else if (kind === 'w') call.writes.push(`${call.lines.at(-1)}: ${rest.map(shown).join(' ')}`);
    else if (kind === 'y') call.yields.push(shown(rest[0]));
    else if (kind === 'r') Object.assign(call, { hasEnded: true, value: shown(rest[0]) });
    else if (kind === 'x')
      Object.assign(call, {
        hasEnded: true,
        error: shown(rest[0]),
        identity: Array.isArray(rest[0]) ? rest[0][1] : undefined,
      });
    else others.push(event);
  }
  return { calls: [...calls.values()], tests: [...tests.values()], others };
}
