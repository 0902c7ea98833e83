import { listProc, readProc } from 'debugmcp-plugin-api';

const POLL_MS = 10;
/** Time for LLDB to give a better reason, if the stub has ended over one. */
const GRACE_MS = 700;

/** If its lldb-server dies in the midst of a start, LLDB sits out the timeout of every packet that it had yet to send. */
export async function whileStubLives<T>(enginePid: number, starting: Promise<T>): Promise<T> {
  if (process.platform !== 'linux') return starting;
  let timer: NodeJS.Timeout | undefined;
  const death = new Promise<never>((_, reject) => {
    const look = (known?: string): void => {
      const stub = known ?? childrenOf(enginePid).find(isStub);
      if (known && !isStub(known)) timer = setTimeout(reject, GRACE_MS, new Error("LLDB's helper, lldb-server, died"));
      else timer = setTimeout(look, POLL_MS, stub);
    };
    look();
  });
  return Promise.race([starting, death]).finally(() => clearTimeout(timer));
}

function isStub(pid: string): boolean {
  return readProc(Number(pid), 'comm')?.startsWith('lldb-server') ?? false;
}

function childrenOf(pid: number): string[] {
  return (listProc(pid, 'task') ?? []).flatMap(
    (thread) => readProc(pid, `task/${thread}/children`)?.match(/\d+/g) ?? [],
  );
}
