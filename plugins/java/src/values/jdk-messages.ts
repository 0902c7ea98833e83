import type { Fields } from '../mirrors/fields.ts';
import type { Vm } from '../mirrors/vm.ts';
import { onJdwpError } from '../wire/protocol.ts';
import type { JavaObject } from '../wire/value.ts';
import { explainNull } from './null-pointer.ts';

interface Subject {
  vm: Vm;
  exception: JavaObject;
  fields: Fields;
  /** The string in a field. Nothing for null. */
  text: (field: string) => Promise<string | undefined>;
}

type Message = (subject: Subject) => string | undefined | Promise<string | undefined>;

const badInput: Message = async ({ fields, text }) => {
  const index = fields.number('index');
  return `${await text('detailMessage')}${index < 0 ? '' : ` at index ${index}`}: ${await text('input')}`;
};
const badBytes: Message = ({ fields }) => `Input length = ${fields.number('inputLength')}`;

/** What `getMessage` gives, worked out from fields, by the class that declares it. */
export const JDK_MESSAGES = new Map<string, Message>([
  ['java.lang.Throwable', ({ text }) => text('detailMessage')],
  ['java.lang.NullPointerException', nullPointer],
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
