import type { PathMapping } from 'debugmcp-plugin-api';
import type { Notices } from '../notices.ts';
import type { Run } from '../run.ts';
import type { Breakpoint } from './breakpoint.ts';

/** On an attached target, a breakpoint that does not bind may be in a file that lies elsewhere there. */
export async function proposeMappings(
  run: Run | undefined,
  breakpoints: readonly Breakpoint[],
  notices: Notices,
): Promise<void> {
  const engine = run?.spec.mode === 'attach' ? run.live?.engine : undefined;
  const unbound = breakpoints.filter(
    ({ enabled, status, linePlace }) => enabled && linePlace && !status.facts.verified,
  );
  if (unbound.length === 0 || !engine?.capabilities.supportsLoadedSourcesRequest) return;

  const answer = await engine.request('loadedSources', {}).catch(() => undefined);
  const loaded = answer?.sources.flatMap(({ path }) => path ?? []) ?? [];
  for (const { id, status, linePlace } of unbound) {
    const mapping = linePlace && !loaded.includes(linePlace.file) && guessMapping(linePlace.file, loaded);
    if (!mapping) continue;
    const message = `The target has a file of this name elsewhere. Attach with pathMappings: [${JSON.stringify(mapping)}].`;
    status.explainUnbound(message);
    notices.add(`${id} is not bound. ${message}`);
  }
}

/** From the loaded file that shares the longest ending with ours. */
function guessMapping(local: string, loaded: string[]): PathMapping | undefined {
  const [best] = loaded
    .map((remote) => ({ remote, shared: sharedEnding(local, remote) }))
    .sort((a, b) => b.shared - a.shared);
  if (!best?.shared) return undefined;
  const rootOf = (path: string): string => path.slice(0, -best.shared) || '/';
  return { localRoot: rootOf(local), remoteRoot: rootOf(best.remote) };
}

/** The length of the whole segments, each with its slash, that both paths end in. */
function sharedEnding(one: string, other: string): number {
  const [ours, theirs] = [one.split(/[\\/]/), other.split(/[\\/]/)];
  let length = 0;
  while (ours.length > 1 && theirs.length > 1 && ours.at(-1) === theirs.pop()) length += (ours.pop()?.length ?? 0) + 1;
  return length;
}
