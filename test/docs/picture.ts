// Draws docs/run.svg from a real session. `npm run picture` runs it.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { TestHost } from 'debugmcp-plugin-api/testing';

const CALLS: [string, object][] = [['record_run', { command: 'node --test cart.test.mjs' }]];
const [WRAP_AT, CHARACTER, LINE, MARGIN] = [116, 7.3, 17, 16];
const COLOURS = { back: '#0d1117', call: '#7ee787', key: '#79c0ff', text: '#e6edf3' };

/** JSON with bare keys, which is easier on a person's eyes. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, each]) => `${key}: ${inline(each)}`);
  return `{${members.join(', ')}}`;
}

/** A member on a line, or over several when it is too wide. */
function linesOf(label: string, value: unknown, indent: string): string[] {
  const whole = `${indent}${label}${inline(value)}`;
  if (whole.length <= WRAP_AT || typeof value !== 'object') return [whole];
  const parts = Object.entries(value).flatMap(([key, each]) =>
    linesOf(Array.isArray(value) ? '- ' : `${key}: `, each, label ? `${indent}  ` : indent),
  );
  return label ? [`${indent}${label}`, ...parts] : parts;
}

function draw(line: string, row: number): string {
  const x = Math.round(MARGIN + Math.max(line.search(/\S/), 0) * CHARACTER);
  const text = line.trim().replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll(' ', '\u00a0');
  const isCall = line.startsWith('→');
  const content = isCall ? text : text.replace(/^\w+:/, `<tspan fill="${COLOURS.key}">$&</tspan>`);
  return `<text x="${x}" y="${MARGIN + LINE * (row + 1)}" fill="${isCall ? COLOURS.call : COLOURS.text}">${content}</text>`;
}

const env = { MCP_WORKSPACE_ROOT: resolve('examples/bugs/javascript'), MCP_CLIENT_ROOT: '/shop' };
const host = await TestHost.start({ env });
const lines: string[] = [];
try {
  for (const [tool, args] of CALLS) {
    // The runner's own output would take half of the picture.
    const { output: _output, ...reply } = await host.call(tool, args);
    lines.push(`→ ${tool} ${inline(args)}`, ...linesOf('', reply, '  '), '');
  }
} finally {
  await host.close();
}
const size = `width="${Math.ceil(WRAP_AT * CHARACTER) + 2 * MARGIN}" height="${LINE * lines.length + 2 * MARGIN}"`;
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="ui-monospace, Menlo, Consolas, monospace" font-size="12">`,
  `<rect ${size} rx="8" fill="${COLOURS.back}"/>`,
  ...lines.map(draw),
  '</svg>\n',
];
writeFileSync('docs/run.svg', svg.join('\n'));
