const PREFIX = 'debugmcp-plugin-';

/** What loads when the config lists nothing. */
export const DEFAULT_PATTERNS = [`${PREFIX}*`, `@*/${PREFIX}*`];

export function isPath(spec: string): boolean {
  return /^(\.{1,2}($|[\\/])|[\\/]|[a-z]:[\\/])/i.test(spec);
}

export function isPattern(spec: string): boolean {
  return spec.includes('*');
}

/** Rules out anything, such as `a/../../b`, that would lead out of a plugin directory. */
export function isPackageName(spec: string): boolean {
  return /^(@[\w*][\w.*~-]*\/)?[\w*][\w.*~-]*$/.test(spec);
}

/** `zig` is short for `debugmcp-plugin-zig`, and `@acme/zig` for `@acme/debugmcp-plugin-zig`. */
export function fullName(spec: string): string {
  return spec.replace(/^(@[^/]+\/)?(.*)$/, (_, scope: string | undefined, name: string) =>
    name.startsWith(PREFIX) ? spec : `${scope ?? ''}${PREFIX}${name}`,
  );
}

/** `*` stands for any part of a scope or of a name. */
export function matches(pattern: string, name: string): boolean {
  const literals = pattern.split(/\*+/).map((literal) => literal.replace(/[^\w/@-]/g, '\\$&'));
  return new RegExp(`^${literals.join('[^/]*')}$`).test(name);
}

/** Whether an entry of a config, be it a name, a short name or a pattern, stands for this package. */
export function covers(spec: string, name: string): boolean {
  return spec === name || (!isPath(spec) && matches(fullName(spec), name));
}
