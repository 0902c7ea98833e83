import { readProc } from 'debugmcp-plugin-api';

/** Among the fields that follow the command's name. */
const EXIT_FIELD = 49;

/** How a process on this machine ended, in Delve's terms, for as long as nobody has collected that. Linux only. */
export function unreapedStatus(pid: number): number | undefined {
  const fields = readProc(pid, 'stat')
    ?.replace(/^.*\) /s, '')
    .split(' ');
  if (fields?.[0] !== 'Z') return undefined;
  const status = Number(fields[EXIT_FIELD]);
  const signal = status & 0x7f;
  return signal ? -signal : status >> 8;
}
