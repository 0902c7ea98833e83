import { secretsInString, secretsInStructure, stringAt, structureAt } from './literals.ts';
import { hintOf, hintOfMember, isFieldName, stronger, type Hint } from './names.ts';
import type { Span } from './spans.ts';
import { isSecretNumber } from './values.ts';

/** A variable, or an expression and its result. */
export interface NamedValue {
  name: string;
  value: string;
  type?: string;
  /** What its parent or its siblings say about it. Set by `Redactor.mark`. */
  secret?: Hint;
}

export interface Verdict {
  spans: Span[];
  /** The name alone says that the value is one secret, so it is replaced as a whole. */
  wholeKind?: string;
}

const KEY_FIELD = /^[#_@]?(?:key|name)$/i;
const VALUE_FIELD = /^[#_@]?val(?:ue)?$/i;
const INDEX = /^(?:\[?\d+\]?|__\d|Item\d|first|second)$/;
/** One character or byte of a string. */
const UNIT = /^(?:-?\d{1,3}(?: '.+')?|'\\?.')$/;
/** An address, a symbol, an enum's member, or an object that is shown by its class. */
const REFERENCE = /^(?:\(.*\) ?)?[*&@]?0x[\da-f]+\b|^:\w+$|^[\w.$]+ ?@[\da-f]+$|^\w+(?:(?:::|\.)[A-Za-z_]\w*)+$|^ƒ/;

export function hintOfVariable({ name, secret }: NamedValue): Hint | undefined {
  return stronger(hintOf(name), secret);
}

/** What a value's name, or its place, shows to be secret in it. */
export function judgeVariable(variable: NamedValue): Verdict {
  const { name, value, type = '' } = variable;
  const hint = hintOfVariable(variable);
  if (!hint) return { spans: [] };
  const whole = { start: 0, end: value.length };

  const isUnit = variable.secret && INDEX.test(name) && UNIT.test(value);
  if (isUnit && hint.needs === 'text' && !hint.isPlural) return { spans: [], wholeKind: hint.kind };

  const string = stringAt(value, 0);
  const structure = string ? undefined : structureAt(value, 0);
  let spans: Span[] = [];
  if (string) spans = secretsInString(value, string, hint, name);
  else if (structure || /["'].*["']/.test(value)) spans = secretsInStructure(value, whole, hint, name);
  else if (/^[-+]?\d+$/.test(value)) spans = isSecretNumber(value, hint) ? [{ ...whole, kind: hint.kind }] : [];
  else if (isUnquotedText(value, type)) {
    spans = secretsInString(value, whole, hint, name);
  }
  const { start, end } = string ?? whole;
  const isWhole = hint.needs === 'text' && spans.some((span) => span.start === start && span.end === end);
  return { spans, wholeKind: isWhole ? hint.kind : undefined };
}

/** Not every engine puts quotes around a string. */
function isUnquotedText(value: string, type: string): boolean {
  if (REFERENCE.test(value) || type.endsWith(value) || /^[-+]?\d*\.\d+$/.test(value)) return false;
  const isEnumMember = /^[A-Z][A-Za-z_]*$/.test(value) && type !== '' && !/str|char|text/i.test(type);
  return !isEnumMember;
}

/** For each of a parent's children, what the parent's name and the other children say about it. */
export function hintsByPlace(children: NamedValue[], parent: Hint | undefined): (Hint | undefined)[] {
  const key = children.find(({ name }) => KEY_FIELD.test(name));
  return children.map((child, index) => {
    const previous = children[index - 1];
    let bySibling: Hint | undefined;
    if (key && VALUE_FIELD.test(child.name)) bySibling = hintOf(contentOf(key));
    else if (previous && INDEX.test(child.name)) {
      bySibling = hintOfNextItem(contentOf(previous), contentOf(child), children.length === 2);
    }
    return stronger(bySibling, parent && hintOfMember(parent, child.name));
  });
}

/** An item is the value of the one before it in a pair, after a flag, and perhaps in a flat list of names and values. */
export function hintOfNextItem(name: string, item: string, isPair: boolean): Hint | undefined {
  const hint = /^[\w-]+$/.test(name) && !item.startsWith('-') ? hintOf(name) : undefined;
  if (!hint || name.startsWith('-')) return hint;
  if (isFieldName(item)) return undefined;
  return isPair || hint.needs !== 'text' ? hint : { ...hint, needs: 'mixed' };
}

/** The inside of a string, or a symbol's name. */
function contentOf({ value }: NamedValue): string {
  const start = value.slice(0, 200);
  const string = stringAt(start, 0);
  return string ? start.slice(string.start, string.end) : (/^:(\w+)$/.exec(start)?.[1] ?? '');
}
