import { userPluginFolder } from '../config/own-folders.ts';
import type { Catalog } from '../plugins/catalog.ts';
import type { Found } from '../plugins/discovery.ts';
import { installedIn, specsIn } from '../plugins/install/user-folder.ts';
import type { Origin } from '../plugins/directories.ts';

export interface Row {
  name: string;
  version?: string;
  language?: string;
  origin?: Origin;
  state: 'active' | 'refused' | 'waiting for trust' | 'unused';
  reason?: string;
}

const COLUMNS = ['name', 'version', 'language', 'origin', 'state'] as const;

/** What the config chooses, then what the user added and it does not. */
export function pluginRows({ usable, refused }: Catalog): Row[] {
  const chosen = [
    ...usable.map((found) => rowOf(found, 'active')),
    ...refused.map((found) => rowOf(found, found.waitsForTrust ? 'waiting for trust' : 'refused')),
  ];
  const unused = Object.keys(specsIn(userPluginFolder())).flatMap((name) => {
    const copies = chosen.filter((row) => row.name === name);
    if (copies.some(({ origin }) => origin === 'user')) return [];
    const refusal = copies[0]
      ? `the config chooses its ${copies[0].origin} copy`
      : "the config does not choose it. List it in the config's `plugins`";
    return [rowOf({ ...installedIn(userPluginFolder(), name), origin: 'user', refusal }, 'unused')];
  });
  return [...chosen, ...unused];
}

export function formatRows(rows: Row[]): string {
  const lines = [
    COLUMNS.map((column) => column.toUpperCase()),
    ...rows.map(({ reason, ...row }) => {
      const shown = { ...row, state: reason ? `${row.state}: ${reason}` : row.state };
      return COLUMNS.map((column) => shown[column] ?? '-');
    }),
  ];
  const widths = COLUMNS.map((_, index) => Math.max(...lines.map((cells) => cells[index]?.length ?? 0)));
  const pad = (cell: string, index: number): string => cell.padEnd(widths[index] ?? 0);
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd()).join('\n');
}

function rowOf({ name, version, manifest, origin, refusal }: Found, state: Row['state']): Row {
  return { name, version: version || undefined, language: manifest?.language, origin, state, reason: refusal };
}
