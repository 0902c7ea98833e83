import { basename, delimiter, resolve } from 'node:path';
import type { Launcher } from './hook.ts';

/** What a `java` command line runs. */
export interface Invocation {
  /** The class, the module, or the jar's or source file's name. */
  main: string;
  /** The file, in source-file mode. */
  sourceFile?: string;
  /** Folders and jars, the main jar and the module path among them. */
  classpath: string[];
  vmArgs: string[];
  programArgs: string[];
}

const PATH_OPTION = /^(-cp|-classpath|--class-path|-p|--module-path)$/;
const OPTION_WITH_VALUE =
  /^(-d|--(source|describe-module|upgrade-module-path|patch-module|limit-modules|enable-native-access|add-(modules|exports|opens|reads)))$/;

/** Nothing for a line that runs no program, such as `java -version`. */
export function parseInvocation({ args, cwd, env }: Pick<Launcher, 'args' | 'cwd' | 'env'>): Invocation | undefined {
  const paths: string[] = [];
  const options = new Set<string>();
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    const [, name = word, joined] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (/^--?(version|help|list-modules|dry-run)$/.test(name)) return undefined;
    options.add(name);
    if (PATH_OPTION.test(name)) paths.push(joined ?? args[++at] ?? '');
    else if (OPTION_WITH_VALUE.test(name) && joined === undefined) at++;
    else if (!word.startsWith('-') || (name === '--module' && joined)) {
      const target = joined ?? word;
      const isJar = options.has('-jar');
      const isSource = !isJar && (options.has('--source') || target.endsWith('.java'));
      const listed = paths.length > 0 ? paths : [env.CLASSPATH ?? '.'];
      return {
        main: isJar || isSource ? basename(target) : target,
        sourceFile: isSource ? resolve(cwd, target) : undefined,
        classpath: (isJar ? [target] : listed.flatMap((each) => each.split(delimiter))).map((each) =>
          resolve(cwd, each),
        ),
        vmArgs: args.slice(0, at),
        programArgs: args.slice(at + 1),
      };
    }
  }
  return undefined;
}
