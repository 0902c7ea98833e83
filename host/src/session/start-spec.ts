import type { AttachRequest, Events, LaunchRequest, Target } from 'debugmcp-plugin-api';
import type { Language } from '../plugins/catalog.ts';
import type { Hooks } from '../plugins/hooks.ts';
import type { BreakOnExceptions } from './handshake.ts';

export interface SessionSetup {
  language: Language;
  workspaceRoot: string;
  name?: string;
  executablePath?: string;
  /** Made by a call that also starts it, not by create_debug_session. */
  implicit?: boolean;
}

/** All that it takes to start a run, kept for a restart. */
export type StartSpec = LaunchSpec | AttachSpec | ChildSpec;

interface CommonSpec {
  /** With this run's options over the config's. */
  language: Language;
  target: Target;
  breakOnExceptions: BreakOnExceptions;
  /** What the session's relative paths are tried against, in order. */
  bases: string[];
}

export interface LaunchSpec extends CommonSpec {
  mode: 'launch';
  request: LaunchRequest;
}

export interface AttachSpec extends CommonSpec {
  mode: 'attach';
  request: AttachRequest;
  timeout: number;
}

/** A process or worker that a run's plugin offers. It lives on that run's hooks and connections. */
export interface ChildSpec extends CommonSpec {
  mode: 'child';
  request: Pick<AttachRequest, 'justMyCode' | 'pathMappings'>;
  offer: Events['child'];
  hooks: Hooks;
}
