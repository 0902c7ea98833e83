import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from 'debugmcp-plugin-api';
import { kindOf, writeAtomically } from '../../common/files.ts';
import { brief } from '../../common/text.ts';
import { OWN_VARIABLES } from '../../config/overrides.ts';
import { loadCatalog } from '../../tools/toolbox.ts';
import { CLIENTS, type Client } from './clients.ts';
import { NAME, SERVER_SCRIPT, SKILL_FILE } from './installation.ts';
import { json } from './json-format.ts';
import { register } from './register.ts';
import { toml } from './toml-format.ts';

export interface SetupFlags {
  user?: boolean;
  skill?: boolean;
  print?: boolean;
}

interface Change {
  file: string;
  before: string | undefined;
  after: string;
}

/** A build may fetch its dependencies. */
const NETWORK_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

/** Registers this installation with an MCP client. */
export async function setup(names: string[], { user, skill, print }: SetupFlags): Promise<void> {
  const client = clientNamed(names);
  const place = (!user && client.project) || client.user();
  const file = resolve(place.files.find(kindOf) ?? place.files[0] ?? '');
  if (skill && !place.skills) {
    throw new Error(`${names[0]} reads no folder of skills. Leave out --skill, and upload ${SKILL_FILE} in the app.`);
  }
  const variables = client.variablesKey ? await neededVariables() : [];
  // Both paths are absolute, since a client that is started from a dock has few folders on its PATH.
  const withEntry = (text = ''): string =>
    register(text, file.endsWith('.toml') ? toml : json, client, [process.execPath, SERVER_SCRIPT], variables);
  const skillFile = skill && place.skills && resolve(place.skills, NAME, 'SKILL.md');

  if (print) {
    // The user's own file is not shown, as its other entries may hold secrets.
    console.error(`For ${file}:`);
    process.stdout.write(withEntry());
    if (skillFile) console.error(`And copy ${SKILL_FILE} to ${skillFile}.`);
    return;
  }
  const changes = [plan(file, withEntry)];
  if (skillFile) changes.push(plan(skillFile, () => readFileSync(SKILL_FILE, 'utf8')));
  for (const change of changes) console.log(await apply(change));
  if (changes.some(({ before, after }) => before !== after)) console.log(client.nextStep);
}

async function neededVariables(): Promise<string[]> {
  const { usable } = await loadCatalog({});
  return [...OWN_VARIABLES, ...NETWORK_VARIABLES, ...usable.flatMap(({ manifest }) => manifest.variables ?? [])];
}

function clientNamed([name = '', ...others]: string[]): Client {
  const client = Object.hasOwn(CLIENTS, name) ? CLIENTS[name] : undefined;
  if (client && others.length === 0) return client;
  const cause = name && !client ? `"${brief(name)}" is not a known client.` : 'Name one client.';
  throw new Error(`${cause} Give one of: ${Object.keys(CLIENTS).join(', ')}.`);
}

function plan(file: string, edit: (text?: string) => string): Change {
  try {
    const before = kindOf(file) && read(file);
    const after = edit(before);
    // A rename would replace a file that the user has made read-only.
    if (before !== undefined && before !== after) accessSync(file, constants.W_OK);
    return { file, before, after };
  } catch (error) {
    throw refusal(file, error);
  }
}

function read(file: string): string {
  if (kindOf(file) !== 'file') throw new Error('it is not a regular file. Move it away');
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text. Save it as UTF-8');
  return bytes.toString();
}

async function apply({ file, before, after }: Change): Promise<string> {
  if (before === after) return `${file} is up to date.`;
  try {
    await writeAtomically(file, after);
  } catch (error) {
    throw refusal(file, error);
  }
  return `${before === undefined ? 'Wrote' : 'Updated'} ${file}.`;
}

function refusal(file: string, cause: unknown): Error {
  const next = 'or use --print and add the entry yourself';
  const advice = cause instanceof Error && 'syscall' in cause ? '. Make it writable' : '';
  return new Error(`${file} was left as it is: ${brief(messageOf(cause), 200)}${advice}, ${next}.`, { cause });
}
