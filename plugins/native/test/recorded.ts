import assert from 'node:assert/strict';
import type { Reply } from 'debugmcp-plugin-api/testing';
import type { Suite } from './suite.ts';

export function record({ host, sample }: Suite, command: string, rest: object = {}): Promise<Reply> {
  return host.call('record_run', { command, cwd: sample.folder, timeout: 150_000, ...rest });
}

export function assertAt({ sample }: Suite, place: Reply, mark: string): void {
  assert.equal(place.line, sample.at(mark).line, JSON.stringify(place));
}

/** What each call of `same` took, which must be what it returned. A long value is cut short. */
export async function previewsOfSame({ host }: Suite): Promise<string[]> {
  const { calls } = await host.call('query_recording', { function: 'same', count: 50 });
  return (calls as Reply[]).map(({ args, returnValue }) => {
    assert.equal(returnValue.slice(0, 100), args.value.slice(0, 100));
    return args.value.length > 100 ? args.value.slice(0, 20) : args.value;
  });
}
