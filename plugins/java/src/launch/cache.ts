import { stampOf } from 'debugmcp-plugin-api';

/** Class files are small, and one launch can take several builds. */
export const BUILDS_KEPT = 200;

/** Changes whenever one of the files does, or comes or goes. */
export function stampsOf(paths: string[]): string[] {
  return paths.map((path) => `${path} ${stampOf(path)}`);
}
