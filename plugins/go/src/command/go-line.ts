/** The arguments of a call of the go tool. */
export interface GoLine {
  /** The folder of `-C`. */
  folder?: string;
  verb: string;
  /** The build flags that the debugger has a view on, in order. A flag without a value has `true`. */
  flags: Flag[];
  /** All the other words after the verb. */
  rest: string[];
}

export type Flag = [name: string, value: string];

const VALUED = new Set(['C', 'o', 'exec', 'gcflags', 'ldflags', 'timeout', 'toolexec']);
const SWITCHES = new Set(['c', 'trimpath']);
/** The other flags whose value may be the next word. */
const OTHER_VALUED = new RegExp(
  '^(p|asmflags|buildmode|compiler|gccgoflags|installsuffix|mod|modfile|overlay|pgo|pkgdir|tags|covermode|' +
    'coverpkg|run|skip|bench|fuzz|list)$',
);
const FLAG = /^--?([^-=][^=]*)(?:=(.*))?$/s;

export function parseGoLine(args: string[]): GoLine {
  const words = [...args];
  const line: GoLine = { verb: '', flags: [], rest: [] };
  for (let word; (word = words.shift()) !== undefined;) {
    const [, name, value] = FLAG.exec(word) ?? [];
    if (name === 'C') line.folder = value ?? words.shift();
    else if (!line.verb) line.verb = word;
    // Only `go test` takes flags after its packages. The rest belongs to the program.
    else if (line.verb === 'test' ? name === 'args' || word === '--' : !name) line.rest.push(word, ...words.splice(0));
    else if (name && SWITCHES.has(name)) line.flags.push([name, value ?? 'true']);
    else if (name && VALUED.has(name) && (value ?? words[0]) !== undefined)
      line.flags.push([name, value ?? words.shift() ?? '']);
    else line.rest.push(word, ...words.splice(0, value === undefined && OTHER_VALUED.test(name ?? '') ? 1 : 0));
  }
  return line;
}

export function formatGoLine({ folder, verb, flags, rest }: GoLine): string[] {
  return [...(folder ? ['-C', folder] : []), verb, ...flags.map(([name, value]) => `-${name}=${value}`), ...rest];
}

/** Whether a line only builds the user's code, or runs it too. */
export function purposeOf({ verb, flags, rest }: GoLine): 'build' | 'run' | undefined {
  if (verb === 'build' || verb === 'install' || lastValue(flags, 'c') === 'true') return 'build';
  // `go run tool@version` builds nothing of the user's.
  const isTool = rest.find((word) => !word.startsWith('-'))?.includes('@');
  return verb === 'test' || (verb === 'run' && !isTool) ? 'run' : undefined;
}

/** Whether a line that runs what it builds also leaves it in the user's tree. */
export function keepsBinary(line: GoLine): boolean {
  const isProfile = (word: string): boolean => /^--?(test\.)?(cpu|mem|block|mutex)profile(=|$)/.test(word);
  return (
    line.verb === 'test' && purposeOf(line) === 'run' && (!!lastValue(line.flags, 'o') || line.rest.some(isProfile))
  );
}

/** GOFLAGS, `-exec` and `-toolexec` have words that may be quoted as a whole, with no escapes. */
export function splitWords(text: string): string[] {
  return [...text.matchAll(/'([^']*)'|"([^"]*)"|\S+/g)].map(([all, single, double]) => single ?? double ?? all);
}

export function parseGoFlags(text: string): Flag[] {
  return parseGoLine(['test', ...splitWords(text)]).flags;
}

export function lastValue(flags: Flag[], wanted: string): string | undefined {
  return flags.findLast(([name]) => name === wanted)?.[1];
}

/** For `-exec` and GOCACHEPROG. */
export function quoteWords(words: string[]): string {
  return words.map((word) => (word.includes("'") ? `"${word}"` : `'${word}'`)).join(' ');
}
