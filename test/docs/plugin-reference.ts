import { readFileSync } from 'node:fs';

const SOURCE = 'plugin-api/src';
const CONTRACT = {
  'The manifest': 'manifest.ts',
  'The hooks': 'plugin.ts',
  'The context': 'context.ts',
  Commands: 'command.ts',
  Recorders: 'recorder.ts',
  'The event file': 'events.ts',
  'The plan': 'plan.ts',
  'Requests and events': 'dap/types.ts',
};
const COMMENT = String.raw`(?:/\*\*((?:(?!\*/).)*)\*/\s*)?`;

const read = (file: string) => readFileSync(`${SOURCE}/${file}`, 'utf8');
const prose = (comment = '') =>
  comment
    .replace(/^\s*\* ?/gm, '')
    .replace(/\s+/g, ' ')
    .trim();
const code = (text: string) => `\`${text.replace(/\s+/g, ' ').replaceAll('|', '\\|')}\``;
const table = (title: string, rows: string[][]) =>
  [[title, 'Meaning'], ['-', '-'], ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** The contract's types with their comments. It leans on the layout that Prettier gives the source. */
export function pluginReference(): string {
  const parts = Object.entries(CONTRACT).map(([title, file]) => [`## ${title}`, ...declarationsIn(read(file))]);
  return [...parts.flat(), '## Helpers', helpers()].join('\n\n');
}

function declarationsIn(source: string): string[] {
  const pattern = new RegExp(`^${COMMENT}export (?:interface (\\w+)([^{]*)\\{\\n(.*?)^\\}|type (\\w+)(.*?);$)`, 'gms');
  return [...source.matchAll(pattern)].flatMap(([, comment, name, heading, body, alias, definition]) => {
    const base = /(?<!Tools )extends (.*)/s.exec(heading ?? '')?.[1];
    const introduction = [prose(comment), base && `It extends ${code(base.trim())}.`].filter(Boolean).join(' ');
    return [`### ${name ?? alias}`, introduction, name ? membersOf(body) : code(`${alias}${definition}`)];
  });
}

function membersOf(body: string): string {
  const members = body.matchAll(new RegExp(`^  ${COMMENT}(\\w.*?);$(?!\\n   )`, 'gms'));
  return table(
    'Member',
    [...members].map(([, comment, member]) => [code(member), prose(comment)]),
  );
}

function helpers(): string {
  const exported = [...read('index.ts').matchAll(/^export (?:\*|\{(.*?)\}) from '\.\/(.*?)';/gms)];
  const rows = exported.flatMap(([, names, file]) =>
    [...read(file).matchAll(new RegExp(`^${COMMENT}export (?:async )?(?:function|class) (\\w+)`, 'gms'))]
      .filter(([, comment, name]) => comment && (!names || names.split(/\W+/).includes(name)))
      .map(([, comment, name]) => [code(name), prose(comment)]),
  );
  return table('Export', rows);
}
