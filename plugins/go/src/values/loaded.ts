// Questions about a value as Delve has loaded it.
import { hex, Kind, type Value } from '../delve/api.ts';

export function isNil({ kind, base, len, value, children: [inner] }: Value): boolean {
  switch (kind) {
    case Kind.slice:
    case Kind.map:
    case Kind.chan:
      return base === 0 && len === 0;
    case Kind.pointer:
    case Kind.unsafePointer:
      return !inner || inner.addr === 0;
    case Kind.interface:
      return inner?.kind === Kind.invalid && inner.addr === 0;
    case Kind.func:
      return value === '';
    default:
      return kind === Kind.invalid && (value === '' || value === 'nil');
  }
}

export function isCut(value: Value): boolean {
  return value.kind === Kind.string && bytesOf(value).length < value.len;
}

export function isBytes({ kind, type, children: [first] }: Value): boolean {
  return kind === Kind.slice && (type === '[]uint8' || first?.type === 'uint8');
}

/** Those of a string or a slice of bytes that have been loaded. */
export function bytesOf({ kind, value, children, StringValueBytes }: Value): Buffer {
  if (StringValueBytes) return Buffer.from(StringValueBytes, 'base64');
  return kind === Kind.string ? Buffer.from(value) : Buffer.from(children.map((byte) => Number(byte.value)));
}

export function entriesOf({ children }: Value): [key: Value, item: Value][] {
  return children.flatMap((key, index): [Value, Value][] => {
    const item = children[index + 1];
    return index % 2 === 0 && item ? [[key, item]] : [];
  });
}

/** Delve writes the name of a constant before an integer that has its type and value. */
export function splitLabel({ value }: Value): { label?: string; number: string } {
  const [, label, number = value] = /^(.+) \((-?\d+)\)$/.exec(value) ?? [];
  return { label, number };
}

/** An expression for a value that has no name. */
export function byAddress({ type, addr }: Pick<Value, 'type' | 'addr'>): string {
  // Delve can make up a pointer to a type that the binary has, but only outside the quotes.
  const pointee = type.replace(/^\*+/, '');
  return `*(*${'*'.repeat(type.length - pointee.length)}${JSON.stringify(pointee)})(${hex(addr)})`;
}

export function withoutImportPaths(name: string): string {
  return name.replace(/(?:[\w.~%-]+\/)+/g, '');
}
