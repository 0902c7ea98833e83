import { receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { LoadedScript } from '../runtime/loaded-script.ts';
import type { Recording } from '../runtime/recording.ts';
import { UNKNOWN } from '../runtime/reflect.ts';
import type { Placement, RewriteRequest, Rewritten, Script } from '../script.ts';
import { rewrite, USES_NODE_TEST, wantedPath } from './prepare.ts';

/** What the thread of Node's module hooks sends for each file. */
export interface Delivery extends Rewritten {
  path: string;
}

/** The user's files that this thread has loaded. */
export class Scripts {
  /** What rewritten code reaches by a global name: each script under its key. */
  readonly registry: Record<string, unknown>;
  readonly ports: MessagePort[] = [];
  readonly #recording: Recording;
  readonly #onNodeTest: () => void;
  readonly #byPath = new Map<string, Script & Placement>();
  readonly #byKey = new Map<string, Script>();
  readonly #seen = new Set<string>();

  constructor(recording: Recording, onNodeTest: () => void) {
    this.#recording = recording;
    this.#onNodeTest = onNodeTest;
    const fromPorts = new Proxy({}, { get: (_target, key: string) => this.#receive(key) });
    this.registry = Object.create(fromPorts, { unknown: { value: UNKNOWN } }) as Record<string, unknown>;
  }

  /** The code to run for a file: rewritten if it is the user's, and else as it is. */
  prepare(name: unknown, source: string, form: RewriteRequest['form'], placement?: Placement): string {
    const { filter, tests } = this.#recording;
    const path = wantedPath(name, filter);
    if (!path) return source;
    const known = this.#byPath.get(path);
    if (known?.source === source) return known.code;
    const mayRethrow = tests.hasRunner || USES_NODE_TEST.test(source);
    const rewritten = rewrite({ path, source, form, mayRethrow }, filter);
    this.#add({ ...rewritten, path }, placement);
    return rewritten.script?.code ?? source;
  }

  byName(name: unknown): (Script & Placement) | undefined {
    const path = this.#byPath.size > 0 ? wantedPath(name, this.#recording.filter) : undefined;
    return path ? this.#byPath.get(path) : undefined;
  }

  byKey(key: string): Script | undefined {
    return this.#byKey.get(key);
  }

  /** Whether it was rewritten, or has a notice. */
  hasSeen(path: string): boolean {
    this.#receive('');
    return this.#seen.has(path);
  }

  #add({ path, script, notices }: Delivery, { lineOffset, columnOffset }: Placement = {}): void {
    this.#seen.add(path);
    for (const notice of notices) this.#recording.log.notice(notice);
    if (!script) return;
    this.#byPath.set(path, { ...script, lineOffset, columnOffset });
    this.#byKey.set(script.key, script);
    Object.defineProperty(this.registry, script.key, { value: new LoadedScript(script, this.#recording) });
    if (USES_NODE_TEST.test(script.source)) this.#onNodeTest();
  }

  #receive(key: string): unknown {
    for (const port of this.ports) {
      for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) {
        this.#add(JSON.parse(next.message as string) as Delivery);
      }
    }
    return this.#byKey.has(key) ? this.registry[key] : undefined;
  }
}
