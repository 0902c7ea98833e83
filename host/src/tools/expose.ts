import { flag, group, integer, text } from '../common/fields.ts';
import type { Mirror } from '../mirror/mirror.ts';
import type { Session } from '../session/session.ts';
import { defineSessionTool } from './tool.ts';

const mirrors = new WeakMap<Session, Promise<Mirror>>();

export const exposeSession = defineSessionTool({
  name: 'expose_session',
  description: "Open a loopback DAP endpoint on which the user's IDE can follow this session.",
  effect: 'controls',
  order: 'in order',
  arguments: {},
  reply: {
    host: text(),
    port: integer(),
    token: text(),
    launchConfig: group(
      { name: text(), type: text(), request: text(), debugServer: integer(), mirrorToken: text() },
      'An entry for launch.json',
    ),
    message: text(),
  },
  async run(session, _args, { policy }) {
    const opening = mirrors.get(session) ?? openMirror(session, policy.mode === 'assisted');
    mirrors.set(session, opening);
    const { host, port, token } = await opening;
    session.exposure = { host, port };
    void session.closed.then(() => unexpose(session));
    const [type = session.language] = session.setup.language.manifest.launchTypes ?? [];
    const launchConfig = {
      name: `debugmcp ${session.id}`,
      type,
      request: 'attach',
      debugServer: port,
      mirrorToken: token,
    };
    const message = 'Have the user put launchConfig in .vscode/launch.json, and start it.';
    return { host, port, token, launchConfig, message };
  },
});

export const unexposeSession = defineSessionTool({
  name: 'unexpose_session',
  description: 'Close that endpoint.',
  effect: 'controls',
  order: 'in order',
  arguments: {},
  reply: { wasExposed: flag() },
  run: async (session) => ({ wasExposed: await unexpose(session) }),
});

/** Loaded on first use, as it brings in Node's crypto, which is a tenth of the start-up. */
async function openMirror(session: Session, ideDrives: boolean): Promise<Mirror> {
  return (await import('../mirror/mirror.ts')).Mirror.open(session, ideDrives);
}

async function unexpose(session: Session): Promise<boolean> {
  const opening = mirrors.get(session);
  mirrors.delete(session);
  session.exposure = undefined;
  (await opening)?.close();
  return opening !== undefined;
}
