import type { AttachRequest, CommandRequest, Events, LaunchRequest, Target } from 'debugmcp-plugin-api';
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
export type StartSpec = LaunchSpec | CommandSpec | AttachSpec | ChildSpec;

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

/** It has no engine of its own. Its children have. */
export interface CommandSpec extends CommonSpec {
  mode: 'command';
  /** Those whose processes are debugged. */
  languages: Language[];
  request: CommandRequest &
    Pick<LaunchRequest, 'stdin' | 'interactive' | 'stopOnEntry' | 'justMyCode' | 'pathMappings'> & { argv: string[] };
}

export interface AttachSpec extends CommonSpec {
  mode: 'attach';
  request: AttachRequest;
  /** The config's `attachHosts`. */
  allowedHosts?: string[];
  timeout: number;
}

/** A process or worker that a run's plugin offers. It lives on that run's hooks and connections. */
export interface ChildSpec extends CommonSpec {
  mode: 'child';
  request: Pick<AttachRequest, 'justMyCode' | 'pathMappings'>;
  offer: Events['child'];
  hooks: Hooks;
}

/** Whether the program is ours to end. */
export function isLaunched(spec: StartSpec | undefined): spec is LaunchSpec | CommandSpec {
  return spec?.mode === 'launch' || spec?.mode === 'command';
}

/** Those in which the run's breakpoints may be evaluated. */
export function languagesOf(spec: StartSpec): Language[] {
  return spec.mode === 'command' ? spec.languages : [spec.language];
}
