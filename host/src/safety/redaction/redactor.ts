import { clip } from '../../common/text.ts';
import { isOrdinaryWord, KnownSecrets } from './known.ts';
import { secretsInString, stringAt } from './literals.ts';
import { hintOf, type Hint } from './names.ts';
import { findPairs } from './pairs.ts';
import { findShapes } from './shapes.ts';
import { marker, maskPieces, mergeSpans, type Span } from './spans.ts';
import { withoutScheme } from './values.ts';
import { hintOfNextItem, hintOfVariable, hintsByPlace, judgeVariable, type NamedValue } from './variables.ts';

export type { NamedValue };

/** Only what may be shown of a value is searched, with this much beyond it, to know a secret that the cut goes through. */
const BEYOND_THE_CUT = 1000;
/** A path is of no use with a part masked, so a known secret counts in it only if it is too long to be there by chance. */
const SHORTEST_IN_PATH = 16;

/**
 * Masks credentials for one client, and remembers them, so that a copy under another name is masked too. `text`,
 * `source` and `path` learn nothing and may be applied twice, so they suit a last pass over a reply.
 */
export class Redactor {
  readonly #known = new KnownSecrets();
  enabled: boolean;

  constructor(enabled = true) {
    this.enabled = enabled;
  }

  /** Learns the secrets that a program is started with. */
  learnLaunch({ env, args }: { env: Record<string, string | undefined>; args: readonly string[] }): void {
    if (!this.enabled) return;
    const learn = (name: string, value: string, hint: Hint | undefined): void => {
      const named = hint ? secretsInString(value, { start: 0, end: value.length }, hint, name) : [];
      this.#learn(value, [...findByRule(value, false), ...named], true);
    };
    for (const [name, value = ''] of Object.entries(env)) learn(name, value, hintOf(name));
    args.forEach((arg, index) => {
      const [, name = args[index - 1] ?? '', value = arg] = /^(-[\w-]+)=(.*)$/s.exec(arg) ?? [];
      learn(name, value, hintOfNextItem(name, value, false));
    });
  }

  /** Learns from a page of one parent's children, and tags those that only their place shows to be secret. */
  mark<Child extends NamedValue>(children: Child[], parent: object): Child[] {
    if (!this.enabled) return children;
    const hints = hintsByPlace(children, isVariable(parent) ? hintOfVariable(parent) : undefined);
    return children.map((child, index) => {
      const marked = hints[index] ? { ...child, secret: hints[index] } : child;
      this.#examine(marked, 0);
      return marked;
    });
  }

  /** A value as it may be shown, cut to `limit` characters. */
  value(variable: NamedValue, limit: number): string {
    if (!this.enabled) return clip(variable.value, limit);
    const { text, spans, wholeKind } = this.#examine(variable, limit);
    return clip(wholeKind ? marker(wholeKind) : mask(text, this.#withKnown(text, spans, false)), limit);
  }

  /** Whether a value's children, such as its characters, would give a secret away. */
  hidesChildren(variable: NamedValue): boolean {
    if (!this.enabled) return false;
    const { text, spans, wholeKind } = this.#examine(variable, 0);
    if (wholeKind) return true;
    const string = stringAt(text, 0);
    // A map's entry may be shown as "key"="value".
    const isString = string !== undefined && text[string.after] !== '=';
    return isString && this.#withKnown(text, spans, false).length > 0;
  }

  /** Consecutive pieces of a program's output. A secret that lies across two is masked in both. */
  output(pieces: string[]): string[] {
    return maskPieces(pieces, this.#findAndLearn(pieces.join(''), false));
  }

  /** Consecutive lines of a source file, each with its line end. */
  sourceLines(lines: string[]): string[] {
    return maskPieces(lines, this.#findAndLearn(lines.join(''), true));
  }

  /** Raw memory that was read through the expression `name`. A secret's bytes are masked in both forms. */
  memory(name: string, bytes: Buffer): { hex: string; text: string } {
    const raw = bytes.toString('latin1').replace(/[^ -~]/g, '\n');
    const hint = this.enabled ? hintOf(name) : undefined;
    const named = hint ? secretsInString(raw, { start: 0, end: `${raw}\n`.indexOf('\n') }, hint, name) : [];
    this.#learn(raw, named, false);
    // A key need not be text.
    if (hint?.needs === 'text' && bytes.some(Boolean)) return { hex: marker(hint.kind), text: marker(hint.kind) };

    const spans = mergeSpans(raw, [...named, ...this.#findAndLearn(raw, false)]);
    const shown = { hex: '', text: '' };
    let at = 0;
    for (const { start, end, kind } of [...spans, { start: raw.length, end: raw.length, kind: '' }]) {
      const masked = kind && marker(kind);
      shown.hex += bytes.toString('hex', at, start) + masked;
      shown.text += raw.slice(at, start).replaceAll('\n', '.') + masked;
      at = end;
    }
    return shown;
  }

  /** Any text that may hold program data: a value, a name, a message. */
  text(text: string): string {
    return this.enabled ? mask(text, this.#withKnown(text, findByRule(text, false), false)) : text;
  }

  /** Code: a source line, a statement, a condition. */
  source(text: string): string {
    return this.enabled ? mask(text, this.#withKnown(text, findByRule(text, true), true)) : text;
  }

  /** A file's path or URL. */
  path(path: string): string {
    if (!this.enabled) return path;
    const known = this.#known.find(path, true).filter(({ start, end }) => end - start >= SHORTEST_IN_PATH);
    return mask(path, mergeSpans(path, [...(path.includes('://') ? findByRule(path, false) : []), ...known]));
  }

  #examine(variable: NamedValue, limit: number): { text: string; spans: Span[]; wholeKind?: string } {
    const text = clip(variable.value, limit + BEYOND_THE_CUT);
    const { spans: named, wholeKind } = judgeVariable({ ...variable, value: text });
    const spans = [...findByRule(text, false), ...named];
    this.#learn(text, spans, true);
    return { text, spans, wholeKind };
  }

  #findAndLearn(text: string, isSource: boolean): Span[] {
    if (!this.enabled) return [];
    const spans = findByRule(text, isSource);
    this.#learn(text, spans, false);
    return this.#withKnown(text, spans, isSource);
  }

  #withKnown(text: string, spans: Span[], isSource: boolean): Span[] {
    return mergeSpans(text, [...spans, ...this.#known.find(text, isSource)]);
  }

  /** In free text an ordinary word after `password:` may be a message, and to learn it would spread the mistake. */
  #learn(text: string, spans: Span[], trustsWords: boolean): void {
    for (const { start, end, kind } of spans) {
      const secret = withoutScheme(text.slice(start, end))
        .replace(/(?:…|\.\.\.)$/, '')
        .trim();
      if (trustsWords || !isOrdinaryWord(secret)) this.#known.add(secret, kind);
    }
  }
}

/** What is a secret by its shape, or by the name in front of it. */
function findByRule(text: string, isSource: boolean): Span[] {
  return text.length <= 4 ? [] : [...findShapes(text), ...findPairs(text, isSource)];
}

function mask(text: string, spans: Span[]): string {
  return maskPieces([text], spans)[0] ?? '';
}

/** A scope has a name too, but no value. */
function isVariable(parent: object): parent is NamedValue {
  return 'name' in parent && 'value' in parent;
}
