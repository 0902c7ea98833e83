import type { CodeKind, DebugProtocol } from 'debugmcp-plugin-api';
import type { Frame } from './mirrors/frame.ts';
import { isInternal, shortName, withoutAddress } from './mirrors/type-names.ts';
import type { Sources } from './sources/sources.ts';

const SYNTHETIC = ' (synthetic)';

/** A frame without a file of the user's has its class's whole name, which is what `classify` goes by. */
export async function describeFrame(frame: Frame, id: number, sources: Sources): Promise<DebugProtocol.StackFrame> {
  const { type, method } = frame;
  const [path, fileName, line] = await Promise.all([sources.pathOf(type), type.sourceFile(), frame.line()]);
  const className = path ? shortName(type.name) : withoutAddress(type.name);
  const name = `${className}.${method?.name ?? '<replaced method>'}${method?.isGenerated ? SYNTHETIC : ''}`;
  return { id, name, line, column: 1, source: fileName ? { name: fileName, path } : undefined };
}

export function classify({ path, function: name }: { path?: string; function?: string }): CodeKind {
  if (name && isGeneratedFrame(name)) return 'internal';
  if (path) return 'user';
  return name === undefined || isInternal(name) ? 'internal' : 'library';
}

export function isGeneratedFrame(name: string): boolean {
  return name.endsWith(SYNTHETIC);
}
