import { join } from 'node:path';
import type { Context, RecordRequest } from 'debugmcp-plugin-api';
import { patternsFor, readSettings, type BuildPlan, type GoCall, type Settings } from '../command/settings.ts';
import type { Flag } from '../command/go-line.ts';
import { planRewriting } from '../rewriting/rewriter.ts';

export type Scope = Pick<RecordRequest, 'roots' | 'include' | 'exclude'>;

/** How to make the same build record. The flags take the place of the line's own. */
export async function planRecordedBuild(
  call: GoCall,
  { roots, include, exclude }: Scope,
  context: Context,
): Promise<(BuildPlan & { rewriter: string; given: Flag[] }) | undefined> {
  const settings = await readSettings(call, context);
  if (!settings) return undefined;
  const { given } = settings;
  const trees = patternsFor(
    settings,
    roots.map((root) => join(root, '...')),
  );
  const patterns = [...trees, 'testing', ...(await includedPackages(call, settings, include, context))];
  const plan = await planRewriting({ task: { roots, include, exclude }, patterns, flags: given }, settings, context);
  return { ...plan, given, flags: [...call.line.flags, ...plan.flags] };
}

async function includedPackages(
  call: GoCall,
  settings: Settings,
  include: string[],
  context: Context,
): Promise<string[]> {
  if (include.length === 0) return [];
  const files = '{{range .GoFiles}}\t{{.}}{{end}}{{range .CgoFiles}}\t{{.}}{{end}}';
  const args = ['list', '-e', '-find', '-f', `{{.ImportPath}}\t{{.Dir}}${files}`, 'std', 'all'];
  const { stdout } = await context.run(call.go, args, { cwd: settings.folder, env: { ...call.env, GOPROXY: 'off' } });
  const patterns = include.map((pattern) => new RegExp(pattern));
  return stdout.split('\n').flatMap((line) => {
    const [path = '', folder, ...names] = line.split('\t');
    return names.some((name) => patterns.some((pattern) => pattern.test(`${folder}/${name}`))) ? [path] : [];
  });
}
