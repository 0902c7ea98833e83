import type { Declaration } from 'debugmcp-plugin-api/testing';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.py',
  cannot: ['watchpoints', 'memory', 'disassembly', 'instructionSteps', 'rawCommand'],
  target: ({ way, port }) => {
    const listening = way === 'port' ? ['-Xfrozen_modules=off', '-m', 'debugpy', '--listen', `127.0.0.1:${port}`] : [];
    return { command: 'python3', args: [...listening, 'main.py', 'spin'] };
  },
  expected: { endless: 'any(False for _ in iter(int, 1))' },
  command: 'python3 main.py',
  hasCommonPreviews: true,
  interactive: true,
  child: { program: 'parent.py' },
  test: { program: 'test_sums.py', name: 'test_sum' },
};
