// Only WMI tells a process's parent. The script host reaches it at once, where PowerShell takes a second, and wmic is gone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addAbortSignal } from 'node:stream';

export interface ProcessRow {
  pid: number;
  /** It stays when the parent has ended, and may be another process's id by then. */
  parent: number;
  name: string;
  /** In milliseconds since 1970. Wine does not tell it. */
  createdAt?: number;
}

const SCRIPT = `// debugmcp lists processes with this, to end those that a debugged program has started.
var all = new ActiveXObject('WbemScripting.SWbemLocator').ConnectServer('.', 'root\\\\cimv2')
  .ExecQuery('select ProcessId, ParentProcessId, Name, CreationDate from Win32_Process');
function read(row, name) {
  try { return row.Properties_.Item(name).Value; } catch (error) { return null; }
}
var lines = [];
for (var index = 0; index < all.Count; index++) {
  var row = all.ItemIndex(index);
  lines.push([read(row, 'ProcessId'), read(row, 'ParentProcessId'), escape(read(row, 'Name')), read(row, 'CreationDate')].join(' '));
}
WScript.Echo(lines.concat('end').join('\\n'));
`;
const TIMEOUT_MS = 30_000;

/** The script is written into `folder`. Rejects where a policy has turned the script host off. */
export async function listProcesses(cscript: string, folder: string): Promise<ProcessRow[]> {
  const script = join(folder, 'list-processes.js');
  await writeFile(script, SCRIPT);
  // The engine is named, because an editor may have taken over the file's ending.
  const child = spawn(cscript, ['//Nologo', script, '//E:JScript'], {
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
    timeout: TIMEOUT_MS,
  });
  await once(child, 'spawn');
  let listing = '';
  // A service that it has started may keep the pipe open.
  for await (const chunk of addAbortSignal(AbortSignal.timeout(TIMEOUT_MS), child.stdout)) {
    if (/^end\b/m.test((listing += String(chunk)))) break;
  }
  const rows = parseProcesses(listing);
  const own = rows.findIndex(({ pid }) => pid === process.pid);
  if (own < 0) throw new Error(`cscript listed no processes: ${listing.trim().slice(0, 200)}`);
  // Without times, the order shows which processes are older than this one.
  return rows[own]?.createdAt === undefined ? rows.slice(own) : rows;
}

export function parseProcesses(listing: string): ProcessRow[] {
  return [...listing.matchAll(/^(\d+) (\d+) (\S*) ?(\S*)/gm)].map(([, pid, parent, name = '', time = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    name: unescape(name).replace(/\.exe$/i, ''),
    createdAt: parseTime(time),
  }));
}

/** WMI writes the local time, and then its distance from UTC in minutes, as in `20260131235959.123456+060`. */
function parseTime(text: string): number | undefined {
  const [, year, month, day, hour, minute, second, offset] =
    /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d\.\d{3})\d*([+-]\d+)$/.exec(text) ?? [];
  if (!offset) return undefined;
  return Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`) - Number(offset) * 60_000;
}
