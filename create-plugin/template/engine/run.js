// Runs a Toy program with no debugger, as the language's own command would: node run.js PROGRAM [ARGUMENT...]
import { readFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { startRecorder } from './recorder.js';
import { Toy } from './toy.js';

const [program, ...args] = process.argv.slice(2);
let input;
const toy = new Toy(readFileSync(program, 'utf8'), {
  args,
  input: () => (input ??= readFileSync(0, 'utf8').split('\n')).shift(),
  print: (text) => writeSync(1, `${text}\n`),
  warn: (text) => writeSync(2, `${text}\n`),
  exit: (code) => process.exit(code),
});
if (process.env.TOY_RECORDER) toy.observer = startRecorder(JSON.parse(process.env.TOY_RECORDER), toy, resolve(program));
try {
  const lines = toy.run();
  while (!lines.next().done);
} catch (error) {
  writeSync(2, `${String(error)}\n`);
  process.exitCode = 1;
}
