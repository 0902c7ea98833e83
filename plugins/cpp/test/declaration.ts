import type { Declaration } from 'debugmcp-plugin-api/testing';
import { spinning } from '../../native/test/target.ts';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.cpp',
  cannot: ['tests'],
  expected: { endless: 'forever()' },
  command: 'g++ -g main.cpp -o "$PWD-main" && "$PWD-main"',
  hasCommonPreviews: true,
  interactive: true,
  target: spinning('g++', '-g', 'main.cpp'),
};
