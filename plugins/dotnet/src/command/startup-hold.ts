// A runtime that is paused at its diagnostic port prints a notice after five seconds, and the engine may take longer to
// build. So it is resumed into the wait for a debugger that it enters in silence if two semaphores exist.
import { writeFileSync } from 'node:fs';
import { dismissDebugger, RESCUED_VERSIONS } from '../engine/rescue.ts';
import { readProc, removeFiles, runtimeFiles, runtimeVersionOf, tempFolderOf } from '../engine/runtime-files.ts';

export interface StartupHold {
  /** The engine has attached, and has let the runtime go on. */
  finish(): void;
  /** Lets it go on without a debugger, unless the hold has finished. */
  release(): Promise<void>;
}

const SEMAPHORE = { size: 32, sharing: 8 };
/** How glibc marks a semaphore that processes share. musl leaves the field zero. */
const GLIBC_SHARED = 128;

/** Whether it would wait, and could be let go again. */
export function canHold(pid: number): boolean {
  const waits = !readProc(pid, 'environ').includes('_EnableDiagnostics_Debugger=0');
  return waits && RESCUED_VERSIONS.includes(runtimeVersionOf(pid) ?? 0);
}

export function holdForDebugger(pid: number): StartupHold {
  const files = runtimeFiles(pid, tempFolderOf(pid));
  const semaphores = [files.mayContinue, files.started];
  const unposted = Buffer.alloc(SEMAPHORE.size);
  if (!readProc(pid, 'maps').includes('/ld-musl')) unposted.writeInt32LE(GLIBC_SHARED, SEMAPHORE.sharing);
  for (const file of semaphores) writeFileSync(file, unposted, { flag: 'wx', mode: 0o600 });

  let isHeld = true;
  const finish = (): void => {
    isHeld = false;
    removeFiles(semaphores);
  };
  return {
    finish,
    async release() {
      if (!isHeld) return;
      try {
        // The start time in the name tells the process from a later one with its id.
        if (runtimeFiles(pid, undefined).started !== files.started) return;
        writeFileSync(files.mayContinue, Buffer.from([1]), { flag: 'r+' });
        // A wait that is interrupted reads the value again.
        process.kill(pid, 'SIGSTOP');
        process.kill(pid, 'SIGCONT');
        await dismissDebugger(files);
      } catch {
        // The process has ended.
      } finally {
        finish();
      }
    },
  };
}
