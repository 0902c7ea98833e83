import { execFileSync } from 'node:child_process';
import { differential, type Differential } from 'debugmcp-plugin-api/testing';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';

const declaration: Differential = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/differential', import.meta.url),
  programs: ['main.rs'],
  plain({ program, env }) {
    execFileSync('rustc', ['--edition=2021', program, '-o', `${program}.out`], { env });
    return { command: `${program}.out`, args: [] };
  },
};

for (const setting of await engines(await rust())) differential(declaration, setting);
