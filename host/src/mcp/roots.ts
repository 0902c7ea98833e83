import { fileURLToPath } from 'node:url';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { RootsListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { messageOf, upwardsFrom } from 'debugmcp-plugin-api';
import { kindOf, realPath } from '../common/files.ts';
import { log } from '../common/log.ts';
import type { Toolbox } from '../tools/toolbox.ts';

/** Some clients start the server outside the project, and tell where that is by their roots. */
export function followRoots(server: Server, toolbox: Toolbox): void {
  const ask = (): void => {
    if (!server.getClientCapabilities()?.roots) return;
    const folder = server.listRoots().then(({ roots }) => projectAmong(roots.map(({ uri }) => uri)));
    toolbox.moveTo(folder).catch((error: unknown) => log('warn', `The client's roots: ${messageOf(error)}`));
  };
  server.oninitialized = ask;
  server.setNotificationHandler(RootsListChangedNotificationSchema, ask);
}

/** Nothing if the server runs inside one of them already. */
function projectAmong(uris: string[]): string | undefined {
  const folders = uris.flatMap(localFolderOf);
  const around = upwardsFrom(realPath(process.cwd()));
  return folders.some((folder) => around.includes(realPath(folder))) ? undefined : folders[0];
}

function localFolderOf(uri: string): string[] {
  try {
    const path = fileURLToPath(uri);
    return kindOf(path) === 'folder' ? [path] : [];
  } catch {
    // It names another machine, or a path of another system.
    return [];
  }
}
