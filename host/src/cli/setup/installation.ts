import { fileURLToPath } from 'node:url';

/** The key of our entry in a client's file, and the name of the skill's folder. */
export const NAME = 'debugmcp';

/** A tool may be asked to wait for ten minutes, and some clients give up after one. */
export const CALL_TIMEOUT_SECONDS = 660;

// Every chunk of the bundle lies in host/dist.
export const SERVER_SCRIPT = fileURLToPath(new URL('debugmcp.js', import.meta.url));
export const SKILL_FILE = fileURLToPath(new URL('../../docs/skill/SKILL.md', import.meta.url));
