import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest, publish, readProcLink, stampOf, type Context } from 'debugmcp-plugin-api';

export function readText(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** Whether a process sees other files than we do, as in a container. */
export function hasOtherMounts(pid: number): boolean {
  const mounts = readProcLink(pid, 'ns/mnt');
  return mounts !== undefined && mounts !== readProcLink('self', 'ns/mnt');
}

/** Runs a program that only describes itself, once for each version of its file. A failure is not kept. */
export async function askOnce(path: string, args: string[], context: Context): Promise<string | undefined> {
  const file = join(await context.cacheDir(), `answer-${digest(path, stampOf(path), args)}`);
  const known = readText(file);
  if (known !== undefined) return known;
  const result = await context.run(path, args, { timeout: 30_000 }).catch(() => undefined);
  if (result?.exitCode !== 0) return undefined;
  await publish(file, (draft) => writeFileSync(draft, result.stdout));
  return result.stdout;
}
