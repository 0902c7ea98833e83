// What a statement reads and writes, as its words tell.
import { dimensionsOf } from '../data/place.ts';
import { itemsNamed } from '../expressions/names.ts';
import { parseReference } from '../expressions/parser.ts';
import type { Name } from '../expressions/syntax.ts';
import { attempt, type Named } from '../probes/compiler.ts';
import type { Item, Program, Statement } from '../program.ts';
import { isWord, type Token } from '../source/tokens.ts';

/** `fill` writes all of an item or none of it, and `change` any part or none. Only their bytes tell which. */
export type Writing = 'set' | 'fill' | 'change';

export interface Use extends Named {
  /** As the statement has it, such as `PRICE(I)`. */
  path: string;
  isRead: boolean;
  writing?: Writing;
  /** The items in its subscripts. */
  inner: Item[];
}

type Role = Pick<Use, 'isRead' | 'writing'>;

const READ: Role = { isRead: true };
const SET: Role = { isRead: false, writing: 'set' };
const UPDATE: Role = { isRead: true, writing: 'set' };
const FILL: Role = { isRead: false, writing: 'fill' };
const CHANGE: Role = { isRead: false, writing: 'change' };
const LEND: Role = { isRead: true, writing: 'change' };

const ONLY_READ = /^(IF|EVALUATE|WHEN|DISPLAY|GO|STOP|GOBACK|EXIT|START|DELETE|OPEN|CLOSE|CANCEL|SEARCH|ALTER)$/;
const OF_FILES = /^(OPEN|CLOSE|READ|RETURN|WRITE|REWRITE|RELEASE|START|DELETE|UNLOCK|SORT|MERGE)$/;

export function verbOf({ verb }: Statement): string {
  return verb.split(' ')[0] ?? '';
}

export function usesOf(statement: Statement, program: Program): Use[] {
  const { tokens } = statement;
  const verb = verbOf(statement);
  const has = (...words: string[]): boolean => tokens.some((token) => isWord(token, ...words));
  const uses = usesIn(tokens, program, rolesOf(verb, has));
  // Its WHEN names what is read of the table.
  if (verb === 'SEARCH') uses.shift();
  const returnCode = itemsNamed(program, ['RETURN-CODE']);
  if (verb === 'STOP' && tokens.length <= 2) uses.push(...returnCode.map((item) => useOf(item, program, READ)));
  if (/^(CALL|GOBACK|EXIT)$/.test(verb) && (verb === 'CALL') !== has('RETURNING', 'GIVING'))
    uses.push(...returnCode.map((item) => useOf(item, program, CHANGE)));
  return OF_FILES.test(verb) ? [...usesOfFiles(statement, program, uses), ...uses] : uses;
}

/** Each item that the words name. It has the role of the latest word before it that has one, or else that of ''. */
export function usesIn(tokens: Token[], program: Program, roles: Record<string, Role> = {}): Use[] {
  const uses: Use[] = [];
  let [role, depth] = [roles[''] ?? READ, 0];
  let outer: Use | undefined;
  tokens.forEach((token, at) => {
    if (token.kind === 'symbol') depth += Number(token.text === '(') - Number(token.text === ')');
    if (depth === 0 && token.kind !== 'literal' && Object.hasOwn(roles, token.text)) role = roles[token.text] ?? role;
    if (token.kind !== 'word' || isWord(tokens[at - 1], 'OF', 'IN', 'FUNCTION', 'ADDRESS')) return;
    const { reference, length = 1 } = attempt(() => parseReference(tokens, at)) ?? {};
    const [found] = reference ? itemsNamed(program, reference.name) : [];
    if (!reference || !found) return;

    // An 88-level is its item.
    const item = found.values ? (found.parent ?? found) : found;
    const subscripts = reference.subscripts.slice(0, dimensionsOf(item).length);
    const own = tokens.slice(at, at + length);
    const suffix = subscripts.length > 0 || reference.part ? own.slice(own.findIndex(({ text }) => text === '(')) : [];
    const special = isWord(tokens[at + length], 'FOR') ? roles['BEFORE FOR'] : found.values && roles['88'];
    const use: Use = {
      item,
      subscripts,
      part: reference.part,
      inner: [],
      path: '',
      ...(depth ? READ : (special ?? role)),
    };
    use.path = pathOf(item.name === 'FILLER' ? found : item, program, spell(suffix));
    if (use.writing && subscripts.length < dimensionsOf(item).length) use.writing = 'change';
    uses.push(use);
    if (depth > 0) outer?.inner.push(item);
    else outer = use;
    if (depth === 0 && role === roles.ONCE) role = READ;
  });
  return uses;
}

