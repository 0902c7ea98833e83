// The agent sends each class that may be the user's, and gets it back rewritten. Agent.java has the other end.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { digest, type RecordRequest } from 'debugmcp-plugin-api';
import { Reader } from '../class-file.ts';
import type { Launcher } from '../command/hook.ts';
import type { UserCode } from '../command/user-code.ts';
import { remember } from '../lazy.ts';
import { u4 } from '../rewriter/assembler.ts';
import { ClassRewriter, HOOKS } from './class-rewriter.ts';
import type { Table } from './probes.ts';

export interface Subject {
  /** Of the process. */
  name: string;
  pid: number;
  code: UserCode | undefined;
}

/** Serves one JVM until the run ends. Each message is its length and its bytes. An empty one asks for the settings. */
export async function serveClasses(
  path: string,
  subject: Subject,
  request: RecordRequest,
  signal: AbortSignal,
): Promise<void> {
  const { name, pid, code } = subject;
  const rewriter = new ClassRewriter(request, async (key) => code?.sources.find(key));
  const header = ['recording', 1, { language: 'java', name, pid, startedAt: Date.now(), wakeSignal: 'SIGURG' }];
  const wanted = [...(code?.packages ?? []), ...Object.keys(HOOKS), ...(request.include.length > 0 ? ['*'] : [])];
  const settings = [
    `${request.folder}/java-${pid}-${digest(path)}.events`,
    request.maxBytes,
    `${JSON.stringify(header)}\n`,
    wanted.map((each) => each.replaceAll('.', '/')),
  ];
  // Another agent may have a class transformed again, and several loaders may load it.
  const answers = new Map<string, Promise<Buffer>>();
  const told = new Set<string>();
  const answer = async (message: Buffer): Promise<Buffer> => {
    const input = new Reader(message);
    const location = decodeURIComponent(
      input
        .block()
        .toString()
        .replace(/%(?![0-7][\da-f]|[89a-f][\da-f])/gi, '%25'),
    );
    const { bytes, path: source = '', functions, notices } = await rewriter.rewrite(input.block(), location);
    const lines = notices.map((facts) => `${JSON.stringify(['notice', facts])}\n`);
    const fresh = lines.filter((line) => !told.has(line) && told.add(line));
    return encode([fresh.join(''), source, functions], bytes);
  };
  await serveMessages(path, signal, async (message) =>
    message.length > 0 ? remember(answers, digest(message), () => answer(message)) : encode(settings),
  );
}

/** For JVMs that all got the same options. Each tells what it runs, and gets the address of its own server, or none. */
export function serveAddresses(
  path: string,
  signal: AbortSignal,
  addressFor: (jvm: Pick<Launcher, 'pid' | 'cwd' | 'args'>) => Promise<string>,
): Promise<void> {
  return serveMessages(path, signal, async (message) => {
    const [pid, cwd = '', classpath = '', command = ''] = message.toString().split('\0');
    // The JVM has joined its arguments with spaces, and a jar's path may have some.
    const isJar = classpath.endsWith('.jar') && command.startsWith(classpath);
    const args = isJar ? ['-jar', classpath] : ['-cp', classpath, ...command.split(' ')];
    return encode([await addressFor({ pid: Number(pid), cwd, args })]);
  });
}

async function serveMessages(
  path: string,
  signal: AbortSignal,
  answer: (message: Buffer) => Promise<Buffer>,
): Promise<void> {
  const serve = async (socket: Socket): Promise<void> => {
    let pending = Buffer.alloc(0);
    for await (const chunk of socket) {
      pending = Buffer.concat([pending, chunk as Buffer]);
      if (pending.length < 4 || pending.length < 4 + pending.readUInt32BE()) continue;
      const message = pending.subarray(4);
      pending = Buffer.alloc(0);
      socket.write(await answer(message));
    }
  };
  const server = createServer((socket) => void serve(socket).catch(() => socket.destroy()));
  await once(server.listen({ path, signal }), 'listening');
}

function encode(fields: Table, tail: Buffer = Buffer.alloc(0)): Buffer {
  const parts: Buffer[] = [];
  const put = (field: Table[number], isRow = false): void => {
    if (typeof field === 'number') parts.push(Buffer.from(u4(field)));
    else if (typeof field === 'string') parts.push(Buffer.from(u4(Buffer.byteLength(field))), Buffer.from(field));
    else {
      // A list has a count, and each row in it has only its fields.
      if (!isRow) put(field.length);
      for (const each of field) put(each, !isRow);
    }
  };
  put(fields, true);
  const body = Buffer.concat([...parts, tail]);
  return Buffer.concat([Buffer.from(u4(body.length)), body]);
}
