import { basename } from 'node:path';
import { buildFailure, findExecutable, type Context, type Environment, type RunOptions } from 'debugmcp-plugin-api';
import { askOnce } from '../files.ts';

export interface Tool {
  path: string;
  /** The first line of its `--version`. */
  version: string;
}

/** The first of these names, or paths, that is present. */
export async function findTool(
  wanted: { what: string; names: string[]; install: string; env: Environment },
  context: Context,
): Promise<Tool> {
  const { names: candidates, ...search } = wanted;
  const path = await findExecutable({ ...search, candidates }, context);
  return { path, version: (await askOnce(path, ['--version'], context))?.split('\n')[0] ?? basename(path) };
}

/** Runs a compiler, and returns what it printed on stdout. A failure comes back in its own words. */
export async function compile(
  command: string,
  args: string[],
  options: RunOptions & { diagnostics?(stdout: string, stderr: string): string },
  context: Context,
): Promise<string> {
  const { exitCode, signal, stdout, stderr } = await context.run(command, args, options);
  if (exitCode === 0) return stdout;
  const output = (options.diagnostics?.(stdout, stderr) ?? stderr + stdout).trim();
  throw buildFailure(`${basename(command)} failed`, output || `It ended with ${signal ?? exitCode}.`);
}
