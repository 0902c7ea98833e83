import type { Declaration } from 'debugmcp-plugin-api/testing';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.cjs',
  cannot: ['watchpoints', 'memory', 'disassembly', 'instructionSteps', 'rawCommand'],
  expected: { endless: '(() => { for (;;); })()' },
  child: { program: 'parent.cjs' },
  command: 'node main.cjs',
  hasCommonPreviews: true,
  interactive: true,
  test: { program: 'sum.test.cjs', name: 'adds (1 + 1)' },
  target: ({ way, port }) => ({
    command: process.execPath,
    args: [`--inspect${way === 'pid' ? '-port' : ''}=127.0.0.1:${port}`, 'main.cjs', 'spin'],
  }),
};
