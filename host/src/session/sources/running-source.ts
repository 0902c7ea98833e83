import type { CodeKind } from 'debugmcp-plugin-api';
import { kindOf } from '../../common/files.ts';
import type { Engine } from '../engine.ts';
import type { Session } from '../session.ts';
import { requireFile } from './paths.ts';
import { changedSince, readLines, splitLines } from './source-file.ts';

const fetched = new WeakMap<Engine, Map<string, readonly string[]>>();

/** A file's lines from this machine, or else from the engine, where it can give them. */
export async function linesOf({ run, setup }: Session, path: string): Promise<readonly string[]> {
  const { manifest } = run?.spec.language ?? setup.language;
  const engine = run?.live?.engine;
  if (kindOf(path) || !engine?.capabilities.supportsSourceRequest) return readLines(requireFile(path), manifest);
  const known = fetched.get(engine) ?? new Map<string, readonly string[]>();
  fetched.set(engine, known);
  const lines =
    known.get(path) ??
    (await engine.request('source', { source: { path } }).then(
      ({ content }) => splitLines(content, manifest),
      () => readLines(requireFile(path), manifest),
    ));
  known.set(path, lines);
  return lines;
}

export async function loadedSources(session: Session): Promise<{ file: string; kind: CodeKind }[]> {
  const { engine } = session.requireLive();
  engine.require('supportsLoadedSourcesRequest', 'does not list its sources', 'get_stack_trace shows those in use.');
  const { sources } = await engine.request('loadedSources', {});
  return sources.map(({ path, name }) => ({ file: path ?? name ?? '', kind: engine.classify({ path }) }));
}

export function editWarning({ run }: Session, file: string): string | undefined {
  if (!run || run.outcome || !changedSince(file, run.loadedAt(file))) return undefined;
  return `${file} changed after this run began, so its lines may not match the running code. Call restart_debugging.`;
}
