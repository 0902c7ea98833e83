import type { CodeKind, DebugProtocol, StepPosition } from 'debugmcp-plugin-api';
import type { Engine } from './engine.ts';
import { asOnDisk } from './sources/paths.ts';

export interface Frame {
  /** As the engine gave it. */
  raw: DebugProtocol.StackFrame;
  kind: CodeKind;
  /** 0 is the innermost. */
  index: number;
  /** It is not on the stack: it awaits, or it scheduled, the frames before it. */
  isAsync: boolean;
}

/** Enough for nearly every stop. A deeper stack is read whole only when someone needs it. */
const TOP_FRAMES = 64;

/** One thread's frames at one stop. */
export class Stack {
  readonly #engine: Engine;
  readonly #threadId: number;
  #isTopWhole = false;
  #top: Promise<Frame[]> | undefined;
  #all: Promise<Frame[]> | undefined;

  constructor(engine: Engine, threadId: number) {
    this.#engine = engine;
    this.#threadId = threadId;
  }

  top(): Promise<Frame[]> {
    this.#top ??= this.#read(TOP_FRAMES);
    // A failure is not kept, so the next call asks again.
    this.#top.catch(() => (this.#top = undefined));
    return this.#top;
  }

  async all(): Promise<Frame[]> {
    const top = await this.top();
    if (this.#isTopWhole) return top;
    this.#all ??= this.#read(0).then((all) => [...top, ...all.slice(top.length)]);
    this.#all.catch(() => (this.#all = undefined));
    return this.#all;
  }

  /** The innermost frame of the user's own code, or the nearest thing to it. */
  async userFrame(): Promise<Frame | undefined> {
    const isUser = ({ kind, isAsync }: Frame): boolean => kind === 'user' && !isAsync;
    const near = (await this.top()).find(isUser);
    if (near) return near;
    const all = await this.all();
    const isLibrary = ({ kind, isAsync }: Frame): boolean => kind === 'library' && !isAsync;
    // With nothing to run, the program is where it awaits.
    return all.find(isUser) ?? all.find(isLibrary) ?? all.find(({ kind }) => kind === 'user') ?? all[0];
  }

  async positionOf({ raw, kind, index }: Frame): Promise<StepPosition> {
    return { frame: raw, kind, depth: (await this.all()).filter(({ isAsync }) => !isAsync).length - index };
  }

  async #read(levels: number): Promise<Frame[]> {
    const { stackFrames } = await this.#engine.request('stackTrace', { threadId: this.#threadId, levels });
    // More than we asked for means an engine that does not page.
    if (levels > 0) this.#isTopWhole = stackFrames.length !== levels;
    const isLabel = ({ presentationHint }: DebugProtocol.StackFrame): boolean => presentationHint === 'label';
    const firstAsync = stackFrames.findIndex(isLabel);
    return stackFrames
      .filter((raw) => !isLabel(raw))
      .map((raw) => (raw.source?.path ? { ...raw, source: { ...raw.source, path: asOnDisk(raw.source.path) } } : raw))
      .map((raw, index) => ({
        raw,
        index,
        isAsync: firstAsync >= 0 && index >= firstAsync,
        kind: this.#engine.classify({ path: raw.source?.path, function: raw.name }),
      }));
  }
}
