import type { Declaration } from 'debugmcp-plugin-api/testing';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'main.rb',
  cannot: ['attachByPid', 'watchpoints', 'memory', 'disassembly', 'instructionSteps', 'rawCommand'],
  expected: { endless: 'loop {}' },
  command: 'ruby main.rb',
  hasCommonPreviews: true,
  interactive: true,
  test: { program: 'add_test.rb', name: 'test_add' },
  target: ({ port, env }) => ({
    command: env.RDBG_PATH ?? 'rdbg',
    args: ['--open', '--nonstop', '--host', '127.0.0.1', '--port', String(port), 'main.rb', 'spin'],
    ready: /(?=.*can attach)(?=.*tick)/s,
  }),
};
