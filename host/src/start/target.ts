import { DebugError } from 'debugmcp-plugin-api';
import type { Policy } from '../config/policy.ts';
import { claimsFile, type Catalog, type Language } from '../plugins/catalog.ts';
import { recognize } from '../plugins/probe.ts';
import type { Session } from '../session/session.ts';
import type { Sessions } from '../session/sessions.ts';
import { requireExisting } from '../session/sources/paths.ts';
import type { SessionSetup } from '../session/start-spec.ts';
import { claimsInterpreter, readShebang } from './shebang.ts';

export interface StartContext {
  sessions: Sessions;
  catalog: Catalog;
  policy: Policy;
}

/** The session that a start is for, or what a new one will be made from. */
export interface StartTarget {
  session?: Session;
  setup: SessionSetup;
  /** As the config has it now. */
  language: Language;
}

export async function findTarget(
  wanted: { sessionId?: string; language?: string; file?: string },
  { sessions, catalog }: StartContext,
): Promise<StartTarget> {
  const { sessionId, file } = wanted;
  const named = wanted.language ? catalog.byName(wanted.language) : undefined;
  const claimants = catalog.usable.filter((plugin) => file && claimsFile(plugin, file));
  const isUnclaimed = file && !sessionId && !named && claimants.length === 0;
  const chosen = isUnclaimed ? await byContent(catalog, file) : named;
  const suitable = chosen ? [chosen] : claimants;
  const fits = ({ language }: Session): boolean =>
    suitable.length === 0 || suitable.some(({ manifest }) => manifest.language === language);

  const session = sessionId ? sessions.get(sessionId) : sessions.findUnstarted(fits);
  if (session) {
    requireStartable(session);
    if (named && !fits(session)) {
      const cause = `Session ${session.id} is for ${session.language}, not ${named.manifest.language}`;
      throw new DebugError('invalid_argument', cause, 'Leave out `sessionId` or `language`.');
    }
    return { session, setup: session.setup, language: catalog.byName(session.language) };
  }
  const language = chosen ?? (file ? catalog.byFile(isUnclaimed ? requireExisting(file) : file) : undefined);
  if (!language) {
    const known = catalog.usable.map(({ manifest }) => manifest.language).join(', ');
    throw new DebugError('invalid_argument', 'Nothing tells the language', `Give \`language\`: one of ${known}.`);
  }
  return { language, setup: { language, workspaceRoot: catalog.config.workspaceRoot, implicit: true } };
}

export function requireStartable(session: Session): Session {
  if (session.parent || (session.run && !session.hasEnded)) throw session.root.wrongState();
  return session;
}

async function byContent(catalog: Catalog, path: string): Promise<Language | undefined> {
  const shebang = readShebang(path);
  // One that is turned off says so.
  const named = shebang && [...catalog.usable, ...catalog.refused].find((plugin) => claimsInterpreter(plugin, shebang));
  if (named?.manifest) return catalog.byName(named.manifest.language);
  const candidates = catalog.usable.filter(({ manifest }) => manifest.recognizes);
  return recognize(
    candidates.map((plugin) => catalog.configure(plugin)),
    path,
  );
}
