import { PRIMITIVE_TAGS } from '../wire/value.ts';

// A type's name is its binary name, with a pair of brackets for each dimension: `shop.Cart$Item[]`.

export const STRING = 'java.lang.String';
export const OBJECT = 'java.lang.Object';

/** The packages of the JDK, and of what stands between it and a test. */
export const INTERNAL_PACKAGES = [
  'java.',
  'javax.',
  'jdk.',
  'sun.',
  'com.sun.',
  'junit.',
  'org.junit.',
  'org.opentest4j.',
  'org.testng.',
  'org.apache.maven.surefire.',
  'org.gradle.',
  'worker.org.gradle.',
  'debugmcp.',
];

const PRIMITIVES = new Map<string, string>(Object.entries(PRIMITIVE_TAGS).map(([name, tag]) => [tag, name]));

export function nameOf(signature: string): string {
  if (signature.startsWith('[')) return `${nameOf(signature.slice(1))}[]`;
  return PRIMITIVES.get(signature) ?? signature.slice(1, -1).replaceAll('/', '.');
}

export function signatureOf(name: string): string {
  if (name.endsWith('[]')) return `[${signatureOf(name.slice(0, -2))}`;
  if (Object.hasOwn(PRIMITIVE_TAGS, name)) return PRIMITIVE_TAGS[name as keyof typeof PRIMITIVE_TAGS];
  return `L${name.replaceAll('.', '/')};`;
}

export function parametersOf(methodSignature: string): string[] {
  const list = methodSignature.slice(1, methodSignature.lastIndexOf(')'));
  return (list.match(/\[*(?:L[^;]+;|.)/g) ?? []).map(nameOf);
}

export function resultOf(methodSignature: string): string {
  return nameOf(methodSignature.slice(methodSignature.lastIndexOf(')') + 1));
}

/** The class that the JVM makes for a lambda is named after the one that holds the lambda, and an address. */
export function withoutAddress(name: string): string {
  return name.replace(/(\$\$Lambda)\$?\d*\..*|\.0x[\da-f]+$/, '$1');
}

/** The class itself, and those that it is nested in, innermost first. */
export function enclosingNamesOf(name: string): string[] {
  const parts = withoutAddress(name).split(/(?<=[^$.])\$(?=[^$])/);
  return parts.map((_, index) => parts.slice(0, parts.length - index).join('$'));
}

export function packageOf(name: string): string {
  const plain = withoutAddress(name);
  return plain.slice(0, Math.max(0, plain.lastIndexOf('.')));
}

/** Without the package: `Cart$Item`. */
export function shortName(name: string): string {
  const plain = withoutAddress(name);
  return plain.slice(plain.lastIndexOf('.') + 1);
}

/** As in the source: `Item`. A class without a name keeps the compiler's. */
export function simpleName(name: string): string {
  const short = shortName(name);
  return /[^$]\$\d*([^$\d[][^$]*)$/.exec(short)?.[1] ?? short;
}

export function isInternal(name: string): boolean {
  return INTERNAL_PACKAGES.some((prefix) => name.startsWith(prefix));
}