export function useOf(item: Item, program: Program, role: Role): Use {
  return { item, subscripts: [], inner: [], path: pathOf(item, program), ...role };
}

const qualifiers = new WeakMap<Item, string>();

/** With as many qualifiers as tell it from its namesakes. */
export function pathOf(item: Item, program: Program, suffix = ''): string {
  let known = qualifiers.get(item);
  if (known === undefined) {
    const name: Name = [item.name.toUpperCase()];
    known = '';
    for (let group = item.parent; group && itemsNamed(program, name).length > 1; group = group.parent) {
      if (group.name === 'FILLER') continue;
      name.push(group.name.toUpperCase());
      known += ` OF ${group.name}`;
    }
    qualifiers.set(item, known);
  }
  return item.name + known + suffix;
}

function spell(tokens: Token[]): string {
  const texts = tokens.map(({ text }) => text);
  return texts.join(' ').replace(/ ?([(:]) | ([),])/g, '$1$2');
}

/** The role `ONCE` holds for one item. */
function rolesOf(verb: string, has: (...words: string[]) => boolean): Record<string, Role> {
  const isPartial = has('CORR', 'CORRESPONDING', 'SIZE');
  const [set, update] = isPartial ? [CHANGE, LEND] : [SET, UPDATE];
  switch (verb) {
    case 'MOVE':
      return { TO: set };
    case 'ADD':
    case 'SUBTRACT':
    case 'MULTIPLY':
    case 'DIVIDE':
      return has('GIVING') ? { GIVING: set } : { TO: update, FROM: update, BY: update, INTO: update };
    case 'COMPUTE':
      return { '': set, '=': READ, EQUAL: READ, EQUALS: READ };
    case 'SET':
      return { '': has('UP', 'DOWN') ? UPDATE : SET, TO: READ, BY: READ, ENVIRONMENT: READ, '88': SET };
    case 'INITIALIZE':
      return { '': has('REPLACING', 'VALUE') ? CHANGE : SET, REPLACING: READ };
    case 'ACCEPT':
      return { '': SET, ONCE: SET };
    case 'STRING':
      return { INTO: has('POINTER') ? UPDATE : SET, POINTER: UPDATE };
    case 'UNSTRING':
      return { INTO: CHANGE, POINTER: UPDATE, TALLYING: UPDATE };
    case 'INSPECT':
      return { '': has('REPLACING', 'CONVERTING') ? LEND : READ, ONCE: LEND, 'BEFORE FOR': UPDATE };
    case 'READ':
    case 'RETURN':
      return { INTO: FILL, KEY: READ };
    case 'WRITE':
    case 'REWRITE':
    case 'RELEASE':
      return has('FROM') ? { '': SET, FROM: READ } : {};
    case 'PERFORM':
      return { VARYING: SET, AFTER: SET, FROM: READ, UNTIL: READ };
    case 'CALL':
      return { USING: LEND, REFERENCE: LEND, CONTENT: READ, VALUE: READ, RETURNING: SET, GIVING: SET };
    default:
      return ONLY_READ.test(verb) ? {} : { '': LEND };
  }
}

/** A file's record, its status, and the items that hold its key or its record's size. */
function usesOfFiles(statement: Statement, program: Program, named: Use[]): Use[] {
  const words = new Set([...statement.tokens.map(({ text }) => text), named[0]?.item.file?.toUpperCase()]);
  const isInput = /^(READ|RETURN)$/.test(verbOf(statement));
  const uses: Use[] = [];
  for (let scope: Program | undefined = program; scope; scope = scope.parent) {
    for (const [file, { status, others }] of scope.data.files) {
      if (!words.delete(file)) continue;
      const records = scope.data.records.filter((each) => each.level === 1 && each.file?.toUpperCase() === file);
      const largest = records.toSorted((a, b) => (b.size?.fixed ?? 0) - (a.size?.fixed ?? 0)).slice(0, Number(isInput));
      const itemsOf = (tokens: Token[] = []): Item[] =>
        usesIn(tokens, program)
          .slice(0, 1)
          .map(({ item }) => item);
      uses.push(
        ...largest.map((item) => useOf(item, program, FILL)),
        ...itemsOf(status).map((item) => useOf(item, program, SET)),
        ...others.flatMap(itemsOf).map((item) => useOf(item, program, CHANGE)),
      );
    }
  }
  return uses;
}
