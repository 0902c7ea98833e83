import { dirname } from 'node:path';
import { differential } from 'debugmcp-plugin-api/testing';
import { buildBinary } from './binaries.ts';
import { goToolchain } from './toolchains.ts';

differential(
  {
    plugin: new URL('..', import.meta.url),
    sample: new URL('fixtures/differential', import.meta.url),
    programs: ['locks/main.go', 'lifetimes/main.go'],
    plain: async ({ program, folder, env }) => ({
      command: await buildBinary(dirname(program), folder, env),
      args: [],
    }),
  },
  await goToolchain(),
);
