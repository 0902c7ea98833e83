import type { AnyNode } from 'acorn';
import type { Probe } from '../script.ts';
import { bare, calleeName, calleeOf, forEachChild, isFunction, targetsOf } from './nodes.ts';
import type { Origins } from './origins.ts';
import type { Binding, Readiness, Scope } from './scopes.ts';

/** A variable, or `this`, and the fields after it. */
export interface Access {
  /** The code that reads the variable. A private field is part of it, since nothing else can read one. */
  root: string;
  /** The names that the user wrote. Those of `fields` are the last. */
  names: string[];
  fields: string[];
  binding?: Binding;
  isDoubtful?: boolean;
  isArgument?: boolean;
}

export interface AccessContext {
  scope: Scope;
  origins: Origins;
  /** Absent where `this` is of no interest. It cannot be read before `super()`. */
  receiver?: Readiness;
  privateFields: Set<string>;
}

const MUTATORS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear|set[A-Z]\w*)$/;
const MUTATES_ARGUMENT = /^(assign|defineProperty|defineProperties|setPrototypeOf|set|deleteProperty)$/;
/** These are followed to their callbacks by surer means. */
const FOLLOWED = /^(setTimeout|setInterval|setImmediate|then|catch|finally)$/;

/** What one statement reads, assigns and changes in place. */
export class Accesses {
  readonly reads: Access[] = [];
  readonly writes: Access[] = [];
  readonly changes: Access[] = [];
  readonly #context: AccessContext;

  constructor(context: AccessContext) {
    this.#context = context;
  }

  read(node: AnyNode | null | undefined, isArgument = false): this {
    if (!node || isFunction(node)) return this;
    switch (node.type) {
      case 'Identifier':
      case 'ThisExpression':
      case 'MemberExpression': {
        const access = this.#toAccess(node);
        if (access) this.reads.push(isArgument ? { ...access, isArgument } : access);
        else if (node.type === 'MemberExpression') this.read(node.object).read(node.computed ? node.property : null);
        return this;
      }
      case 'VariableDeclarator':
        return this.read(node.init).write(node.id);
      case 'AssignmentExpression':
        return this.read(node.operator === '=' ? null : node.left)
          .read(node.right)
          .write(node.left);
      case 'UpdateExpression':
        return this.read(node.argument).write(node.argument);
      case 'UnaryExpression':
        return node.operator === 'delete' ? this.write(node.argument) : this.read(node.argument);
      case 'CallExpression':
      case 'NewExpression':
        return this.#call(node.callee, node.arguments);
      case 'Property':
        return this.read(node.computed ? node.key : null).read(node.value);
      case 'ClassExpression':
      case 'ClassDeclaration':
      case 'MetaProperty':
        return this;
      default:
        forEachChild(node, (child) => this.read(child));
        return this;
    }
  }

  write(pattern: AnyNode | null | undefined): this {
    for (const target of targetsOf(pattern)) {
      const access = this.#toAccess(target);
      if (access) this.writes.push(access);
      else if (target.type === 'MemberExpression') this.read(target).#change(target.object);
    }
    return this;
  }

  #call(callee: AnyNode, args: AnyNode[]): this {
    const node = calleeOf(callee);
    if (node.type === 'MemberExpression') {
      if (!this.#isCompiledImport(node)) this.read(node.object).read(node.computed ? node.property : null);
      const name = calleeName(node) ?? '';
      const isStatic = node.object.type === 'Identifier' && /^(Object|Reflect)$/.test(node.object.name);
      if (isStatic && args[0] && MUTATES_ARGUMENT.test(name)) this.#change(args[0]);
      else if (MUTATORS.test(name)) this.#change(node.object);
    } else if (node.type !== 'Identifier') this.read(node);
    const mayKeepCallback = !FOLLOWED.test(calleeName(node) ?? '');
    for (const each of args) this.read(each, mayKeepCallback);
    return this;
  }

  #change(object: AnyNode): void {
    const node = bare(object);
    const access = this.#toAccess(node);
    if (access) this.changes.push(access);
    else if (node.type === 'MemberExpression') this.#change(node.object);
  }

  #toAccess(given: AnyNode): Access | undefined {
    const { scope, origins, receiver, privateFields } = this.#context;
    const node = bare(given);
    if (node.type === 'ThisExpression') {
      return receiver && { root: 'this', names: ['this'], fields: [], isDoubtful: receiver !== 'safe' };
    }
    if (node.type === 'Identifier') {
      // Any other name may be a getter of the global object.
      const binding = scope.find(node.name);
      return binding && { root: node.name, names: [origins.nameOf(binding.id)], fields: [], binding };
    }
    if (node.type !== 'MemberExpression' || node.computed || !('name' in node.property)) return undefined;
    const owner = this.#toAccess(node.object);
    if (!owner) return undefined;
    const { name, type } = node.property;
    if (type === 'PrivateIdentifier') {
      if (owner.fields.length > 0 || !privateFields.has(name)) return undefined;
      return { ...owner, root: `${owner.root}.#${name}`, names: [...owner.names, `#${name}`], isDoubtful: true };
    }
    const names = this.#isCompiledImport(node) ? [name] : [...owner.names, name];
    return { ...owner, names, fields: [...owner.fields, name] };
  }

  /** A compiler turns an imported `total` into such as `cart_1.total`. */
  #isCompiledImport({ object, property }: Extract<AnyNode, { type: 'MemberExpression' }>): boolean {
    if (object.type !== 'Identifier' || !('name' in property) || !this.#context.origins.hasMap) return false;
    if (/^__vi(te_ssr)?_import_\d+__$/.test(object.name)) return true;
    return object.name.includes('_') && this.#context.origins.wordAt(object.start) === property.name;
  }
}

export function pathsOf(accesses: Access[]): string[] | undefined {
  return accesses.length > 0 ? [...new Set(accesses.map(({ names }) => names.join('.')))] : undefined;
}

export interface Reading {
  probes: Probe[];
  /** The arguments that give the probes their roots. */
  code: string;
  mayThrow: boolean;
}

/** Plans to read values and the owners of fields, less those that `readiness` does not allow. */
export function planReading(values: Access[], owned: Access[], readiness: (access: Access) => Readiness): Reading {
  const roots: string[] = [];
  const probes = new Map<string, Probe>();
  let mayThrow = false;
  const add = (access: Access, role: Probe['role']): void => {
    const path = access.names.join('.');
    const state = readiness(access);
    if (probes.has(path) || state === 'early') return;
    mayThrow ||= state === 'doubtful';
    if (!roots.includes(access.root)) roots.push(access.root);
    probes.set(path, { path, root: roots.indexOf(access.root), fields: access.fields, role });
  };
  for (const access of values) add(access, access.isArgument ? 'argument' : undefined);
  for (const { root, names, fields, ...rest } of owned) {
    if (names.length < 2) continue;
    const ownerRoot = fields.length > 0 ? root : root.replace(/\.#[^.]*$/, '');
    add({ ...rest, root: ownerRoot, names: names.slice(0, -1), fields: fields.slice(0, -1) }, 'owner');
  }
  return { probes: [...probes.values()], code: roots.join(), mayThrow };
}
