export type Numeric =
  { type: 'byte' | 'short' | 'char' | 'int' | 'float' | 'double'; value: number } | { type: 'long'; value: bigint };

export type Primitive = Numeric | { type: 'boolean'; value: boolean };

export interface JavaObject {
  type: 'object';
  id: bigint;
  /** The JVM's hint at what it is: `s` for a string, `[` for an array, `c` for a class, `L` for most else. */
  tag: string;
}

/** A value in the JVM. */
export type Value = Primitive | JavaObject | { type: 'null' } | { type: 'void' };

export const NULL = { type: 'null' } as const;

/** The letters of the primitive types, on the wire and in signatures. */
export const PRIMITIVE_TAGS = {
  boolean: 'Z',
  byte: 'B',
  short: 'S',
  char: 'C',
  int: 'I',
  long: 'J',
  float: 'F',
  double: 'D',
  void: 'V',
} as const;

export function isPrimitiveType(name: string): name is Primitive['type'] {
  return name !== 'void' && Object.hasOwn(PRIMITIVE_TAGS, name);
}

export function isPrimitive(value: { type: string }): value is Primitive {
  return isPrimitiveType(value.type);
}

export function int(value: number): Numeric {
  return { type: 'int', value };
}

/** A class, as the wire names it. */
export interface TypeRef {
  tag: number;
  id: bigint;
}

/** An instruction of a method. */
export interface Location {
  type: TypeRef;
  method: bigint;
  index: number;
  /** It lies in code of ours, which stands before that instruction. */
  isInGate?: boolean;
}

export function isSameMethod(a: Location, b: Location): boolean {
  return a.type.id === b.type.id && a.method === b.method;
}
