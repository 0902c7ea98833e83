import type { Declaration } from 'debugmcp-plugin-api/testing';
import { spinning } from '../../native/test/target.ts';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.rs',
  cannot: [],
  hasCommonPreviews: true,
  test: { program: 'checks.rs', name: 'adds' },
  expected: { endless: 'forever()' },
  command: 'rustc -g --edition=2021 main.rs -o "$PWD-main" && "$PWD-main"',
  interactive: true,
  target: spinning('rustc', '-g', '--edition=2021', 'main.rs'),
};
