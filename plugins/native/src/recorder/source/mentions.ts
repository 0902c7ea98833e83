// The names in a statement, and what it does to each. Whether one is a variable is for the debug information to say.
import type { Statement } from './statements.ts';
import { isName, type Source } from './tokens.ts';

export interface Mention {
  token: number;
  /** A name, and the fields after it. */
  names: string[];
  /**
   * `updates` reads and assigns. `changes` assigns to an element or through a pointer. `lends` takes its address, and
   * `passes` gives it to a call, either of which may change it.
   */
  use: 'reads' | 'assigns' | 'updates' | 'changes' | 'lends' | 'passes';
}

const UPDATE = /^(\+\+|--|(<<|>>|[-+*/%&|^])=)$/;
const SELECTS = /^(\.|->)$/;

export function mentionsIn(source: Source, { tokens }: Statement): Mention[] {
  const mentions: Mention[] = [];
  /** The brackets that are open. */
  const open: string[] = [];
  for (const token of tokens) {
    const text = source.text(token);
    if (/^[([{]$/.test(text)) open.push(text);
    else if (/^[)\]}]$/.test(text)) open.pop();
    else if (source.isRust && text.startsWith('"') && tokens.some((each) => source.text(each) === '!')) {
      for (const [, name = ''] of text.matchAll(/(?<!\{)\{([a-z_]\w*)[:}]/gi))
        mentions.push({ token, names: [name], use: 'reads' });
    }
    if (!isName(text) || SELECTS.test(source.text(token - 1)) || source.text(token + 1) === '::') continue;
    // In Rust this is a field's label, unless it is being declared.
    const isLabel = source.isRust && source.text(token + 1) === ':' && open.at(-1) === '{';
    if (isLabel || (source.isRust && source.text(token + 1) === '!')) continue;
    const names = [text.replace(/^r#/, '')];
    let end = token + 1;
    for (
      ;
      SELECTS.test(source.text(end)) && /^\w+$/.test(source.text(end + 1)) && !/^(\(|::)$/.test(source.text(end + 2));
      end += 2
    )
      names.push(source.text(end + 1));
    // What is in braces may be a lambda's body, which runs at another time.
    mentions.push({ token, names, use: open.includes('{') ? 'reads' : useOf(source, token, end, open.length > 0) });
  }
  return mentions;
}

function useOf(source: Source, start: number, end: number, isInBrackets: boolean): Mention['use'] {
  const before = source.text(start - 1);
  const isUnary = (at: number): boolean =>
    !/[\w\]"']$/.test(source.text(at - 1)) || /^(return|else|do)$/.test(source.text(at - 1));
  let last = end;
  while (source.text(last) === '[' || (SELECTS.test(source.text(last)) && source.text(last + 2) !== '('))
    last = source.text(last) === '[' ? source.after(last) : last + 2;
  const isThroughPointer = before === '*' && isUnary(start - 1);
  const after = source.text(last);
  if (after === '=' || UPDATE.test(after) || before === '++' || before === '--') {
    const movesPointer = after !== '=' && !after.endsWith('=');
    if (last > end || (isThroughPointer && !movesPointer)) return 'changes';
    return after === '=' ? 'assigns' : 'updates';
  }
  if (isThroughPointer && after === ')' && UPDATE.test(source.text(last + 1))) return 'changes';
  if (source.isRust ? before === 'mut' && source.text(start - 2) === '&' : before === '&' && isUnary(start - 1))
    return 'lends';
  return SELECTS.test(after) || (isInBrackets && /^[(,]$/.test(before)) || after === '<' ? 'passes' : 'reads';
}
