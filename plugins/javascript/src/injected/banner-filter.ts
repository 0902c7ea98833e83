import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** What Node's inspector writes to stderr, each line at once. */
const BANNERS =
  /Debugger (listening|ending) on ws:\/\/\S+\/([\da-f-]{36})\r?\n|For help, see: https:\/\/nodejs\.org\/\S+\r?\n|Debugger attached\.\r?\n|Waiting for the debugger to disconnect\.\.\.\r?\n/g;

export const EXIT_BANNER = 'Waiting for the debugger to disconnect...';

/** In the run's folder, a file with this ending stands for an inspector that is being opened and has no id yet. */
export const OPENING = '.opening';

/** After an id, it marks an inspector that the program opened with a flag of its own, and that we attach to. */
export const SHARED = '.shared';

/** An inspector that we opened has a file of its id's name in the run's folder. */
export function inspectorIdOf(url: string): string {
  return url.slice(url.lastIndexOf('/') + 1);
}

/**
 * Takes the banners of our inspectors out of one stream, and leaves the same words in when the program prints them.
 * Each inspector first names itself, and then owes one line of each other kind.
 */
export class BannerFilter {
  readonly #folder: string;
  /** The inspectors whose exit banner is still to come. */
  readonly #open = new Set<string>();
  readonly #others = new Set<string>();
  #helpOwed = 0;
  #attachedOwed = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Whether an exit banner in what comes next can be one of ours. */
  expectsExit(hasExited: (id: string) => boolean): boolean {
    return [...this.#open].some(hasExited);
  }

  filter(chunk: Buffer, hasExited: (id: string) => boolean = () => true): Buffer {
    if (!chunk.includes('ebugger') && !(this.#helpOwed > 0 && chunk.includes('For help'))) return chunk;
    // latin1 keeps every other byte as it is.
    const text = chunk.toString('latin1').replace(BANNERS, (line, verb?: string, id?: string) => {
      if (id) return this.#takeAddress(id, verb === 'listening') ? '' : line;
      if (line.startsWith('For help') && this.#helpOwed > 0) this.#helpOwed--;
      else if (line.startsWith('Debugger') && this.#owesAttached()) this.#attachedOwed--;
      else return line;
      return '';
    });
    // Node's comes when the program has printed all of its own.
    const exits = [...text.matchAll(BANNERS)].filter(([line]) => line.startsWith(EXIT_BANNER));
    let rest = text;
    for (const id of [...this.#open].filter(hasExited)) {
      const last = exits.pop();
      if (!last) break;
      rest = rest.slice(0, last.index) + rest.slice(last.index + last[0].length);
      this.#open.delete(id);
    }
    return Buffer.from(rest, 'latin1');
  }

  #takeAddress(id: string, isListening: boolean): boolean {
    const isOurs = this.#isOurs(id);
    if (isOurs) this.#helpOwed++;
    if (!isListening) this.#open.delete(id);
    else if (isOurs) {
      this.#attachedOwed++;
      this.#open.add(id);
    } else this.#others.add(id);
    return isOurs;
  }

  #owesAttached(): boolean {
    for (const id of this.#others) {
      if (!existsSync(join(this.#folder, id + SHARED))) continue;
      this.#others.delete(id);
      this.#attachedOwed++;
      this.#open.add(id);
    }
    return this.#attachedOwed > 0;
  }

  #isOurs(id: string): boolean {
    const isKnown = (): boolean => existsSync(join(this.#folder, id));
    try {
      return isKnown() || readdirSync(this.#folder).some((name) => name.endsWith(OPENING)) || isKnown();
    } catch {
      // The run is over.
      return false;
    }
  }
}
