import type { Context, Environment } from 'debugmcp-plugin-api';
import type { Jdk } from '../toolchain.ts';

/** What it takes to build a program. */
export interface BuildContext {
  jdk: Jdk;
  context: Context;
  cwd: string;
  env: Environment;
}

/** With no locale at all, as MCP clients often start a server, Java turns all text outside ASCII into `?`. */
export function withUtf8(env: Environment): Environment {
  const hasLocale = Boolean(env.LC_ALL || env.LC_CTYPE || env.LANG);
  return hasLocale || process.platform !== 'linux' ? env : { ...env, LC_CTYPE: 'C.UTF-8' };
}

/** On Windows, Java's pipes would get an old code page, where a terminal takes any character. */
export const STREAM_ARGS =
  process.platform === 'win32'
    ? ['stdout', 'stderr', 'sun.stdout', 'sun.stderr'].map((stream) => `-D${stream}.encoding=UTF-8`)
    : [];

/** A compiler must read every path, whatever locale the program is meant to run in. */
export function buildEnvironment({ env, jdk }: BuildContext): Environment {
  const isUtf8 = /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '') || process.platform !== 'linux';
  return { ...env, JAVA_HOME: jdk.home ?? env.JAVA_HOME, ...(!isUtf8 && { LC_ALL: 'C.UTF-8' }) };
}
