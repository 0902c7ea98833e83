// Without a class's source, an expression is compiled in a subclass that has the frame's variables. The subclass gets
// the class's name back afterwards.
import { ownType, type StaticType } from '../expressions/static-type.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Method } from '../mirrors/method.ts';
import { packageOf } from '../mirrors/type-names.ts';
import type { Request } from './server.ts';

const NAME = 'DebugmcpFrame';

/** What takes the place of the source, and of the frame's place in it. */
export async function standInFor(frame: Frame, method: Method): Promise<Request> {
  const { type } = frame;
  const packageName = packageOf(type.name);
  const variables = (await frame.locals()).map((local) => `${sourceOf(ownType(local))} ${local.name};`);
  const parent = `${type.isInterface ? 'implements' : 'extends'} ${sourceOf({ name: type.name })}`;
  const text = [
    packageName && `package ${packageName};`,
    `abstract class ${NAME} ${parent} { ${method.is('static') ? 'static' : ''} void debugmcp$frame() { ${variables.join('')}`,
    '} }',
  ].join('\n');
  const home = [packageName, NAME].filter(Boolean).join('.');
  return { text, home, depth: 1, method: 'debugmcp$frame', line: 3, local: [], sourcepath: [] };
}

/** A type variable has become its bound, or a wildcard among type arguments. */
function sourceOf({ name, args }: StaticType): string {
  const [, item = '', brackets = ''] = /^(.*?)((?:\[])*)$/.exec(name) ?? [];
  const written = /\$\d/.test(item) ? 'Object' : item.replace(/(?<=\w)\$(?=\w)/g, '.');
  const list = args?.map((each) => (each.isBound ? '?' : sourceOf(each))).join(', ');
  return written + (list ? `<${list}>` : '') + brackets;
}
