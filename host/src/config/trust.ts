import { join } from 'node:path';
import { DebugError, messageOf, upwardsFrom } from 'debugmcp-plugin-api';
import { kindOf, realPath, writeAtomically } from '../common/files.ts';
import { isRecord, readJson } from '../common/json.ts';
import { brief } from '../common/text.ts';
import { userFolder } from './own-folders.ts';

/** Trust in a folder covers everything below it. */
export function isTrusted(folder: string): boolean {
  const trusted = trustedFolders();
  return upwardsFrom(realPath(folder)).some((candidate) => trusted.includes(candidate));
}

export function setTrust(folder: string, trusted: boolean): Promise<void> {
  const others = trustedFolders().filter((known) => known !== realPath(folder));
  const folders = trusted ? [...others, realPath(folder)] : others;
  return writeAtomically(trustFile(), `${JSON.stringify({ folders }, null, 2)}\n`);
}

export function trustCommand(folder: string): string {
  const quoted = /^[\w/.:\\-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", `'\\''`)}'`;
  return `debugmcp trust ${quoted}`;
}

function trustFile(): string {
  return join(userFolder(), 'trust.json');
}

function trustedFolders(): unknown[] {
  if (!kindOf(trustFile())) return [];
  try {
    const content = readJson(trustFile());
    if (isRecord(content) && Array.isArray(content.folders)) return content.folders;
    throw new Error('it has no `folders` list');
  } catch (error) {
    throw new DebugError('invalid_config', `${trustFile()}: ${brief(messageOf(error))}`, 'Fix or delete that file.');
  }
}
