import { existsSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { prune, upwardsFrom, type CatchRequest, type Context, type Environment } from 'debugmcp-plugin-api';
import { compilerFlags } from '../launch/build.ts';
import { runtimePath } from './gate.ts';
import { parseGoFlags, quoteWords, type Flag, type GoLine } from './go-line.ts';

/** A call of the go tool under a command. */
export interface GoCall {
  go: string;
  line: GoLine;
  cwd: string;
  env: Environment;
}

interface DebugBuild {
  /** In place of the line's own. */
  flags: Flag[];
  /** Those of GOFLAGS, and then the line's. */
  given: Flag[];
  /** Changes to the environment. */
  env: Environment;
}

const SETTINGS = ['GOVERSION', 'GOFLAGS', 'GOCACHE', 'GOCACHEPROG', 'GOOS', 'GOARCH', 'GOHOSTOS', 'GOHOSTARCH'];
const KEEP_BUILDS_MS = 3 * 24 * 3_600_000;

/** How to make the same build fit for debugging. Nothing if it is for another machine, or if Go itself has a complaint. */
export async function planDebugBuild(
  { go, line, cwd, env }: GoCall,
  request: CatchRequest,
  context: Context,
): Promise<DebugBuild | undefined> {
  const folder = realpathSync(resolve(cwd, line.folder ?? '.'));
  const { exitCode, stdout } = await context.run(go, ['env', '-json', ...SETTINGS], { cwd: folder, env });
  if (exitCode !== 0) return undefined;
  const settings = JSON.parse(stdout) as Record<string, string | undefined>;
  if (settings.GOOS !== settings.GOHOSTOS || settings.GOARCH !== settings.GOHOSTARCH) return undefined;
  const minor = Number(/go1\.(\d+)/.exec(settings.GOVERSION ?? '')?.[1]);

  const given = [...parseGoFlags(settings.GOFLAGS ?? ''), ...line.flags];
  // `go test` and `go run` leave debug information out, by flags that later ones undo.
  const ours = {
    gcflags: `${compilerFlags({ minor })} -dwarf=true`,
    ldflags: '-s=false -w=false -compressdwarf=false',
  };
  // For each package, the last flag that matches it counts alone.
  const merged = (name: keyof typeof ours, patterns: string[]): Flag[] => [
    ...patterns.map((pattern): Flag => [name, `${pattern}${ours[name]}`]),
    ...given.filter(([each]) => each === name).map(([, value]): Flag => [name, `${value} ${ours[name]}`.trim()]),
  ];
  const flags: Flag[] = [
    ...line.flags.filter(([name]) => !(name in ours) && name !== 'trimpath'),
    ...merged('gcflags', ['', ...unoptimised(folder, request).map((pattern) => `${pattern}=`)]),
    ...merged('ldflags', ['']),
    ['trimpath', 'false'],
  ];
  const hasCacheProgram = minor >= 24 && !settings.GOCACHEPROG;
  return { flags, given, env: hasCacheProgram ? await ownCache(settings.GOCACHE ?? '', context) : {} };
}

/** The rest stays optimised, and so comes from the user's cache. */
function unoptimised(folder: string, { roots, justMyCode, breakpointFiles }: CatchRequest): string[] {
  if (!justMyCode) return ['all'];
  const module = upwardsFrom(folder).find((each) => existsSync(join(each, 'go.mod'))) ?? folder;
  const trees = [module, ...roots].map((root) => `./${join(relative(folder, root), '...')}`);
  const others = breakpointFiles()
    .filter((file) => file.endsWith('.go'))
    .map((file) => `./${relative(folder, dirname(file))}`);
  return [...new Set([...trees, ...others])].filter((pattern) => !pattern.includes('='));
}

async function ownCache(users: string, context: Context): Promise<Environment> {
  const own = join(await context.cacheDir(), 'objects');
  await mkdir(own, { recursive: true });
  prune(own, { ageMs: KEEP_BUILDS_MS }).catch(() => {});
  // The command's hooks are not for this Node.
  const node = ['/usr/bin/env', '-i', process.execPath];
  return { GOCACHEPROG: quoteWords([...node, runtimePath('cache.mjs'), own, users]) };
}

export function usesOwnCache(env: Environment): boolean {
  return env.GOCACHEPROG?.includes(runtimePath('cache.mjs')) ?? false;
}
