import type { MessagePort } from 'node:worker_threads';
import { FileFilter, type Settings } from '../settings.ts';
import { codeOf, type Loaded } from './modules.ts';
import { rewrite, USES_NODE_TEST, wantedPath } from './prepare.ts';
import type { Delivery } from './scripts.ts';

export interface LoaderData {
  settings: Settings;
  port: MessagePort;
  hasRunner: boolean;
}

/** This file is registered again after each other hook. All those registrations share its state. */
let newest: { filter: FileFilter; port: MessagePort; hasRunner: boolean } | undefined;

/** Marks a context that an outer registration is loading, since only that one sees the compiled text. */
const MARK = 'debugmcpIsLoading';

export function initialize({ settings, port, hasRunner }: LoaderData): void {
  newest = { filter: new FileFilter(settings), port, hasRunner };
}

export async function load(
  url: string,
  context: Record<string, unknown>,
  next: (url: string, context: object) => Promise<Loaded>,
): Promise<Loaded> {
  const path = newest && !context[MARK] && wantedPath(url, newest.filter);
  if (!newest || !path) return next(url, context);
  const loaded = await next(url, { ...context, [MARK]: true });
  const source = codeOf(url, loaded);
  if (source === undefined) return loaded;
  newest.hasRunner ||= USES_NODE_TEST.test(source);
  const rewritten = rewrite({ path, source, form: 'module', mayRethrow: newest.hasRunner }, newest.filter);
  newest.port.postMessage(JSON.stringify({ ...rewritten, path } satisfies Delivery));
  return { ...loaded, source: rewritten.script?.code ?? loaded.source };
}
