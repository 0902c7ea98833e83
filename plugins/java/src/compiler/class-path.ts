import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Fields } from '../mirrors/fields.ts';
import type { Vm } from '../mirrors/vm.ts';
import { itemsOf } from '../values/collections.ts';
import type { JavaObject } from '../wire/value.ts';

/** The folders and jars on this machine that a class loader and its parents read. No code runs for it. */
export async function classPathOf(vm: Vm, loader: bigint): Promise<string[]> {
  const urls: string[] = [];
  let next: JavaObject | undefined = loader === 0n ? undefined : { type: 'object', tag: 'l', id: loader };
  while (next) {
    const fields = await vm.heap.fields(next);
    urls.unshift(...(await locationsOf(vm, fields)));
    next = fields.link('parent');
  }
  const paths = [...(await vm.classPath()), ...urls.flatMap(pathOf)];
  return [...new Set(paths.map((path) => resolve(path)))].filter((path) => existsSync(path));
}

/** A `URLClassLoader` and the JDK's own loaders have a list of URLs. The latter have modules too. */
async function locationsOf(vm: Vm, loader: Fields): Promise<string[]> {
  const { heap } = vm;
  const follow = async (fields: Fields | undefined, name: string): Promise<Fields | undefined> => {
    const object = fields?.has(name) ? fields.link(name) : undefined;
    return object && heap.fields(object);
  };
  const itemsIn = async (fields: Fields | undefined, name: string): Promise<Fields[]> => {
    const object = fields?.has(name) ? fields.link(name) : undefined;
    const items = object && (await itemsOf(vm, object));
    const entries = (await items?.read(0, items.size)) ?? [];
    return Promise.all(entries.flatMap(({ value }) => (value.type === 'object' ? heap.fields(value) : [])));
  };
  const textOf = async (fields: Fields | undefined, scheme: string): Promise<string> => {
    const parts = [scheme, 'path'].map(async (name) => {
      const text = fields?.has(name) ? fields.link(name) : undefined;
      return text ? heap.text(text) : '';
    });
    return (await Promise.all(parts)).join(':');
  };
  const [urls, modules] = [await itemsIn(await follow(loader, 'ucp'), 'path'), await itemsIn(loader, 'nameToModule')];
  const locationOf = async (module: Fields): Promise<string> =>
    textOf(await follow((await follow(module, 'mref')) ?? module, 'location'), 'scheme');
  return Promise.all([...urls.map((url) => textOf(url, 'protocol')), ...modules.map(locationOf)]);
}

function pathOf(url: string): string[] {
  try {
    return [fileURLToPath(url)];
  } catch {
    // It is no file, such as a jar inside a jar.
    return [];
  }
}
