// Modules of Python's standard library, each with a few lines that use it.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { newest } from '../toolchains.ts';

export const goal = 0.98;
export const env = async () => (await newest()).env;

/** An operand that the line tests first. A private name that is not found is the debugger's failure. */
const isProgramsOwn = (error: string): boolean =>
  /\b(AttributeError|IndexError|KeyError|TypeError|ValueError|ZeroDivisionError): /.test(error) &&
  !/attribute '__\w*[^_]'|super/.test(error);

const using =
  (modules: string[], ...program: string[]) =>
  async (folder: string): Promise<Sweep> => {
    const finder = fileURLToPath(new URL('sites.py', import.meta.url));
    const sites = JSON.parse(execFileSync((await newest()).bin('python3'), [finder, ...modules], { encoding: 'utf8' }));
    const scriptPath = join(folder, 'swept.py');
    await writeFile(scriptPath, program.join('\n'));
    return { launch: { scriptPath, dapLaunchArgs: { justMyCode: false } }, sites, isProgramsOwn };
  };

export const programs = {
  configparser: using(
    ['configparser'],
    'import configparser, io',
    'parser = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())',
    'parser.read_string("[a]\\nx = 1\\n# note\\ny = ${x}2\\n  more\\n[b]\\nz = ${a:x}")',
    'parser["c"] = {"on": "yes"}',
    'parser.getint("b", "z"), parser["c"].getboolean("on"), parser.items("a"), parser.write(io.StringIO())',
  ),
  'difflib and fractions': using(
    ['difflib', 'fractions'],
    'import difflib, fractions',
    'old, new = ["one\\n", "two\\n", "three\\n"], ["ore\\n", "three\\n", "emu\\n"]',
    'difflib.HtmlDiff().make_table(old, new), list(difflib.unified_diff(old, new))',
    'third = fractions.Fraction("1/3")',
    'f"{third * 2 + 0.5 - third ** 2} {third:.3f}", third.limit_denominator(2), round(third, 2), hash(third)',
  ),
  asyncio: using(
    ['asyncio.tasks', 'asyncio.locks', 'asyncio.queues', 'asyncio.taskgroups'],
    'import asyncio',
    'async def main():',
    '  queue, lock = asyncio.Queue(1), asyncio.Lock()',
    '  async def put(n):',
    '    async with lock: await queue.put(n)',
    '  async with asyncio.TaskGroup() as group:',
    '    tasks = [group.create_task(put(n)) for n in range(3)]',
    '    await asyncio.gather(*(queue.get() for _ in tasks))',
    '    await asyncio.wait(tasks), await asyncio.shield(asyncio.sleep(0.01))',
    'asyncio.run(main())',
  ),
};
