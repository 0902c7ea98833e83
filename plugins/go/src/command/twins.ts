import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { fileContains, stampOf, type Context } from 'debugmcp-plugin-api';
import { isFolder } from '../recognize.ts';
import { formatGoLine, lastValue, type Flag } from './go-line.ts';
import type { BuildPlan, GoCall } from './settings.ts';

type Planner = (call: GoCall) => Promise<BuildPlan | undefined>;

/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 20;

/**
 * What `go build` writes is the user's to keep, so it is built as they asked. If the command goes on to run it, a twin
 * that is built for us runs in its place.
 */
export class Twins {
  readonly #plan: Planner;
  readonly #context: Context;
  readonly #builds: (GoCall & { startedAt: number })[] = [];
  readonly #twins = new Map<string, Promise<string | undefined>>();

  constructor(plan: Planner, context: Context) {
    this.#plan = plan;
    this.#context = context;
  }

  noteBuild(call: GoCall): void {
    this.#builds.push({ ...call, startedAt: Date.now() - CLOCK_SLACK_MS });
  }

  of(binary: string): Promise<string | undefined> {
    const key = `${stampOf(binary)} ${binary}`;
    const twin = this.#twins.get(key) ?? this.#build(realpathSync(binary));
    this.#twins.set(key, twin);
    return twin;
  }

  async #build(binary: string): Promise<string | undefined> {
    // Go touches an output that is up to date.
    const { mtimeMs } = statSync(binary);
    const call = this.#builds.findLast((each) => each.startedAt <= mtimeMs && mayWrite(each, binary));
    // A program that asks where it is would get another answer.
    if (!call || (await fileContains(binary, ['/proc/self/exe']))) return undefined;
    const plan = await this.#plan(call);
    if (!plan) return undefined;
    const folder = await mkdtemp(join(await this.#context.tempDir(), 'twin-'));
    const twin = join(folder, basename(binary));
    const output: Flag = ['o', outputOf(call) === binary ? twin : `${folder}/`];
    const verb = call.line.verb === 'install' ? 'build' : call.line.verb;
    const args = formatGoLine({ ...call.line, verb, flags: [...plan.flags, output] });
    const { stderr } = await this.#context.run(call.go, args, { cwd: call.cwd, env: { ...call.env, ...plan.env } });
    if (existsSync(twin)) return twin;
    this.#context.log(`No twin of ${binary} was built: ${stderr}`);
    return undefined;
  }
}

function mayWrite(call: GoCall, binary: string): boolean {
  const output = outputOf(call);
  return call.line.verb === 'install' || output === binary || (isFolder(output) && output === dirname(binary));
}

function outputOf({ cwd, line }: GoCall): string {
  const path = resolve(cwd, line.folder ?? '.', lastValue(line.flags, 'o') ?? '.');
  return existsSync(path) ? realpathSync(path) : path;
}
