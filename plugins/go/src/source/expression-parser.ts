import { NotGo, type Form, type FunctionSyntax, type Member, type Node, type Statement } from './syntax.ts';
import { tokenize, type Token } from './tokens.ts';

const PRECEDENCE = ['||', '&&', '== != < <= > >=', '+ - | ^', '* / % << >> & &^'].map((level) => level.split(' '));
const STARTS_TYPE = /^([*[(~]|<-|\.\.\.|map|chan|func|struct|interface)$/;

/** Go's expressions and types. A subclass reads the statements in a function literal. */
export abstract class ExpressionParser {
  protected readonly source: string;
  protected readonly tokens: Token[];
  protected at = 0;
  /** In the head of an `if`, `for` or `switch`, a brace after a name opens the block. */
  protected isInHead = false;

  constructor(source: string) {
    this.source = source;
    this.tokens = tokenize(source);
  }

  protected abstract body(members: Member[], line: number): Statement[];

  protected peek(ahead = 0): Token {
    const { source, tokens } = this;
    return (
      tokens[this.at + ahead] ?? { kind: 'symbol', text: '', start: source.length, line: tokens.at(-1)?.line ?? 1 }
    );
  }

  protected sees(...texts: string[]): boolean {
    return texts.includes(this.peek().text);
  }

  protected take(...texts: string[]): boolean {
    const isThere = this.sees(...texts);
    if (isThere) this.at++;
    return isThere;
  }

  protected expect(text: string): void {
    if (!this.take(text)) this.fail(text ? `"${text}"` : 'the end');
  }

  protected fail(expected: string): never {
    const { text } = this.peek();
    throw new NotGo(`Syntax error: expected ${expected}, found ${text ? JSON.stringify(text) : 'the end'}`);
  }

  protected name(): string {
    const { kind, text } = this.peek();
    if (kind !== 'name') this.fail('a name');
    this.at++;
    return text;
  }

  protected separated<T>(read: () => T): T[] {
    const items = [read()];
    while (this.take(',')) items.push(read());
    return items;
  }

  /** The items up to a closing bracket. */
  protected enclosed<T>(close: string, separator: string, read: (index: number) => T): T[] {
    return this.inHead(false, () => {
      const items: T[] = [];
      while (!this.take(close)) {
        items.push(read(items.length));
        if (!this.sees(close)) this.expect(separator);
      }
      return items;
    });
  }

  protected inHead<T>(isInHead: boolean, read: () => T): T {
    const before = this.isInHead;
    this.isInHead = isInHead;
    const result = read();
    this.isInHead = before;
    return result;
  }

  protected expression(least = 0): Node {
    const from = this.at;
    for (let left = this.#unary(); ;) {
      const { text: operator } = this.peek();
      const level = PRECEDENCE.findIndex((operators) => operators.includes(operator));
      if (level < least) return left;
      this.at++;
      left = this.#node(from, { is: 'binary', operator, left, right: this.expression(level + 1) });
    }
  }

  protected type(): Node {
    const from = this.at;
    const { text } = this.peek();
    if (this.take('*', '~')) return this.#node(from, { is: 'unary', operator: text, of: this.type() });
    if (this.take('(')) return this.#closed(this.type(), ')');
    if (this.take('[')) {
      const length = this.take('...')
        ? '...'
        : this.sees(']')
          ? undefined
          : this.inHead(false, () => this.expression());
      this.expect(']');
      return this.#node(from, { is: 'array', length, elem: this.type() });
    }
    if (this.take('map')) {
      this.expect('[');
      return this.#node(from, { is: 'map', key: this.#closed(this.type(), ']'), elem: this.type() });
    }
    if (this.take('chan', '<-')) {
      if (text === '<-') this.expect('chan');
      const word = text === '<-' ? '<-chan' : this.take('<-') ? 'chan<-' : 'chan';
      return this.#node(from, { is: 'chan', word, elem: this.type() });
    }
    if (this.take('func')) return this.#node(from, { is: 'func', ...this.signature() });
    if (text === 'struct' || text === 'interface') {
      this.at++;
      this.expect('{');
      const members = this.enclosed('}', ';', () => (text === 'struct' ? this.#fields() : [this.#element()]));
      return this.#node(from, { is: text, members: members.flat() });
    }
    let type = this.#node(from, { is: 'name', name: this.name() });
    if (this.take('.')) type = this.#node(from, { is: 'select', of: type, name: this.name() });
    if (!this.take('[')) return type;
    return this.#node(from, { is: 'index', of: type, items: this.enclosed(']', ',', () => this.type()) });
  }

  protected signature(): FunctionSyntax {
    this.expect('(');
    const params = this.parameters(')');
    const isVariadic = params.at(-1)?.type.text.startsWith('...') ?? false;
    const results = this.take('(') ? this.parameters(')') : this.#startsType(0) ? [{ type: this.type() }] : [];
    return { params, results, isVariadic };
  }

  protected parameters(close: string): Member[] {
    const members = this.enclosed(close, ',', (): Member => {
      const name = this.#isNameBeforeType() ? this.name() : undefined;
      const from = this.at;
      return { name, type: this.take('...') ? this.#node(from, { is: 'array', elem: this.type() }) : this.#union() };
    });
    // In `a, b int`, what was read as the type `a` is a name.
    return members.map((member, index) => {
      const named = members.slice(index).find(({ name }) => name);
      return named && !member.name ? { name: member.type.text, type: named.type } : member;
    });
  }

  #union(): Node {
    const from = this.at;
    const left = this.type();
    return this.take('|') ? this.#node(from, { is: 'binary', operator: '|', left, right: this.#union() }) : left;
  }

  #element(): Member {
    if (this.peek().kind !== 'name' || this.peek(1).text !== '(') return { type: this.#union() };
    const name = this.name();
    return { name, type: this.#node(this.at, { is: 'func', ...this.signature() }) };
  }

  #fields(): Member[] {
    const hasNames = this.peek(1).text === ',' || this.#isNameBeforeType();
    const names = hasNames ? this.separated(() => this.name()) : [undefined];
    const type = this.type();
    const tag = this.peek().kind === 'string' ? this.tokens[this.at++]?.text : undefined;
    return names.map((name) => ({ name, type, tag }));
  }

  /** Tells `items [2]int` from `List[int]`. */
  #isNameBeforeType(): boolean {
    let ahead = 1;
    if (this.peek(1).text === '[') {
      for (let depth = 0; (ahead === 1 || depth > 0) && this.peek(ahead).text; ahead++)
        depth += Number(this.peek(ahead).text === '[') - Number(this.peek(ahead).text === ']');
    }
    return this.peek().kind === 'name' && this.#startsType(ahead);
  }

  #startsType(ahead: number): boolean {
    const { kind, text } = this.peek(ahead);
    return kind === 'name' || STARTS_TYPE.test(text);
  }

  #unary(): Node {
    const from = this.at;
    const { text: operator } = this.peek();
    const isChannelType = operator === '<-' && this.peek(1).text === 'chan';
    if (!isChannelType && this.take('+', '-', '!', '^', '*', '&', '<-'))
      return this.#node(from, { is: 'unary', operator, of: this.#unary() });
    let node = this.#operand();
    for (let form; (form = this.#suffix(node));) node = this.#node(from, form);
    return node;
  }

  #operand(): Node {
    const from = this.at;
    const { kind, text, line } = this.peek();
    if (kind !== 'symbol') {
      this.at++;
      return this.#node(from, kind === 'name' ? { is: 'name', name: text } : { is: 'literal', kind });
    }
    if (this.take('(')) return this.inHead(false, () => this.#closed(this.expression(), ')'));
    if (!this.#startsType(0)) this.fail('an expression');
    const type = this.type();
    if (type.is !== 'func' || !this.sees('{')) return type;
    return this.#node(from, { ...type, body: this.body([...type.params, ...type.results], line) });
  }

  #suffix(of: Node): Form | undefined {
    if (this.take('.')) {
      if (!this.take('(')) return { is: 'select', of, name: this.name() };
      return { is: 'assert', of, type: this.#closed(this.take('type') ? undefined : this.type(), ')') };
    }
    if (this.take('(')) {
      let isSpread = false;
      const args = this.enclosed(')', ',', () => {
        const arg = this.expression();
        isSpread = this.take('...');
        return arg;
      });
      return { is: 'call', of, args, isSpread };
    }
    if (this.take('[')) return this.inHead(false, () => this.#index(of));
    const canHaveItems = /^(array|map|struct)$/.test(of.is) || (!this.isInHead && /^(name|select|index)$/.test(of.is));
    return canHaveItems && this.sees('{') ? this.#composite(of) : undefined;
  }

  #index(of: Node): Form {
    const first = this.sees(':') ? undefined : this.expression();
    if (first && !this.sees(':')) {
      if (!this.sees(']')) this.expect(',');
      return { is: 'index', of, items: [first, ...this.enclosed(']', ',', () => this.expression())] };
    }
    const bounds = [first];
    while (this.take(':')) bounds.push(this.sees(':', ']') ? undefined : this.expression());
    return this.#closed({ is: 'slice', of, bounds }, ']');
  }

  #composite(type?: Node): Form {
    const item = (): Node => (this.sees('{') ? this.#node(this.at, this.#composite()) : this.expression());
    this.expect('{');
    const items = this.enclosed('}', ',', () => {
      const first = item();
      return this.take(':') ? { key: first, value: item() } : { value: first };
    });
    return { is: 'composite', type, items };
  }

  #closed<T>(content: T, close: string): T {
    this.expect(close);
    return content;
  }

  #node(from: number, form: Form): Node {
    const last = this.peek(-1);
    return Object.assign(form, { text: this.source.slice(this.tokens[from]?.start, last.start + last.text.length) });
  }
}
