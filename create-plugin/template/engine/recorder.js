// A small recorder. It only writes events: the host answers every question from them.
// `RecordedEvent` in debugmcp-plugin-api has the format. A real one also buffers, and backs off from hot code.
import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';

const PREVIEW = { customInspect: false, compact: true, breakLength: Infinity, depth: 1, maxArrayLength: 8 };
const ROOM_FOR_THE_END = 10_000;

/** Gives the toy's observer, or nothing if the program is not to be recorded. */
export function startRecorder({ folder, exclude, maxBytes }, toy, path) {
  if (exclude.some((pattern) => new RegExp(pattern).test(path))) return undefined;
  const file = openSync(join(folder, `${process.pid}.events`), 'wx', 0o600);
  let room = maxBytes - ROOM_FOR_THE_END;
  const write = (...event) => (room -= writeSync(file, `${JSON.stringify(event)}\n`));
  const note = (...event) => {
    if (room > 0 && write(...event) <= 0) write('notice', { reason: 'The recording is full' });
  };

  write('recording', 1, { language: 'toy', name: 'main', pid: process.pid, startedAt: Date.now() });
  write('file', 1, path);
  const statements = declare(toy, write);
  process.on('exit', () => write('end'));

  // An identity is how the host follows an object from one name to another.
  const identities = new WeakMap();
  let objects = 0;
  const preview = (value) => {
    if (typeof value !== 'object' || value === null) return inspect(value, PREVIEW);
    if (!identities.has(value)) identities.set(value, ++objects);
    return [inspect(value, PREVIEW), identities.get(value)];
  };
  const pairs = ({ variables }, names) =>
    names.filter((name) => Object.hasOwn(variables, name)).flatMap((name) => [name, preview(variables[name])]);

  let calls = 0;
  return {
    call(frame, caller) {
      frame.id = ++calls;
      note('c', frame.id, frame.firstLine, caller?.id ?? 0, Object.values(frame.variables).map(preview));
    },
    before: (frame) => note('s', frame.id, frame.line, ...pairs(frame, statements.get(frame.line).reads)),
    after: (frame) => note('w', frame.id, ...pairs(frame, statements.get(frame.line).writes)),
    return: (frame, value) => note('r', frame.id, preview(value)),
    throw(frame, error, caller) {
      const exception = [String(error), preview(Object(error))[1]];
      note('x', frame.id, exception);
      if (!caller) write('failure', { text: exception[0], exception: exception[1] });
    },
  };
}

/** Writes what is known without running. Here a statement's id is its line, and a function's the first line of its body. */
function declare(toy, write) {
  const { lines } = toy;
  const statements = new Map();
  const blocks = [{ fn: 1 }];
  write('function', 1, { name: 'main', file: 1, line: 1, endLine: lines.length, params: [], kind: 'module' });
  lines.forEach((text, index) => {
    const line = index + 1;
    const [{ fn, parent }] = blocks;
    const [, name, params] = /^def (\w+)\((.*)\)$/.exec(text) ?? [];
    if (name) {
      write('function', line + 1, { name, file: 1, line, endLine: toy.endOf(line), params: namesIn(params) });
      blocks.unshift({ fn: line + 1 });
    } else if (text === 'end') blocks.shift();
    else if (text) {
      const [, written, rest] = /^(?:(\w+) = )?(.*)$/.exec(text);
      const kind = { while: 'loop', return: 'return', throw: 'throw' }[text.split(' ')[0]];
      statements.set(line, { fn, line, kind, parent, reads: namesIn(rest), writes: written ? [written] : [] });
      write('statement', line, statements.get(line));
      if (kind === 'loop') blocks.unshift({ fn, parent: line });
    }
  });
  return statements;
}

function namesIn(code) {
  const names = code.replace(/'.*?'|^(while|return|throw|call) /g, '').match(/(?<![.\w])[a-z_]\w*(?![\w(])/gi);
  return [...new Set(names)];
}
