import { int, NULL, type JavaObject, type Value } from '../wire/value.ts';
import type { Caller } from './calls.ts';
import type { ClassType, Field } from './class-type.ts';
import type { Vm } from './vm.ts';

/** None of the loader's own code runs. 0 stands for the boot loader. */
export async function defineClass(vm: Vm, call: Caller, bytes: Buffer, loader = 0n): Promise<ClassType> {
  const { classes, heap } = vm;
  const items = [...bytes].map((value): Value => ({ type: 'byte', value }));
  const array = await heap.newArray(await classes.core('byte[]'), items);
  const method = await (await classes.core('java.lang.ClassLoader')).method('defineClass1', '(');
  const args = [loaderValue(loader), NULL, array, int(0), int(bytes.length), NULL, NULL];
  return classes.reflectedBy((await call({ method, args })) as JavaObject);
}

export async function initializeClass(vm: Vm, call: Caller, type: ClassType): Promise<ClassType> {
  const unsafe = await vm.classes.core('jdk.internal.misc.Unsafe');
  const target = (await vm.heap.read((await unsafe.field('theUnsafe')) as Field, undefined)) as JavaObject;
  await call({ method: await unsafe.method('ensureClassInitialized', '('), target, args: [await type.classObject()] });
  return type;
}

/** Loads and initializes a class of the JDK's. */
export async function loadClass({ classes, heap }: Vm, call: Caller, name: string): Promise<ClassType> {
  const method = await (await classes.core('java.lang.Class')).method('forName', '(Ljava/lang/String;Z');
  const args = [await heap.newString(name), { type: 'boolean', value: true } as const, NULL];
  return classes.reflectedBy((await call({ method, args })) as JavaObject);
}

/** The JDK's own lookup for method handles, which knows no privacy. */
export async function trustedLookup(vm: Vm, call: Caller): Promise<JavaObject> {
  const type = await loadClass(vm, call, 'java.lang.invoke.MethodHandles$Lookup');
  return (await vm.heap.read((await type.field('IMPL_LOOKUP')) as Field, undefined)) as JavaObject;
}

export function loaderValue(id: bigint): Value {
  return id === 0n ? NULL : { type: 'object', tag: 'l', id };
}
