import { execFile } from 'node:child_process';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { differential } from 'debugmcp-plugin-api/testing';
import { bothJdks } from './toolchains.ts';

for (const [title, { skip, env, bin }] of await bothJdks()) {
  differential(
    {
      plugin: new URL('..', import.meta.url),
      sample: new URL('fixtures/differential', import.meta.url),
      programs: ['Lifetimes.java', 'Workers.java'],
      async plain({ program, folder }) {
        const classes = join(folder, 'classes');
        await promisify(execFile)(bin('javac'), ['-J-XX:TieredStopAtLevel=1', '-d', classes, program]);
        return { command: bin('java'), args: ['-cp', classes, basename(program, '.java')] };
      },
    },
    { title: `java on ${title}`, skip, env },
  );
}
