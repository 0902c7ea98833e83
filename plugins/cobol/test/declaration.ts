import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Declaration } from 'debugmcp-plugin-api/testing';
import { cobc } from './toolchains.ts';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'kit.cob',
  cannot: ['returnValues', 'attachByPort', 'tests', 'disassembly', 'instructionSteps', 'rawCommand'],
  names: { add: 'ADD-UP', a: 'WS-A', b: 'WS-B', sum: 'WS-SUM', i: 'WS-I', total: 'WS-TOTAL', items: 'WS-ITEM' },
  expected: {
    condition: 'ws-b = 3',
    crash: /module 'boom' not found/,
    memory: { address: 'WS-ITEM (2)', hex: '0a00' },
  },
  command: 'COB_CC=gcc cobc -x -free kit.cob -o "$PWD-kit" && "$PWD-kit"',
  hasCommonPreviews: true,
  interactive: true,
  target({ folder, env }) {
    const built = `${folder}-built`;
    const command = join(built, 'kit');
    mkdirSync(built, { recursive: true });
    if (!existsSync(command)) cobc(['-x', '-free', join(folder, 'kit.cob')], built, env);
    return { command, args: ['spin'] };
  },
};
