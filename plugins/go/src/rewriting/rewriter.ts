// The host's side of runtime/rewriter.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  digest,
  prune,
  publish,
  type Context,
  type KnownBreakpoint,
  type RecordRequest,
  type RuleSource,
} from 'debugmcp-plugin-api';
import { runtimePath } from '../command/gate.ts';
import { lastValue, quoteWords, splitWords, type Flag } from '../command/go-line.ts';
import { ownCache, type BuildPlan, type Settings } from '../command/settings.ts';
import { OLDEST_GO } from '../toolchain.ts';

/** What to put into the code. */
type Task = Pick<RecordRequest, 'roots' | 'include' | 'exclude'> | { rules: CompiledRule[] };

export interface CompiledRule extends Omit<KnownBreakpoint, 'rule'>, Omit<RuleSource, 'hitCondition'> {
  slot: number;
}

const KEPT_REWRITERS = 6;
const building = new Map<string, Promise<void>>();
let sourceDigest: string | undefined;

/**
 * Sends the packages that match the patterns through the rewriter. `flags` are all that the build has, and the plan's go
 * after them. Nothing that it makes reaches the user's build cache.
 */
export async function planRewriting(
  { task, patterns, flags }: { task: Task; patterns: string[]; flags: Flag[] },
  settings: Settings,
  context: Context,
): Promise<BuildPlan & { rewriter: string }> {
  const rewriter = await rewriterFor(settings, context);
  const wrapper = splitWords(lastValue(flags, 'toolexec') ?? '');
  const text = JSON.stringify({ ...task, wrapperWords: wrapper.length });
  const key = digest(text, sourceDigest, wrapper);
  const config = join(await context.tempDir(), `rewriter-${key}.json`);
  await publish(config, (draft) => writeFile(draft, text));
  return {
    rewriter,
    flags: [
      ...marked(flags, patterns, `-debugmcp=${key}`),
      ['toolexec', quoteWords([rewriter, 'tool', config, ...wrapper])],
    ],
    env: await ownCache(settings, context),
  };
}

/** For each package, the last `-gcflags` that matches it counts alone. So the marker joins each of those that there are. */
function marked(flags: Flag[], patterns: string[], marker: string): Flag[] {
  const given = flags.filter(([name]) => name === 'gcflags').map(([, value]) => value);
  const forAll = given.findLastIndex((value) => value.startsWith('all='));
  const common = given[forAll]?.slice('all='.length) ?? '';
  return [...patterns.map((pattern) => `${pattern}=${common}`), ...given.slice(forAll + 1)]
    .filter((value) => !value.startsWith('std='))
    .map((value) => ['gcflags', `${value} ${marker}`.trim()]);
}

/** It reads the compiler's output, so it is built by the very Go that builds the program. */
async function rewriterFor(settings: Settings, context: Context): Promise<string> {
  if (settings.minor < OLDEST_GO) throw new Error(`it needs Go 1.${OLDEST_GO} or later`);
  if (process.platform === 'win32') throw new Error("Go's rewriter does not run on Windows");
  const source = runtimePath('rewriter');
  sourceDigest ??= digest(
    ...readdirSync(source, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.go'))
      .sort()
      .map((name) => readFileSync(join(source, name))),
  );
  const all = join(await context.cacheDir(), 'rewriters');
  const folder = join(all, digest(sourceDigest, settings.GOROOT, settings.GOVERSION, settings.GOEXPERIMENT));
  const build = async (draft: string): Promise<void> => {
    context.progress('Building the rewriter');
    await mkdir(draft, { recursive: true });
    const plain = {
      GOFLAGS: '-buildvcs=false',
      GOWORK: 'off',
      GO111MODULE: 'on',
      GOTOOLCHAIN: 'local',
      CGO_ENABLED: '0',
    };
    const env = { ...settings.env, ...plain, GOROOT: settings.GOROOT, ...(await ownCache(settings, context)) };
    const args = ['build', '-ldflags=-s -w', '-o', join(draft, 'rewriter'), '.'];
    const { exitCode, stderr } = await context.run(join(settings.GOROOT, 'bin', 'go'), args, { cwd: source, env });
    if (exitCode !== 0) throw new Error(`the rewriter did not build: ${stderr.slice(0, 300)}`);
  };
  if (existsSync(folder)) await utimes(folder, new Date(), new Date());
  else {
    // A command may start several builds at once. One that another run began may have ended with that run.
    await building.get(folder)?.catch(() => {});
    if (!existsSync(folder)) await building.set(folder, publish(folder, build)).get(folder);
    await prune(all, { count: KEPT_REWRITERS });
  }
  return join(folder, 'rewriter');
}
