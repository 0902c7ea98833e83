import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ErrorCode } from '../errors.ts';
import type { Environment } from '../context.ts';

/** A tool's reply, parsed. Tests reach into it freely. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Reply = Record<string, any>;

export interface HostOptions {
  /** What starts the server. By default, the `debugmcp` package that the working directory resolves. */
  command?: string[];
  args?: string[];
  /** Written to a file, and given with `--config`. */
  config?: object;
  /** By default, an empty folder. */
  cwd?: string;
  /** Answers the server's questions to the user. Without it, the client cannot be asked. */
  onElicit?: (message: string) => Reply | Promise<Reply>;
  /** Gives the client's roots, as file URLs. Without it, the client has none. */
  roots?: () => string[] | Promise<string[]>;
  /** Changes to the environment. The user's own config is never read. */
  env?: Environment;
}

const CALL_TIMEOUT_MS = 180_000;

/** The real server in a process of its own, behind the SDK's client. */
export class TestHost {
  /** A folder that goes when the host closes. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'debugmcp-test-')));
  /** Faults of the protocol itself, such as stray text on stdout. */
  readonly protocolErrors: Error[] = [];
  readonly #client = new Client({ name: 'debugmcp-testing', version: '1.0.0' });
  #pid = 0;
  stderr = '';

  static async start(options: HostOptions = {}): Promise<TestHost> {
    const host = new TestHost();
    const { onElicit, roots } = options;
    if (roots) {
      host.#client.registerCapabilities({ roots: { listChanged: true } });
      host.#client.setRequestHandler(ListRootsRequestSchema, async () => ({
        roots: (await roots()).map((uri) => ({ uri })),
      }));
    }
    if (onElicit) {
      host.#client.registerCapabilities({ elicitation: {} });
      host.#client.setRequestHandler(ElicitRequestSchema, ({ params }) => onElicit(params.message));
    }
    await host.#connect(options);
    return host;
  }

  get pid(): number {
    return this.#pid;
  }

  /** The SDK's `Client`, untyped so that authors need not install the SDK. */
  get client(): Reply {
    return this.#client;
  }

  /** The reply, whether it is a success or not. */
  async attempt(tool: string, args: object = {}): Promise<Reply> {
    const request = { name: tool, arguments: { ...args } };
    const { content, isError = false } = await this.#client.callTool(request, undefined, { timeout: CALL_TIMEOUT_MS });
    const [{ text }] = content as [{ text: string }];
    const reply = JSON.parse(text) as Reply;
    assert.equal(isError, !reply.success, `isError and success disagree in ${text}`);
    return reply;
  }

  async call(tool: string, args: object = {}): Promise<Reply> {
    const reply = await this.attempt(tool, args);
    assert.ok(reply.success, `${tool} failed: ${JSON.stringify(reply)}`);
    return reply;
  }

  /** Expects a failure with this code, and returns its text. */
  async refuse(tool: string, args: object, code: ErrorCode): Promise<string> {
    const reply = await this.attempt(tool, args);
    assert.equal(reply.code, code, `${tool} should fail with ${code}, but answered ${JSON.stringify(reply)}`);
    return reply.error as string;
  }

  /** For a tool that starts or resumes: waits for the stop or the end, however slow the machine is. */
  move(tool: string, args: object = {}): Promise<Reply> {
    return this.call(tool, { timeout: 60_000, ...args });
  }

  /** All that the session's program has printed, or one category of it. */
  async output(category?: 'stdout' | 'stderr' | 'console', sessionId?: string): Promise<string> {
    let text = '';
    for (let page: Reply = { hasMore: true, nextSince: 0 }; page.hasMore;) {
      page = await this.call('get_output', { sessionId, category, since: page.nextSince as number, limit: 1000 });
      text += (page.entries as { output: string }[]).map(({ output }) => output).join('');
    }
    return text;
  }

  async close(): Promise<void> {
    await this.#client.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  async #connect({ command = installedHost(), args = [], config, cwd = this.folder, env }: HostOptions): Promise<void> {
    const [executable = '', ...leading] = command;
    // A program under test must not take itself for a child of the test runner.
    const all: Environment = {
      ...process.env,
      NODE_TEST_CONTEXT: undefined,
      XDG_CONFIG_HOME: join(this.folder, 'config'),
      ...env,
    };
    const configFile = join(this.folder, 'test-config.json');
    if (config) writeFileSync(configFile, JSON.stringify(config));
    const transport = new StdioClientTransport({
      command: executable,
      args: [...leading, ...args, ...(config ? ['--config', configFile] : [])],
      cwd,
      env: all as Record<string, string>,
      stderr: 'pipe',
    });
    transport.stderr?.on('data', (chunk: Buffer) => (this.stderr += chunk.toString()));
    this.#client.onerror = (error): void => void this.protocolErrors.push(error);
    await this.#client.connect(transport).catch(async (error: unknown) => {
      await this.close();
      throw new Error(`The server did not start: ${this.stderr}`, { cause: error });
    });
    this.#pid = transport.pid ?? 0;
  }
}

function installedHost(): string[] {
  let manifest: string;
  try {
    manifest = createRequire(join(process.cwd(), 'package.json')).resolve('debugmcp/package.json');
  } catch (error) {
    throw new Error('The kit runs the real server, so add `debugmcp` to devDependencies.', { cause: error });
  }
  const { bin } = JSON.parse(readFileSync(manifest, 'utf8')) as { bin: { debugmcp: string } };
  return [process.execPath, join(dirname(manifest), bin.debugmcp)];
}
