#!/usr/bin/env node
import { relative, resolve } from 'node:path';
import { Command } from 'commander';
import { messageOf } from 'debugmcp-plugin-api';
import { checkExtension, checkLanguage, nameFrom } from './names.ts';
import { Questions } from './questions.ts';
import { requireEmpty, scaffold } from './scaffold.ts';
import { fromRegistry, fromTarballs, type Supply } from './supply.ts';

const command = new Command('npm create debugmcp-plugin --')
  .description('Writes a working debugmcp plugin into debugmcp-plugin-NAME/')
  .argument('[name]', 'Such as zig, or @acme/zig')
  .option('--language <id>', 'What agents call the language. By default, the name without its scope')
  .option('--display-name <text>', 'What people call it')
  .option('--extension <.ext>', 'The ending of its files')
  .option('--tarballs <folder>', 'Take debugmcp and debugmcp-plugin-api from the tarballs there')
  .option('-y, --yes', 'Ask nothing, and take the defaults');

type Options = Partial<Record<'language' | 'displayName' | 'extension' | 'tarballs', string> & { yes: boolean }>;

async function main(givenName: string | undefined, options: Options): Promise<void> {
  // Without a `--` before it, npm keeps this flag for itself and passes it in the environment.
  const questions = new Questions(options.yes ?? process.env.npm_config_yes === 'true');
  try {
    const name = nameFrom(givenName ?? (await questions.ask('Name, such as zig or @acme/zig')));
    const folder = resolve(name.folder);
    requireEmpty(folder);
    const language = checkLanguage(options.language ?? (await questions.ask('Language id', name.short)));
    const capitalised = language.charAt(0).toUpperCase() + language.slice(1);
    const displayName = options.displayName ?? (await questions.ask('Display name', capitalised));
    const extension = checkExtension(options.extension ?? (await questions.ask('File ending', `.${language}`)));
    const supply = await chooseSupply(options.tarballs, folder, questions);

    scaffold(folder, { packageName: name.full, language, displayName, extension, supply });
    console.log(`Wrote ${name.full}. Next:\n\n  cd ${relative('.', folder)}\n  npm install\n  npm test\n`);
    console.log('Its README says what to replace.');
  } finally {
    questions.close();
  }
}

async function chooseSupply(tarballs: string | undefined, folder: string, questions: Questions): Promise<Supply> {
  const served = tarballs === undefined ? fromRegistry() : undefined;
  return served ?? fromTarballs(tarballs ?? (await questions.ask("Folder with debugmcp's tarballs")), folder);
}

try {
  await command.action(main).parseAsync();
} catch (error) {
  console.error(`create-debugmcp-plugin: ${messageOf(error)}`);
  process.exitCode = 1;
}
