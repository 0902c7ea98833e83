import { dirname, join } from 'node:path';
import type { CatchRequest, Context } from 'debugmcp-plugin-api';
import { compilerFlags } from '../launch/build.ts';
import type { CompiledRules } from '../rewriting/compiled-rules.ts';
import { keepsBinary, type Flag } from './go-line.ts';
import {
  FIRST_WITH_CACHE_PROGRAM,
  moduleOf,
  ownCache,
  patternsFor,
  readSettings,
  type BuildPlan,
  type GoCall,
  type Settings,
} from './settings.ts';

/** How to make the same build fit for debugging. The flags take the place of the line's own. */
export async function planDebugBuild(
  call: GoCall,
  request: CatchRequest,
  rules: CompiledRules,
  context: Context,
): Promise<(BuildPlan & { given: Flag[] }) | undefined> {
  const settings = await readSettings(call, context);
  if (!settings) return undefined;
  const { given, minor } = settings;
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
    ...call.line.flags.filter(([name]) => !(name in ours) && name !== 'trimpath'),
    ...merged('gcflags', ['', ...unoptimised(settings, request).map((pattern) => `${pattern}=`)]),
    ...merged('ldflags', ['']),
    ['trimpath', 'false'],
  ];
  const toolexec = given.filter(([name]) => name === 'toolexec');
  // A binary that the line keeps is the user's.
  const guarded = keepsBinary(call.line)
    ? undefined
    : await rules.plan(request.breakpoints(), [...toolexec, ...flags], settings);
  if (guarded) return { flags: [...flags, ...guarded.flags], given, env: guarded.env };
  const hasCacheProgram = minor >= FIRST_WITH_CACHE_PROGRAM && !settings.GOCACHEPROG;
  return { flags, given, env: hasCacheProgram ? await ownCache(settings, context) : {} };
}

/** The rest stays optimised, and so comes from the user's cache. */
function unoptimised(settings: Settings, { roots, justMyCode, breakpointFiles }: CatchRequest): string[] {
  if (!justMyCode) return ['all'];
  const others = breakpointFiles().filter((file) => file.endsWith('.go'));
  return patternsFor(settings, [
    ...[moduleOf(settings), ...roots].map((root) => join(root, '...')),
    ...others.map(dirname),
  ]);
}
