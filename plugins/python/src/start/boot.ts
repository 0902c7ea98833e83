import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Context } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { literal, runtimeText } from '../runtime.ts';

/** The line that a process sends before its DAP begins. */
export interface Greeting {
  token: string;
  role: 'root' | 'injected' | 'child' | Question;
  pid: number;
  name: string;
  /** Why it has no debugger. */
  failure?: string;
  adapterPort?: number;
  isFork?: boolean;
  stopsAtEntry?: boolean;
  /** The folders of its installed packages. */
  libraries?: string[];
  /** What goes with a question, each in hex. */
  facts?: string[];
}

/** What a process under a command asks: whose code is the user's, which debugpy to use, and to tell of a lost tracer. */
type Question = 'started' | 'joining' | 'displaced';
type Answers = Record<Question, (pid: number, facts: string[]) => string[] | Promise<string[]>>;

export type Connection = Greeting & { socket: Socket };

export const BOOT_PACKAGE = '_debugmcp_boot';
const PACKAGE_MODULES = [
  '__init__',
  'after_import',
  'start',
  'children',
  'commands',
  'crashes',
  'dial',
  'failures',
  'imports',
  'output',
  'patches',
  'signals',
  'user_code',
];
const LONGEST_GREETING = 1024 * 1024;

/** The folder of code that starts debugpy inside a process, and the port that those processes connect to. */
export class Boot {
  readonly folder: string;
  readonly #token = randomUUID();
  readonly #context: Context<Options>;
  readonly #answers: Answers | undefined;
  #onRoot: ((caller: Connection) => void) | undefined;
  #onChild: ((caller: Connection) => void) | undefined;

  private constructor(folder: string, context: Context<Options>, answers?: Answers) {
    this.folder = folder;
    this.#answers = answers;
    this.#context = context;
  }

  static async prepare(debugpyHome: string | undefined, context: Context<Options>): Promise<Boot> {
    const boot = new Boot(await context.tempDir(), context);
    await boot.#write(await boot.#listen(), debugpyHome);
    return boot;
  }

  /** Its processes start without a debugger, and ask for one if they come to the user's code. */
  static async forCommand(answers: Answers, context: Context<Options>): Promise<Boot> {
    const boot = new Boot(join(await context.tempDir(), 'python'), context, answers);
    await boot.#write(await boot.#listen());
    return boot;
  }

  /** Call before starting the process. */
  root(): Promise<Connection> {
    return new Promise((resolve) => (this.#onRoot = resolve));
  }

  onChild(listener: (caller: Connection) => void): void {
    this.#onChild = listener;
  }

  async #write(port: number, debugpyHome = ''): Promise<void> {
    const settings = [
      `FOLDER = ${literal(this.folder)}`,
      `PORT = ${port}`,
      `TOKEN = ${literal(this.#token)}`,
      `DEBUGPY_HOME = ${literal(debugpyHome)}`,
      // The server itself may run under a test.
      `SERVERS_TEST = ${literal(process.env.PYTEST_CURRENT_TEST ?? '')}`,
      `IS_COMMAND = ${this.#answers ? 'True' : 'False'}`,
      `FOLLOWS_CHILDREN = ${this.#context.options.autoAttachChildren === false ? 'False' : 'True'}`,
    ];
    const inPackage = (name: string): string => join(this.folder, BOOT_PACKAGE, `${name}.py`);
    await mkdir(join(this.folder, BOOT_PACKAGE), { recursive: true });
    await Promise.all([
      writeFile(join(this.folder, 'sitecustomize.py'), runtimeText('boot/sitecustomize')),
      writeFile(inPackage('settings'), settings.join('\n')),
      ...PACKAGE_MODULES.map((name) => writeFile(inPackage(name), runtimeText(`boot/${name}`))),
    ]);
  }

  /** Not the context's `listen`, which takes one call. */
  async #listen(): Promise<number> {
    const { signal } = this.#context;
    const server = createServer({ noDelay: true }, (socket) => {
      const destroy = (): void => void socket.destroy();
      signal.addEventListener('abort', destroy, { once: true });
      socket.on('error', destroy).on('close', () => signal.removeEventListener('abort', destroy));
      readLine(socket, (line) => this.#answer(line, socket));
    });
    await once(server.listen({ port: 0, host: '127.0.0.1', signal }), 'listening', { signal });
    return (server.address() as AddressInfo).port;
  }

  /** Any local user can call the port, but only ours can read the token. */
  #answer(line: string, socket: Socket): void {
    const greeting = line.includes(this.#token) ? (JSON.parse(line) as Greeting) : undefined;
    if (greeting?.role === 'started' || greeting?.role === 'joining' || greeting?.role === 'displaced') {
      const facts = (greeting.facts ?? []).map((fact) => Buffer.from(fact, 'hex').toString());
      const answer = Promise.resolve(this.#answers?.[greeting.role](greeting.pid, facts));
      return void answer.then((words = []) => socket.end(words.join('\0')));
    }
    const listener = greeting?.role === 'child' ? this.#onChild : this.#onRoot;
    if (greeting && listener) listener({ ...greeting, socket });
    else socket.destroy();
  }
}

/** pydevd says nothing until it is asked, so nothing follows the line. */
function readLine(socket: Socket, onLine: (line: string) => void): void {
  let text = '';
  const onData = (chunk: Buffer): void => {
    text += chunk.toString('latin1');
    if (text.length > LONGEST_GREETING) socket.destroy();
    if (!text.endsWith('\n')) return;
    socket.off('data', onData);
    onLine(text);
  };
  socket.on('data', onData);
}
