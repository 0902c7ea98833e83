import { cachedBuild as sharedBuild, type Context } from 'debugmcp-plugin-api';

export interface Recipe {
  /** All that decides the result, apart from the contents of its inputs. */
  key: unknown;
  /** Builds in this empty folder. Returns every file that was read, or nothing if that cannot be known. */
  build: (folder: string) => Promise<string[] | undefined>;
}

/** The contract's `cachedBuild`, for a build whose only result is its folder. */
export async function cachedBuild({ key, build }: Recipe, context: Context): Promise<string> {
  return (await sharedBuild({ key, build: async (folder) => ({ inputs: await build(folder) }) }, context)).folder;
}
