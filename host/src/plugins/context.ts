import { access, constants, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, type Context } from 'debugmcp-plugin-api';
import { log } from '../common/log.ts';
import { cacheFolder } from '../config/own-folders.ts';
import { findPrograms } from '../processes/find-program.ts';
import type { Resources } from '../processes/resources.ts';

export function createContext(
  resources: Resources,
  given: Pick<Context, 'options' | 'progress' | 'warn'> & { name: string },
): Context {
  return {
    options: given.options,
    progress: given.progress,
    warn: given.warn,
    signal: resources.signal,
    log: (message) => log('debug', `${given.name}: ${message}`),
    which: findPrograms,
    run: (command, args, options) => resources.run(command, args, options),
    spawn: (command, args, options) => resources.spawn(command, args, options),
    connect: (address) => resources.connect(address),
    listen: () => resources.listen(),
    tempDir: () => resources.tempDir(),
    cacheDir: async () => {
      const folder = join(cacheFolder(), encodeURIComponent(given.name));
      return writableFolder(folder).catch(async (error: unknown) => {
        given.warn(`Builds are not kept between runs (${messageOf(error)}). Set XDG_CACHE_HOME to a writable folder.`);
        return writableFolder(join(await resources.tempDir(), 'cache'));
      });
    },
  };
}

async function writableFolder(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await access(folder, constants.W_OK);
  return folder;
}
