import { join, resolve } from 'node:path';
import { kindOf, realPath } from '../../common/files.ts';
import { brief } from '../../common/text.ts';
import type { AllowList } from '../../config/config.ts';
import { whyNotAllowed } from '../allow-list.ts';
import { fullName } from '../names.ts';
import type { PluginPackage } from '../package.ts';
import { npm } from './npm.ts';
import { parseSpec } from './spec.ts';
import { changeUserFolder, installedIn, specsIn } from './user-folder.ts';

/** Installs all of these for the user, or none. */
export async function install(given: string[], allowLists: AllowList[]): Promise<PluginPackage[]> {
  const specs = given.map(parseSpec);
  for (const { name } of specs) if (name) refuse(name, whyNotAllowed(name, allowLists));

  return changeUserFolder(async (draft) => {
    await npm(
      'install',
      specs.map(({ forNpm }) => forNpm),
      draft,
    );
    const names = specs.map(({ name, forNpm }) => name ?? nameOfTarball(forNpm, draft));
    const added = [...new Set(names)].map((name) => installedIn(draft, name));
    for (const { name, refusal, folder, entry } of added) {
      refuse(name, whyNotAllowed(name, allowLists) ?? refusal);
      if (!kindOf(join(folder, entry))) refuse(name, `it lacks ${entry}. Its author must build it before packing`);
    }
    return added;
  });
}

/** Returns their full names. */
export function uninstall(given: string[]): Promise<string[]> {
  return changeUserFolder(async (draft) => {
    const installed = Object.keys(specsIn(draft));
    const names = given.map((short) => {
      const name = [fullName(short), short].find((each) => installed.includes(each));
      if (name) return name;
      const others = "To turn off one from elsewhere, use a config's `disableLanguages`.";
      throw new Error(
        `${brief(fullName(short))} is not among the added plugins (${installed.join(', ') || 'none'}). ${others}`,
      );
    });
    await npm('uninstall', names, draft);
    return names;
  });
}

function nameOfTarball(spec: string, folder: string): string {
  const pathOf = (fileSpec: unknown): string => realPath(resolve(folder, String(fileSpec).replace(/^file:/, '')));
  const [name] = Object.entries(specsIn(folder)).find(([, saved]) => pathOf(saved) === pathOf(spec)) ?? [];
  if (name) return name;
  throw new Error(`npm did not keep ${spec}. Give each plugin once.`);
}

function refuse(name: string, reason: string | undefined): void {
  if (reason) throw new Error(`${name} cannot be added: ${reason}.`);
}
