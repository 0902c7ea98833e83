import { messageOf } from 'debugmcp-plugin-api';
import { ExpressionParser } from './expression-parser.ts';
import {
  NotGo,
  type Declaration,
  type FileSyntax,
  type Local,
  type Member,
  type Node,
  type Statement,
} from './syntax.ts';

const OTHER: Statement = { is: 'other' };
const ASSIGNS = /^(<-|(<<|>>|&\^|[-+*/%&|^:])?=)$/;

export function parseExpression(source: string): Node {
  return new Parser(source.trim()).wholeExpression();
}

export function parseFile(source: string): FileSyntax {
  return new Parser(`${source}\n`).file();
}

/** The type that a method belongs to, without a star or type arguments. */
export function baseOf(type: Node): Node {
  return type.is === 'unary' || type.is === 'index' ? baseOf(type.of) : type;
}

/** Reads declarations and statements, for what each name means on each line. */
class Parser extends ExpressionParser {
  readonly #file: FileSyntax = {
    packageName: '',
    imports: [],
    declarations: new Map(),
    locals: [],
    functions: [],
    errors: [],
  };
  #scopes: { locals: Local[]; isOutermost: boolean }[] = [];

  wholeExpression(): Node {
    const node = this.expression();
    if (ASSIGNS.test(this.peek().text) || this.sees('++', '--'))
      throw new NotGo('That is a statement, not an expression. To change a variable, call set_variable');
    this.take(';');
    this.expect('');
    return node;
  }

  file(): FileSyntax {
    while (!this.sees('')) {
      const from = this.at;
      try {
        if (this.take('package')) this.#file.packageName = this.name();
        else if (this.take('func')) this.#function();
        else if (!this.take(';') && !this.#declaration()) this.fail('a declaration');
      } catch (error) {
        this.#file.errors.push(`${this.peek().line}: ${messageOf(error)}`);
        [this.at, this.#scopes, this.isInHead] = [from + 1, [], false];
        // The next declaration begins its line.
        while (!this.sees('') && !(this.sees('func', 'const', 'type', 'var') && this.#beginsLine())) this.at++;
      }
    }
    return this.#file;
  }

  protected body(members: Member[], line: number, declaration?: Declaration): Statement[] {
    const statements = this.#scoped(true, () => {
      for (const { name } of members) if (name) this.#declare({ is: 'var', name, line });
      this.expect('{');
      return this.inHead(false, () => this.#closedStatements());
    });
    this.#file.functions.push({ from: line, to: this.peek(-1).line, declaration });
    return statements;
  }

  #beginsLine(): boolean {
    return this.source[this.peek().start - 1] === '\n';
  }

  #function(): void {
    const { line } = this.peek();
    const receivers = this.take('(') ? this.parameters(')') : [];
    const [receiver] = receivers;
    const name = `${receiver ? `${baseOf(receiver.type).text}.` : ''}${this.name()}`;
    const typeParams = this.take('[') ? this.parameters(']') : [];
    const declaration: Declaration = { is: 'func', name, line, receiver, typeParams, ...this.signature() };
    this.#declare(declaration);
    const members = [...receivers, ...declaration.params, ...declaration.results];
    if (this.sees('{')) declaration.body = this.body(members, line, declaration);
  }

  #declaration(): boolean {
    const { text: keyword } = this.peek();
    if (!this.take('import', 'const', 'type', 'var')) return false;
    // A constant without a value repeats the one before.
    let last: { type?: Node; values: Node[] } = { values: [] };
    const read = (iota: number): void => {
      if (keyword === 'import') return this.#import();
      if (keyword === 'type') return this.#type();
      const { line } = this.peek();
      const names = this.separated(() => this.name());
      const type = this.sees('=', ';', ')') ? undefined : this.type();
      if (this.take('=')) last = { type, values: this.#list() };
      for (const [index, name] of names.entries()) {
        const constant = { is: 'const', type: last.type, value: last.values[index], iota } as const;
        this.#declare({ name, line, ...(keyword === 'var' ? { is: 'var' } : constant) });
      }
    };
    if (this.take('(')) this.enclosed(')', ';', read);
    else read(0);
    return true;
  }

  #import(): void {
    const alias = this.peek().kind === 'string' ? undefined : this.tokens[this.at++]?.text;
    this.#file.imports.push({ alias, path: this.peek().text.slice(1, -1) });
    this.at++;
  }

  #type(): void {
    const { line } = this.peek();
    const name = this.name();
    // Tells `[T any]` from the length of an array.
    const { kind, text } = this.peek(2);
    const isGeneric = this.peek(1).kind === 'name' && (kind === 'name' || /^([,~[]|[a-z]+)$/.test(text));
    const typeParams = isGeneric && this.take('[') ? this.parameters(']') : [];
    this.#declare({ is: 'type', name, line, typeParams, isAlias: this.take('='), type: this.type() });
  }

  #declare(declaration: Declaration): void {
    const scope = this.#scopes.at(-1);
    if (!scope) return void this.#file.declarations.set(declaration.name, declaration);
    // `:=` assigns to what its block has already.
    if (scope.locals.some((local) => local.declaration.name === declaration.name)) return;
    const local = { declaration, after: this.peek(-1).line, until: 0, isOutermost: scope.isOutermost };
    scope.locals.push(local);
    this.#file.locals.push(local);
  }

  #scoped<T>(isOutermost: boolean, read: () => T): T {
    this.#scopes.push({ locals: [], isOutermost });
    const result = read();
    for (const local of this.#scopes.pop()?.locals ?? []) local.until = this.peek(-1).line;
    return result;
  }

  #block(): Statement[] {
    this.expect('{');
    return this.#scoped(false, () => this.#closedStatements());
  }

  #closedStatements(): Statement[] {
    const statements = this.#statements();
    while (this.sees('case', 'default')) {
      this.#scoped(false, () => {
        if (this.take('case')) this.#simple();
        else this.at++;
        this.expect(':');
        this.#statements();
      });
    }
    this.expect('}');
    return statements;
  }

  #statements(): Statement[] {
    const statements: Statement[] = [];
    while (!this.sees('}', 'case', 'default')) if (!this.take(';')) statements.push(this.#statement());
    return statements;
  }

  #statement(): Statement {
    const { kind, text } = this.peek();
    if (kind === 'name' && this.peek(1).text === ':') this.at += 2;
    else if (this.sees('{')) this.#block();
    else if (this.take('if', 'for', 'switch', 'select')) return this.#scoped(false, () => this.#compound(text));
    else if (this.take('return', 'go', 'defer', 'break', 'continue', 'goto', 'fallthrough')) {
      const values = this.sees(';', '}') ? [] : this.#list();
      if (text === 'return') return { is: 'return', values };
    } else if (!this.#declaration()) return this.#simple();
    return OTHER;
  }

  #compound(keyword: string): Statement {
    const head: Statement[] = [];
    this.inHead(true, () => {
      while (!this.sees('{')) if (!this.take(';')) head.push(this.#simple());
    });
    const block = this.#block();
    const otherwise = !this.take('else') ? [] : this.sees('{') ? this.#block() : [this.#statement()];
    const test = head.pop();
    if (keyword !== 'if' || test?.is !== 'expression') return OTHER;
    return { is: 'if', first: head[0], condition: test.value, block, otherwise };
  }

  #simple(): Statement {
    const { line } = this.peek();
    const left = this.#list();
    const { text: operator } = this.peek();
    if (this.take('++', '--')) return OTHER;
    if (!ASSIGNS.test(operator)) return left[0] ? { is: 'expression', value: left[0] } : OTHER;
    this.at++;
    const values = this.#list();
    if (operator !== ':=') return OTHER;
    const names = left.map(({ text }) => text);
    for (const name of names) this.#declare({ is: 'var', name, line });
    return { is: 'define', names, values };
  }

  #list(): Node[] {
    this.take('range');
    return this.separated(() => this.expression());
  }
}
