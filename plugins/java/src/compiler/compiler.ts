import type { Context, Rule } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Options } from '../options.ts';
import type { JdkSearch } from '../toolchain.ts';
import type { Snippet, Snippets, Source } from './snippets.ts';

/** The engine's side of the compiler. A program whose expressions are all simple never loads the rest. */
export class Compiler {
  readonly #load: () => Promise<Snippets>;
  #snippets: Promise<Snippets> | undefined;

  constructor(debuggee: () => Debuggee, search: JdkSearch, context: Context<Options>) {
    this.#load = async () => new (await import('./snippets.ts')).Snippets(debuggee(), search, context);
  }

  async compile(frame: Frame, source: Source): Promise<Snippet> {
    return (await (this.#snippets ??= this.#load())).compile(frame, source);
  }

  /** The host gives a condition less time than a compiler's start may take. Any error comes again when it evaluates. */
  async prepare({ condition, logged = [] }: Rule, frame: () => Promise<Frame | undefined>): Promise<void> {
    const { parseExpression } = await import('../expressions/parse.ts');
    const compile = async (source: string): Promise<unknown> => {
      const node = parseExpression(source);
      return node.kind === 'compiled' && this.compile((await frame()) as Frame, node);
    };
    await Promise.allSettled([...(condition ? [condition] : []), ...logged].map(compile));
  }

  close(): void {
    void this.#snippets?.then((snippets) => snippets.close());
  }
}
