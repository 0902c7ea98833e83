import { OP } from '../mirrors/bytecode.ts';
import { UnknownLayout, type Fields } from '../mirrors/fields.ts';
import type { Method } from '../mirrors/method.ts';
import type { Vm } from '../mirrors/vm.ts';
import { onJdwpError } from '../wire/protocol.ts';
import type { JavaObject } from '../wire/value.ts';
import { itemsOf } from './collections.ts';
import { compareTexts } from './comparison.ts';
import { explainNull } from './null-pointer.ts';

interface Subject {
  vm: Vm;
  exception: JavaObject;
  fields: Fields;
  /** The string in a field. Nothing for null. */
  text: (field: string, limit?: number) => Promise<string | undefined>;
  /** The message of another exception. */
  messageOf: (other: JavaObject) => Promise<string>;
}

type Message = (subject: Subject) => string | undefined | Promise<string | undefined>;

const MAX_COMPARED = 1_000_000;
const MAX_FAILURES = 10;

const badInput: Message = async ({ fields, text }) => {
  const index = fields.number('index');
  return `${await text('detailMessage')}${index < 0 ? '' : ` at index ${index}`}: ${await text('input')}`;
};
const badBytes: Message = ({ fields }) => `Input length = ${fields.number('inputLength')}`;

/** What `getMessage` gives, worked out from fields, by the class of the JDK or of JUnit that declares it. */
const MESSAGES = new Map<string, Message>([
  ['java.lang.Throwable', ({ text }) => text('detailMessage')],
  ['java.lang.NullPointerException', nullPointer],
  ['org.junit.ComparisonFailure', comparison],
  ['junit.framework.ComparisonFailure', comparison],
  ['org.junit.internal.ArrayComparisonFailure', arrayComparison],
  ['org.opentest4j.MultipleFailuresError', multipleFailures],
  ['java.nio.file.FileSystemException', fileSystem],
  ['java.nio.file.InvalidPathException', badInput],
  ['java.net.URISyntaxException', badInput],
  ['java.nio.charset.MalformedInputException', badBytes],
  ['java.nio.charset.UnmappableCharacterException', badBytes],
  ['java.util.regex.PatternSyntaxException', patternSyntax],
  ['java.util.UnknownFormatConversionException', async ({ text }) => `Conversion = '${await text('s')}'`],
  ['java.util.MissingFormatArgumentException', async ({ text }) => `Format specifier '${await text('s')}'`],
  [
    'java.util.IllegalFormatConversionException',
    async ({ vm, fields }) =>
      `${String.fromCharCode(fields.number('c'))} != ${(await vm.classes.reflectedBy(fields.object('arg'))).name}`,
  ],
]);

export async function causeOf({ heap }: Vm, exception: JavaObject): Promise<JavaObject | undefined> {
  const [type, fields] = await Promise.all([heap.typeOf(exception), heap.fields(exception)]);
  const cause = fields.link(type.name === 'java.lang.reflect.InvocationTargetException' ? 'target' : 'cause');
  // An exception without a cause has itself there.
  return cause?.id === exception.id ? undefined : cause;
}

/** Nothing if only the class's own code can tell. */
export async function knownMessage(vm: Vm, exception: JavaObject, limit: number): Promise<string | undefined> {
  const [type, fields] = await Promise.all([vm.heap.typeOf(exception), vm.heap.fields(exception)]);
  const method = await type.method('getMessage');
  const message = MESSAGES.get(method.owner.name) ?? (await plainGetter(vm, method));
  const text = async (field: string, most = limit): Promise<string | undefined> => {
    const string = fields.link(field);
    return string && clipped(vm, string, most);
  };
  const messageOf = async (other: JavaObject): Promise<string> => {
    const known = await knownMessage(vm, other, limit);
    if (known === undefined) throw new UnknownLayout('only its own code can tell');
    return known;
  };
  try {
    return message && ((await message({ vm, exception, fields, text, messageOf })) ?? '');
  } catch (error) {
    if (error instanceof UnknownLayout) return undefined;
    throw error;
  }
}

export async function clipped({ heap }: Vm, string: JavaObject, limit: number): Promise<string> {
  const { text, length } = await heap.textStart(string, limit);
  return length > limit ? `${text}…` : text;
}

/** For a `getMessage` that only returns a field. */
async function plainGetter({ classes }: Vm, method: Method): Promise<Message | undefined> {
  const code = method.hasCode ? [...(await method.bytecode()).values()] : [];
  const [self, read] = code;
  if (code.length !== 3 || self?.opcode !== OP.aload || read?.opcode !== OP.getfield) return undefined;
  const { name } = (await (await classes.get(method.owner)).constantPool()).member(read.operand);
  return ({ fields, text }) => {
    if (fields.all.filter(({ field }) => field.name === name).length > 1) throw new UnknownLayout(`${name} is hidden`);
    return text(name);
  };
}

async function comparison({ text }: Subject): Promise<string> {
  const [expected, actual] = [await text('fExpected', MAX_COMPARED), await text('fActual', MAX_COMPARED)];
  return [await text('detailMessage'), compareTexts(expected, actual)].filter(Boolean).join(' ');
}

async function arrayComparison({ vm, fields, text, messageOf }: Subject): Promise<string> {
  const indexes = (await listIn(vm, fields.object('fIndices'))).map(
    async (box) => `[${(await vm.heap.fields(box)).number('value')}]`,
  );
  const difference = await messageOf(fields.object(fields.has('fCause') ? 'fCause' : 'cause'));
  return `${(await text('fMessage')) ?? ''}arrays first differed at element ${(await Promise.all(indexes)).join('')}; ${difference}`;
}

async function multipleFailures({ vm, fields, text, messageOf }: Subject): Promise<string> {
  const failures = await listIn(vm, fields.object('failures'));
  const lines = [`${await text('heading')} (${failures.length} failure${failures.length === 1 ? '' : 's'})`];
  for (const each of failures.slice(0, MAX_FAILURES)) {
    lines.push(`${(await vm.heap.typeOf(each)).name}: ${(await messageOf(each)) || '<no message>'}`);
  }
  return [...lines, ...(failures.length > MAX_FAILURES ? ['…'] : [])].join('\n\t');
}

async function listIn(vm: Vm, list: JavaObject): Promise<JavaObject[]> {
  const items = await itemsOf(vm, list);
  if (!items) throw new UnknownLayout('the list is of an unknown kind');
  return (await items.read(0, items.size)).flatMap(({ value }) => (value.type === 'object' ? value : []));
}

async function nullPointer({ vm, exception, text }: Subject): Promise<string | undefined> {
  const site = vm.throwSites.get(exception);
  const stored = (await text('detailMessage')) ?? (await text('extendedMessage'));
  return stored ?? (site && explainNull(vm, site).catch(onJdwpError(undefined)));
}

async function fileSystem({ text }: Subject): Promise<string | undefined> {
  const [file, other, reason] = await Promise.all([text('file'), text('other'), text('detailMessage')]);
  if (file === undefined && other === undefined) return reason;
  return `${file ?? ''}${other === undefined ? '' : ` -> ${other}`}${reason === undefined ? '' : `: ${reason}`}`;
}

/** Without the last line, which points at the index. */
async function patternSyntax({ fields, text }: Subject): Promise<string> {
  const index = fields.number('index');
  return `${await text('desc')}${index < 0 ? '' : ` near index ${index}`}\n${await text('pattern')}`;
}
