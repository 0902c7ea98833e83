import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { RecordedEvent } from 'debugmcp-plugin-api';
import type { Fn } from './sites.ts';

const CHUNK = 256 * 1024;

export class EventWriter {
  events = 0;
  bytes = 0;
  readonly #file: number;
  readonly #files = new Map<string, number>();
  readonly #declared = new Set<Fn[]>();
  #held = '';

  constructor(path: string) {
    this.#file = openSync(path, 'wx', 0o600);
  }

  write(event: RecordedEvent): void {
    const line = JSON.stringify(event);
    this.events++;
    this.bytes += line.length + 1;
    if ((this.#held += `${line}\n`).length >= CHUNK) this.#flush();
  }

  /** With the rest of its program, unless that has been done. */
  declare({ family }: Fn): void {
    if (this.#declared.has(family)) return;
    this.#declared.add(family);
    for (const { id, name, path, line, endLine, params, kind, steps } of family) {
      const file = this.#files.get(path) ?? this.#files.size + 1;
      if (!this.#files.has(path)) this.write(['file', file, path]);
      this.#files.set(path, file);
      this.write(['function', id, { name, file, line, endLine, params, kind }]);
      for (const { id: step, ...facts } of steps) this.write(['statement', step, { ...facts, fn: id }]);
    }
  }

  close(): void {
    try {
      this.#flush();
    } finally {
      closeSync(this.#file);
    }
  }

  #flush(): void {
    const text = this.#held;
    this.#held = '';
    writeFileSync(this.#file, text);
  }
}
