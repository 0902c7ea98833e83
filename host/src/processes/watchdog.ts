import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { log } from '../common/log.ts';
import { CHILDREN_SCRIPT } from './process-table.ts';

/** How long an engine may take to let go of an attached target. */
export const DETACH_TIMEOUT_MS = 3000;

/**
 * Keeps a list of what the host holds, from lines such as `+p123` and `-d/tmp/x` on its stdin. That pipe
 * closes however the host ends, and the script then ends what is still listed. It is a shell because a
 * second Node would cost 45 MB. The script is fixed text: what it reads is only ever data.
 */
const SCRIPT = `
set -f
trap '' HUP INT TERM
nl='
'
held=$nl
while IFS= read -r line; do
  item=\${line#?}
  case $line in
    +*) held=$held$item$nl ;;
    -*) case $held in *"$nl$item$nl"*) held=\${held%%"$nl$item$nl"*}$nl\${held#*"$nl$item$nl"} ;; esac ;;
  esac
done
end_tree() {
  kill -STOP "$1"
  for child in $(${CHILDREN_SCRIPT}); do end_tree "$child"; done
  kill -KILL -"$1" "$1"
}
IFS=$nl
for item in $held; do case $item in p*) end_tree "\${item#p}" ;; esac; done
tenths=${DETACH_TIMEOUT_MS / 100}
for item in $held; do case $item in w*)
  while [ $tenths -gt 0 ] && kill -0 "\${item#w}"; do sleep 0.1; tenths=$((tenths - 1)); done
  end_tree "\${item#w}" ;;
esac; done
for item in $held; do case $item in d*) rm -rf -- "\${item#d}" ;; esac; done
`;

let pipe: Socket | undefined;

export function startWatchdog(): void {
  if (pipe) return;
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'debugmcp-watchdog'], {
    detached: true,
    cwd: '/',
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const report = (error: Error): void => log('error', `The watchdog failed: ${error.message}`);
  shell.on('error', report).unref();
  pipe = (shell.stdin as Socket).on('error', report).unref();
}

/** Puts an item on the watchdog's list. Returns the way to take it off. */
export function guard(item: string): () => void {
  startWatchdog();
  pipe?.write(`+${item}\n`);
  return () => void pipe?.write(`-${item}\n`);
}
