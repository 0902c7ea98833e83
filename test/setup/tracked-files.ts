import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** The repository's files that match a git pathspec, new ones too. */
export function trackedFiles(pattern: string): string[] {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', pattern];
  return execFileSync('git', args, { encoding: 'utf8' }).split('\0').filter(existsSync);
}
