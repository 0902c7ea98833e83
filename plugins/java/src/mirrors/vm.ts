import { resolve } from 'node:path';
import { remember } from '../lazy.ts';
import type { Connection } from '../wire/connection.ts';
import type { TypeRef } from '../wire/value.ts';
import { Classes } from './classes.ts';
import { Heap } from './heap.ts';
import { JavaThread } from './thread.ts';
import { ThrowSites } from './throw-sites.ts';

/** The JVM: its classes, its objects and its threads. */
export class Vm {
  readonly wire: Connection;
  readonly classes: Classes;
  readonly heap: Heap;
  readonly throwSites = new ThrowSites();
  readonly #threads = new Map<bigint, JavaThread>();

  constructor(wire: Connection) {
    this.wire = wire;
    this.classes = new Classes(wire);
    this.heap = new Heap(wire, this.classes);
  }

  thread(id: bigint): JavaThread {
    return remember(this.#threads, id, () => new JavaThread(id, this.wire, this.classes));
  }

  /** Such as 17. The protocol has had the release's number since Java 9, and was 1.8 before. */
  async release(): Promise<number> {
    const data = await this.wire.send('Vm.Version');
    const [, major, minor] = [data.string(), data.int(), data.int()];
    return major === 1 ? minor : major;
  }

  /** As it was given at the start. */
  async classPath(): Promise<string[]> {
    const data = await this.wire.send('Vm.ClassPaths');
    const base = data.string();
    return data.list(() => resolve(base, data.string()));
  }

  /** The JVM leaves virtual threads out. */
  async platformThreads(): Promise<JavaThread[]> {
    const data = await this.wire.send('Vm.AllThreads');
    return data.list(() => this.thread(data.id('object')));
  }

  /** The JVM clears the class's breakpoints. */
  async redefine(type: TypeRef, bytes: Buffer): Promise<void> {
    await this.wire.send('Vm.RedefineClasses', (out) => out.int(1).id('type', type.id).bytes(bytes));
  }

  /** Drops what is true only while the program stands still. */
  forgetState(): void {
    this.#threads.clear();
    this.heap.release();
  }
}
