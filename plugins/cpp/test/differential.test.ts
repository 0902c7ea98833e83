import { execFileSync } from 'node:child_process';
import { differential, type Differential } from 'debugmcp-plugin-api/testing';
import { engines } from '../../native/test/toolchains.ts';

const declaration: Differential = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/differential', import.meta.url),
  programs: ['objects.cpp', 'processes.c'],
  plain({ program, env }) {
    execFileSync(program.endsWith('.c') ? 'cc' : 'c++', [program, '-pthread', '-o', `${program}.out`], { env });
    return { command: `${program}.out`, args: [] };
  },
};

for (const setting of await engines()) differential(declaration, setting);
