// A real MCP client finds the bug in bugs/javascript/cart.mjs, printing each call and reply.
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

interface Report {
  context: { lineContent: string };
  locals: { name: string; value: string }[];
  origin: { code: string; file: string; line: number }[];
}

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const client = new Client({ name: 'demo', version: '1.0.0' });
await client.connect(
  new StdioClientTransport({
    command: process.execPath,
    args: [pathOf('../host/dist/debugmcp.js')],
    cwd: pathOf('bugs/javascript'),
  }),
);

async function call(name: string, args: Record<string, unknown> = {}): Promise<Report> {
  console.log(`\n→ ${name} ${JSON.stringify(args)}`);
  const { content, isError } = await client.callTool({ name, arguments: args });
  const [{ text }] = content as [{ text: string }];
  console.log(`← ${text}`);
  if (isError) throw new Error(`${name} failed.`);
  return JSON.parse(text) as Report;
}

const numberIn = ({ locals }: Report, name: string): number => Number(locals.find((each) => each.name === name)?.value);

try {
  const { origin } = await call('record_run', { command: 'node --test cart.test.mjs' });
  const made = origin.find(({ code, file }) => file === 'cart.mjs' && code.startsWith('subtotal ='));
  if (!made) throw new Error('The recording does not show where the subtotal was made.');

  // One call was enough. These watch the same line go wrong in a live program.
  const before = await call('start_debugging', {
    command: 'node cart.mjs',
    breakpoints: [{ file: made.file, line: made.line, hitCondition: '2' }],
  });
  const after = await call('step_over');
  await call('close_debug_session');

  const expected = numberIn(before, 'subtotal') + numberIn(before, 'lineTotal');
  const actual = numberIn(after, 'subtotal');
  if (actual === expected) throw new Error('The example has lost its bug.');
  console.log(`\nFound: "${before.context.lineContent.trim()}" left subtotal at ${actual}, where ${expected} was due.`);
} finally {
  await client.close();
}
