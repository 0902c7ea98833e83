import { ConstantPool } from './mirrors/constant-pool.ts';

export interface ClassFile {
  name: string;
  sourceFile: string | undefined;
  methods: string[];
}

const MAGIC = 0xcafebabe;

/** Nothing if the bytes are not a class file. */
export function parseClassFile(bytes: Buffer): ClassFile | undefined {
  try {
    return bytes.readUInt32BE(0) === MAGIC ? parse(bytes) : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function parse(bytes: Buffer): ClassFile {
  let offset = 8;
  const take = (size: number): Buffer => {
    if (offset + size > bytes.length) throw new RangeError('The class file is cut short.');
    return bytes.subarray(offset, (offset += size));
  };
  const short = (): number => take(2).readUInt16BE();
  const list = <T>(read: () => T): T[] => Array.from({ length: short() }, read);

  const pool = new ConstantPool(short(), bytes.subarray(offset));
  take(pool.length);
  const text = (index: number): string => pool.text(index);
  const attribute = (): [string, Buffer] => [text(short()), take(take(4).readUInt32BE())];
  const member = (): string => {
    const [, name] = [short(), text(short()), short(), list(attribute)];
    return name;
  };

  const [, self, , , , methods] = [short(), short(), short(), list(short), list(member), list(member)];
  const source = new Map(list(attribute)).get('SourceFile');
  return {
    name: pool.className(self),
    sourceFile: source && text(source.readUInt16BE()),
    methods,
  };
}
