import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from 'debugmcp-plugin-api';

export interface OwnToken {
  token: string;
  /** Why the file could not be written. The token is then for this run alone. */
  unsaved?: string;
}

/** The token in a private file, which is made on first use, so that a client is set up once for every later run. */
export function loadOrMakeToken(file: string): OwnToken {
  if (!existsSync(file)) {
    const token = randomBytes(24).toString('base64url');
    try {
      createPrivately(file, `${token}\n`);
    } catch (error) {
      if (!existsSync(file)) return { token, unsaved: messageOf(error) };
    }
  }
  const advice = 'Delete it, and the server will make a new token.';
  const { uid, mode } = statSync(file);
  // Windows has neither, and keeps a user's folder private by itself.
  if (process.geteuid && (uid !== process.geteuid() || mode & 0o077)) {
    throw new Error(`${file} is open to other users, so its token may be known. ${advice}`);
  }
  const token = readFileSync(file, 'utf8').trim();
  if (!/^[!-~]{16,}$/.test(token)) throw new Error(`${file} holds no token of 16 characters or more. ${advice}`);
  return { token };
}

/** Unlike a rename, a link fails if the file is there, so two servers that start together end up with one token. */
function createPrivately(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
  try {
    linkSync(draft, file);
  } finally {
    rmSync(draft);
  }
}
