import { dirname } from 'node:path';
import type { Declaration } from 'debugmcp-plugin-api/testing';
import { buildBinary, underDelve } from './binaries.ts';

let built: Promise<string> | undefined;

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.go',
  cannot: [],
  expected: { endless: 'forever()' },
  command: 'go run .',
  interactive: true,
  hasCommonPreviews: true,
  test: { program: 'main_test.go', name: 'TestAdd' },
  async target({ way, port, folder, env }) {
    const binary = await (built ??= buildBinary(folder, dirname(folder), env));
    return way === 'pid' ? { command: binary, args: ['spin'] } : underDelve(binary, port, 'spin');
  },
};
