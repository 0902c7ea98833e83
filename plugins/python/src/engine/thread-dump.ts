import type { DebugProtocol } from 'debugmcp-plugin-api';

export interface DumpedThread {
  /** It took the signal that asked for the dump. */
  isCurrent: boolean;
  ident: string;
  frames: Omit<DebugProtocol.StackFrame, 'id'>[];
}

/** Reads what Python's `faulthandler` writes. The main thread comes first. */
export function parseThreadDump(text: string): DumpedThread[] {
  const threads: DumpedThread[] = [];
  for (const line of text.split('\n')) {
    const [, kind, ident] = /^(Current thread|Thread) (0x[\da-f]+) /.exec(line) ?? [];
    if (ident) threads.unshift({ isCurrent: kind !== 'Thread', ident, frames: [] });
    const [, path, number, name] = /^ {2}File "(.*)", line (\d+) in (.*)$/.exec(line) ?? [];
    if (path === undefined || name === undefined) continue;
    threads[0]?.frames.push({
      name: unescape(name),
      source: { path: unescape(path) },
      line: Number(number),
      column: 1,
    });
  }
  return threads;
}

function unescape(text: string): string {
  return text.replace(/\\(?:x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4})/g, (code) =>
    String.fromCodePoint(parseInt(code.slice(2), 16)),
  );
}
