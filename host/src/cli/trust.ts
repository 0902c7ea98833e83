import { dirname, resolve } from 'node:path';
import { kindOf } from '../common/files.ts';
import { brief } from '../common/text.ts';
import { findProjectSource } from '../config/explorer.ts';
import { isTrusted, setTrust } from '../config/trust.ts';

/** With no folder given, it acts on the project that a server started here would read. */
export async function trust(given: string | undefined, revoke: boolean): Promise<void> {
  const projectFile = (await findProjectSource(process.cwd()))?.path;
  const folder = resolve(given ?? (projectFile ? dirname(projectFile) : '.'));
  if (!revoke && kindOf(folder) !== 'folder') throw new Error(`${brief(folder, 200)} is not a folder. Check the path.`);
  await setTrust(folder, !revoke);
  if (!revoke) console.log(`Trusted ${folder}: its config and plugins may now run code as you.`);
  else if (isTrusted(folder)) console.log(`${folder} is still trusted, through a folder above it. Revoke that one.`);
  else console.log(`${folder} is not trusted.`);
}
