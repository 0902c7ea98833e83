import type { ProgramRequest } from 'debugmcp-plugin-api';

/** What a launch and a recording both say of the program to build. */
export type BuildRequest = Omit<ProgramRequest, 'scope'>;
