import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { DebugError, missingToolchain, type Child, type Context } from 'debugmcp-plugin-api';
import pLimit from 'p-limit';
import { buildEnvironment } from '../launch/build-context.ts';
import { compile, QUICK_START } from '../launch/compile.ts';
import { RUNTIME } from '../launch/project.ts';
import type { Options } from '../options.ts';
import { INSTALL, resolveToolchain, type Jdk, type JdkSearch } from '../toolchain.ts';

export type Request = Record<string, string | number | string[]>;

/** The values of a reply, by key. */
export type Reply = (key: string) => Buffer[];

const OLDEST = 17;
const EXPORTS = ['api', 'code', 'comp', 'main', 'tree', 'util'].map(
  (name) => `--add-exports=jdk.compiler/com.sun.tools.javac.${name}=ALL-UNNAMED`,
);
/** The JVM's own warnings would land among the replies. */
const VM_ARGS = ['-Xss8m', '-Xms16m', '-Xlog:disable', '-XX:+DisplayVMOutputToStderr'];
/** They are meant for the program, and may name its agents and its ports. */
const WITHOUT_OPTIONS = { JAVA_TOOL_OPTIONS: undefined, _JAVA_OPTIONS: undefined, JDK_JAVA_OPTIONS: undefined };

export class CompilerLost extends DebugError {
  constructor(cause: string, advice: string) {
    super('evaluation_failed', cause, advice);
  }
}

/** The JDK's compiler, in a JVM of its own that stays for the next expression. */
export class CompileServer {
  readonly #child: Child;
  readonly #lines: AsyncIterator<string>;
  readonly #enqueue = pLimit(1);

  private constructor(child: Child) {
    this.#child = child;
    this.#lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  }

  static async start(search: JdkSearch, context: Context<Options>): Promise<CompileServer> {
    const jdk = await findCompiler(search, context);
    const builder = { jdk, context, cwd: search.cwd, env: { ...search.env, ...WITHOUT_OPTIONS } };
    const file = join(RUNTIME, 'compiler', 'debugmcp', 'CompileServer.java');
    const { classes } = await compile({ file, classpath: [], flags: EXPORTS }, builder);
    const args = [...QUICK_START.map((flag) => flag.slice('-J'.length)), ...VM_ARGS, ...EXPORTS, '-cp', classes];
    const options = { cwd: search.cwd, env: buildEnvironment(builder) };
    return new CompileServer(await context.spawn(jdk.java, [...args, 'debugmcp.CompileServer'], options));
  }

  ask(request: Request): Promise<Reply> {
    const words = Object.entries(request).flatMap(([key, values]) =>
      [values].flat().map((value) => `${key}:${Buffer.from(String(value)).toString('base64')}`),
    );
    return this.#enqueue(async () => {
      this.#child.stdin.write(`${words.join(' ')}\n`);
      const line = await this.#lines.next();
      if (line.done) throw new CompilerLost(`The compiler has ended. ${this.#child.lastWords()}`, 'Try again.');
      const pairs = line.value.split(' ').map((word) => word.split(':'));
      return (key) => pairs.filter(([name]) => name === key).map(([, value = '']) => Buffer.from(value, 'base64'));
    });
  }

  close(): void {
    this.#child.kill();
  }
}

/** The program's own JDK, or else that of the options or the environment. */
async function findCompiler({ executablePath, ...search }: JdkSearch, context: Context<Options>): Promise<Jdk> {
  const target = { ...search, mode: 'launch' } as const;
  const fits = (jdk: Jdk): boolean => jdk.javac !== undefined && parseInt(jdk.version) >= OLDEST;
  const own = await resolveToolchain({ ...target, executablePath }, context);
  const jdk = fits(own) ? own : await resolveToolchain(target, context);
  if (fits(jdk)) return jdk;
  throw missingToolchain({ what: `javac ${OLDEST} or later`, lookedIn: [dirname(jdk.java)], install: INSTALL });
}
