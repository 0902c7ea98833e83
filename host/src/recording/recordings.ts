import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { brief } from '../common/text.ts';
import { cleanUp } from '../processes/clean-up.ts';
import type { Recording } from './recording.ts';

/** Where one recording's files are. */
export interface RecordingFolder {
  path: string;
  discard(): Promise<void>;
}

const MAX_KEPT = 10;
/** Those not in use are read from disk again when they are asked about, beyond this many events in memory. */
const EVENTS_IN_MEMORY = 300_000;

/** One client's recordings. The code that reads one loads on first use, so that a server's start does not pay for it. */
export class Recordings {
  readonly #kept = new Map<string, { folder: RecordingFolder; loaded?: Recording }>();
  readonly #folders = new Set<RecordingFolder>();
  readonly #closing = new AbortController();
  #nextFolder: string | undefined;
  #lastId = 0;

  /** Aborted when the client has gone. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Has the next run recorded into a folder of the caller's, which is then never deleted here. */
  keepIn(folder: string): void {
    this.#nextFolder = folder;
  }

  /** Takes in a recording from such a folder, as the newest. */
  async open(path: string): Promise<string> {
    const { openRecording } = await import('./folder.ts');
    return this.add({ path, discard: async () => {} }, openRecording(path));
  }

  async newFolder(): Promise<RecordingFolder> {
    this.signal.throwIfAborted();
    this.#unload();
    const given = this.#nextFolder;
    this.#nextFolder = undefined;
    try {
      if (given)
        return await mkdir(given, { recursive: true, mode: 0o700 }).then(() => ({
          path: given,
          discard: async () => {},
        }));
      const path = await mkdtemp(join(tmpdir(), 'debugmcp-recording-'));
      const release = cleanUp.guardFolder(path);
      const folder: RecordingFolder = {
        path,
        // If this fails, the watchdog tries again when the server ends.
        discard: () => (
          this.#folders.delete(folder),
          rm(path, { recursive: true, force: true }).then(release, () => {})
        ),
      };
      this.#folders.add(folder);
      return folder;
    } catch (error) {
      const cause = `No folder can be made for the recording (${brief(messageOf(error), 200)})`;
      throw new DebugError('launch_failed', cause, 'Free some space, or set TMPDIR to a writable folder.');
    }
  }

  add(folder: RecordingFolder, loaded: Recording): string {
    const id = `r${++this.#lastId}`;
    this.#kept.set(id, { folder, loaded });
    for (const [old, kept] of [...this.#kept].slice(0, -MAX_KEPT)) {
      this.#kept.delete(old);
      void kept.folder.discard();
    }
    return id;
  }

  /** With no id, the newest. */
  async get(given: string | undefined): Promise<{ id: string; recording: Recording }> {
    const ids = [...this.#kept.keys()];
    const id = given ?? ids.at(-1) ?? '';
    const kept = this.#kept.get(id);
    if (!kept) {
      const advice = ids.length > 0 ? `Use one of: ${ids.join(', ')}.` : 'Call record_run.';
      throw new DebugError('invalid_reference', `There is no recording${id && ` ${brief(id)}`}`, advice);
    }
    if (!kept.loaded) {
      const { openRecording } = await import('./folder.ts');
      this.#unload();
      kept.loaded = openRecording(kept.folder.path);
    }
    return { id, recording: kept.loaded };
  }

  async close(): Promise<void> {
    this.#closing.abort(new DebugError('wrong_state', 'This connection is closing', 'Connect again.'));
    this.#kept.clear();
    await Promise.all([...this.#folders].map((folder) => folder.discard()));
  }

  #unload(): void {
    let room = EVENTS_IN_MEMORY;
    for (const kept of [...this.#kept.values()].reverse()) {
      room -= kept.loaded?.timelines.reduce((sum, { length }) => sum + length, 0) ?? 0;
      if (room < 0) kept.loaded = undefined;
    }
  }
}
