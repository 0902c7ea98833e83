/** The variable that tells the preload of its run. */
export const VARIABLE = 'DEBUGMCP_NODE';

export interface PreloadConfig {
  /** Where a process announces itself. */
  folder: string;
  /** The words in NODE_OPTIONS that load the preload. */
  flag: string;
  followsChildren: boolean;
}

/** What a process that waits for the debugger writes into the folder, as a `.json` file. */
export interface Announcement {
  pid: number;
  url: string;
  entry?: string;
}

/** The variables that make a Node process wait for us, given the NODE_OPTIONS that it would have had. */
export function variablesFor(config: PreloadConfig, nodeOptions: string | undefined): Record<string, string> {
  return {
    NODE_OPTIONS: nodeOptions === undefined ? config.flag : `${config.flag} ${nodeOptions}`,
    [VARIABLE]: JSON.stringify(config),
  };
}

/** The variable that tells Mocha's hook which tests to keep. */
export const MOCHA_VARIABLE = 'DEBUGMCP_MOCHA';

export interface MochaSelection {
  file: string;
  name: string;
  /** Where to write which tests there were. */
  report: string;
}
