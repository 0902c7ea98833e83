import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseClassFile, POOL_START, type ClassFile } from '../class-file.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { Runtime } from './runtime.ts';

/** The class's file, if the JVM runs just that. It may have been compiled again since, or changed by an agent. */
export async function classFileOf(
  vm: Vm,
  type: ClassType,
  runtime: Runtime,
  call: Caller,
): Promise<ClassFile | undefined> {
  const name = `${type.name.replaceAll('.', '/')}.class`;
  for (const folder of await vm.classPath()) {
    const file = await readFile(resolve(folder, name)).then(parseClassFile, () => undefined);
    if (file && (await isLoadedFrom(vm, type, file))) return file;
  }
  const path = await vm.heap.newString(`/${name}`);
  const stream = await runtime.invoke(call, await type.classObject(), 'getResourceAsStream', '(', path);
  if (stream.type !== 'object') return undefined;
  const array = await runtime.invoke(call, stream, 'readAllBytes', '()');
  await runtime.invoke(call, stream, 'close', '()');
  const file = parseClassFile(await vm.heap.raw(array, 0, await vm.heap.length(array)));
  return file && (await isLoadedFrom(vm, type, file)) ? file : undefined;
}

/** The JVM may add constants of its own after the file's. */
async function isLoadedFrom({ wire }: Vm, type: ClassType, file: ClassFile): Promise<boolean> {
  const data = await wire.send('Type.ConstantPool', (out) => out.id('type', type.id));
  const [, pool] = [data.int(), data.bytes()];
  const { length } = file.pool;
  if (!pool.subarray(0, length).equals(file.bytes.subarray(POOL_START, POOL_START + length))) return false;
  const methods = await type.methods();
  const verdicts = file.methods.map(async ({ name, signature, code }) => {
    const method = methods.find((each) => each.name === name && each.signature === signature);
    if (!method || !code) return method !== undefined;
    return (await method.bytes()).equals(code.data.subarray(8, 8 + code.data.readUInt32BE(4)));
  });
  return (await Promise.all(verdicts)).every(Boolean);
}
