// The package leaves this class out of its declarations, which is why its version is pinned.
declare module 'cosmiconfig/dist/Explorer.js' {
  import type { CosmiconfigResult, Options } from 'cosmiconfig';

  export interface Folder {
    path: string;
    isGlobalConfig: boolean;
  }

  export class Explorer {
    constructor(options: Partial<Options> & { moduleName: string });
    load(file: string): Promise<CosmiconfigResult>;
    search(from: string): Promise<CosmiconfigResult>;
    protected getSearchPlacesForDir(folder: Folder, globalPlaces: string[]): string[];
  }
}
